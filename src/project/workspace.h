/* A tree analysed under its configuration, and the files of a scope ranked. */
#pragma once

#include "analyzers/program/redacted_sources.h"
#include "analyzers/rank/rank.h"
#include "analyzers/source/component.h"
#include "analyzers/text/tokenized_file.h"
#include "src/project/scope.h"
#include "src/project/settings.h"

typedef struct {
    const RankedFile *ranked;
    const char *path;
    const char *pin; /* the component that pins it, or NULL */
    bool selected;   /* to be hunted by this run */
    bool in_shard;   /* this run answers for its static leads */
    GArray *spans;   /* of Lines: the parts that are selected; NULL if the file is selected whole or
                        not at all */
} ScopedFile;

typedef struct {
    const Options *options;
    ForkServer *fork_server;
    char *root;
    char *revision;    /* HEAD, or NULL */
    bool dirty;        /* see workspace_is_dirty() */
    GThread *comparer; /* or NULL */
    Snapshot snapshot; /* where configuration and baseline come from */
    Config *config;
    Scope *scope;
    Rules *rules;                /* see workspace_rules() */
    GThread *rule_reader;        /* or NULL */
    RankingQuery *ranking_query; /* or NULL */

    const char *cache_dir;  /* or NULL */
    GStrv clang_scope;      /* see AnalysisOptions; the scope, unless a gate narrows it */
    unsigned clang_at_once; /* likewise */
    bool use_history;
    bool skips_flows;

    /* Set by workspace_adopt(). */
    Analysis *analysis;
    TokenizedFiles *tokenized_files;
    Components *components;
    GPtrArray *warnings; /* of char * */

    /* Set by workspace_rank(). */
    Ranking *ranking;
    GArray *files; /* of ScopedFile: those in scope, best first */
    char *plan;    /* a hash of the selection before sharding, which all shards must share */
} Workspace;

/* Finds the root and reads the configuration, from `base` if that is not NULL. Parses no source.
 * `words` are the SCOPE arguments. `options` and `base` must outlive the workspace. Forks, so no
 * other thread may be at work. */
Workspace *workspace_open(const Options *options, const char *const *words, const char *base,
                          GError **error);
void workspace_free(Workspace *workspace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workspace, workspace_free)

/* They may still be loading. The first call must be on the workspace's own thread. */
const Rules *workspace_rules(Workspace *workspace);

/* Whether the work tree differs from `revision`. Waits for git, which was asked at the start. */
bool workspace_is_dirty(Workspace *workspace);

/* analysis_read() under the workspace's configuration. `variant` may be NULL, or give overrides and
 * further includes. If it gives another root, that is a fragment and libclang is not run. `sibling`
 * may be NULL. */
Analysis *workspace_read(const Workspace *workspace, const TreeOptions *variant,
                         const Analysis *sibling, GError **error);

/* Takes over a result of workspace_read(), and links it if that is still to do. */
void workspace_adopt(Workspace *workspace, Analysis *analysis);

/* Marks, by FileId, the files that a run on a ranked workspace would hunt. */
typedef void TargetFinder(Workspace *workspace, bool *targets);

/* Both, for the root as it is. With `find_targets` the workspace is also ranked, and libclang has
 * refined the targets and each file that holds a lead. Without, it refines only a small scope. */
bool workspace_analyse(Workspace *workspace, TargetFinder *find_targets, GError **error);

/* Fills `files`, with none selected. `only` is as for ranking_new(). */
void workspace_rank(Workspace *workspace, const bool *only);

/* The name of a file's pin, else of its crate, package or folder. Borrowed. */
const char *workspace_component(const Workspace *workspace, const char *path);

/* The pin that covers `path`, or NULL. */
const char *workspace_pin(const Workspace *workspace, const char *path);

/* A folder of that name in the cache, or NULL if there is no cache. */
char *workspace_cache(const Workspace *workspace, const char *name);

const char *workspace_system_name(const Workspace *workspace);

/* Prints a warning, and keeps it for the record. */
void workspace_warn(Workspace *workspace, const char *format, ...) G_GNUC_PRINTF(2, 3);
