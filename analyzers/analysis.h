/* Everything that is known of a tree without a model: files -> facts -> program -> flows.
 * Read-only once built, and then safe on any thread. */
#pragma once

#include "analyzers/dataflow/flows.h"
#include "analyzers/frontend/clang/compile_flags.h"
#include "analyzers/program/program.h"
#include "analyzers/source/git_log.h"
#include "analyzers/source/source.h"
#include "base/fork_server.h"
#include "rules/loader/rules.h"

/* Of the analyzers' object code and all that it links, for the keys of caches. See meson.build. */
extern const char BUILD_HASH[];

typedef struct Analysis Analysis;

typedef struct {
    TreeOptions tree;
    ForkServer *fork_server; /* must outlive the analysis */
    unsigned workers;        /* parser processes; 0: one per core */
    const char *cache_dir;   /* NULL: keep nothing */
    bool use_history;
    bool skips_flows; /* Analysis.flows stays NULL */
    bool use_clang;
    /* Gitignore-style patterns for the files that libclang may refine: a scope, or what a change
     * touches. NULL: all. */
    const char *const *clang_scope;
    /* If there are at most so many of those, analysis_link() refines them all. Else it refines
     * none, and they are left to analysis_refine(). */
    unsigned clang_at_once;
    const char *compile_commands; /* NULL: look for one */
    /* An analysis of another version of the tree (see TreeOptions.sibling) that is not linked yet,
     * and lends the facts that the two share; or NULL. Must outlive this one. */
    const Analysis *sibling;
    /* Gives the rules, which must outlive the analysis: a C macro that they name is not expanded.
     * It is called only if there is C or C++, so that they may still be loading. May be NULL. */
    const Rules *(*get_rules)(void *data);
    void *rules_data;
} AnalysisOptions;

struct Analysis {
    SourceTree *tree;
    GPtrArray *ir; /* by FileId; NULL for what is not indexed */
    CompileFlags *compile_flags;
    GPtrArray *warnings; /* of char *: what degraded, such as a missing libclang helper */

    /* Set by analysis_link(). */
    const Rules *rules;
    Program *program;
    Flows *flows;
    struct RedactedSources *redacted; /* see program/redacted_sources.h */
    Commits *commits;                 /* NULL if history is not used */

    /* Private. */
    struct DiskCache *cache;
    struct Indexer *indexer;
    struct Clang *clang; /* NULL if it is not used */
    GArray *unrefined;   /* the FileIds that libclang may still be given */
    unsigned clang_at_once;
    bool use_history, skips_flows;
    char *cache_dir;
};

/* The first half: files and their facts. Fails only when the tree cannot be listed or an option is
 * wrong. A file that cannot be parsed is marked in the tree, and costs nothing else. */
Analysis *analysis_read(const AnalysisOptions *options, GError **error);

/* The second half, unless it has been done: libclang, the program and its flows. It keeps little
 * more than one core busy, and several analyses may be linked at once. `rules` must outlive it. */
void analysis_link(Analysis *analysis, const Rules *rules);

/* Whether libclang could still refine one of the files that are `wanted`, by FileId. NULL: any. */
bool analysis_may_refine(const Analysis *analysis, const bool *wanted);

/* Has it do so, and links again. Nothing of the old program and flows may be used afterwards. */
void analysis_refine(Analysis *analysis, const bool *wanted);

/* Both halves. */
Analysis *analysis_run(const AnalysisOptions *options, const Rules *rules, GError **error);
void analysis_free(Analysis *analysis);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Analysis, analysis_free)

/* The facts of any source file, parsed now in a worker if it is not indexed (a test, vendored
 * code), and with libclang's overlay where that can be had. For cited files: the indexes in the
 * result need not match the program's. The caller frees it. */
IrFile *analysis_inspect(const Analysis *analysis, FileId file, GError **error);

/* The facts of decoded text that is in no file. `path` only tells the language. */
IrFile *analysis_lower(const Analysis *analysis, const char *path, const char *text,
                       GError **error);
