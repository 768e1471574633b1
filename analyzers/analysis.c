#include "analyzers/analysis.h"

#include <string.h>

#include "analyzers/checks/registry.h"
#include "analyzers/frontend/clang/clang.h"
#include "analyzers/frontend/frontend.h"
#include "analyzers/frontend/parse_files.h"
#include "analyzers/ir/serialize.h"
#include "analyzers/program/redacted_sources.h"
#include "analyzers/source/tree.h"
#include "base/error.h"
#include "base/file.h"
#include "base/parallel.h"

#define CACHE_SIZE_LIMIT (1024 * MIB)

/* In a larger tree, starting libclang early saves little time, and adds to the peak of memory. */
#define MOST_FILES_TO_WAKE_CLANG 5000

static DiskCache *open_cache(const char *cache_dir, const char *name)
{
    g_autofree char *folder = cache_dir ? g_build_filename(cache_dir, name, NULL) : NULL;
    return disk_cache_new(folder, BUILD_HASH, CACHE_SIZE_LIMIT);
}

static void warn(Analysis *analysis, const char *warning)
{
    if (warning) {
        g_ptr_array_add(analysis->warnings, g_strdup(warning));
    }
}

/* A failure is borrowed too, since it may have taken the whole time limit. */
static void borrow_ir(Analysis *analysis, const Analysis *sibling)
{
    for (FileId id = 0; id < analysis->ir->len; id++) {
        FileId same = source_tree_in_sibling(analysis->tree, id);
        if (same == NONE || source_tree_file(analysis->tree, id)->skipped) {
            continue;
        }
        if (!indexer_reads_alike(analysis->indexer, sibling->indexer, id)) {
            continue;
        }
        source_tree_pin_like_sibling(analysis->tree, id);
        const SourceFile *there = source_tree_file(sibling->tree, same);
        if (there->failed) {
            source_tree_fail(analysis->tree, id, there->skipped);
        } else if (sibling->ir->pdata[same]) {
            analysis->ir->pdata[id] = ir_copy(sibling->ir->pdata[same]);
        }
    }
}

static void find_ir(Analysis *analysis, const AnalysisOptions *options)
{
    analysis->cache = open_cache(options->cache_dir, "facts");
    analysis->indexer = indexer_new(analysis->tree, analysis->cache, options->fork_server);
    analysis->ir = g_ptr_array_new_with_free_func((GDestroyNotify)ir_free);
    g_ptr_array_set_size(analysis->ir, (int)source_tree_count(analysis->tree));
    if (clang_has_work(analysis->tree)) {
        indexer_read_headers(analysis->indexer,
                             options->get_rules ? options->get_rules(options->rules_data) : NULL,
                             options->sibling ? options->sibling->indexer : NULL);
    }
    if (options->sibling) {
        borrow_ir(analysis, options->sibling);
    }
    indexer_run(analysis->indexer, analysis->ir);
}

static void start_clang(Analysis *analysis, const AnalysisOptions *options)
{
    g_autoptr(GError) no_clang = NULL;
    if (options->use_clang && clang_has_work(analysis->tree)) {
        analysis->clang = clang_new(analysis->tree, options->fork_server, &no_clang);
    }
    warn(analysis, no_clang ? no_clang->message : NULL);
    /* A narrower scope may hold nothing for it. */
    if (analysis->clang && !options->clang_scope &&
        source_tree_count(analysis->tree) <= MOST_FILES_TO_WAKE_CLANG) {
        clang_wake(analysis->clang);
    }
}

static bool prepare_clang(Analysis *analysis, const AnalysisOptions *options, GError **error)
{
    analysis->compile_flags =
        compile_flags_new(analysis->tree, analysis->ir, options->compile_commands, error);
    if (!analysis->compile_flags) {
        return false;
    }
    if (analysis->clang) {
        warn(analysis, compile_flags_warning(analysis->compile_flags));
        clang_list_files(analysis->clang, analysis->ir, options->clang_scope, analysis->unrefined);
    }
    return true;
}

Analysis *analysis_read(const AnalysisOptions *options, GError **error)
{
    parallel_set_width(options->workers);
    g_autoptr(Analysis) analysis = g_new0(Analysis, 1);
    analysis->use_history = options->use_history;
    analysis->skips_flows = options->skips_flows;
    analysis->cache_dir = g_strdup(options->cache_dir);
    analysis->warnings = g_ptr_array_new_with_free_func(g_free);
    analysis->unrefined = g_array_new(false, false, sizeof(FileId));
    analysis->clang_at_once = options->clang_at_once;
    TreeOptions tree = options->tree;
    tree.sibling = options->sibling ? options->sibling->tree : NULL;
    analysis->tree = source_tree_new(&tree, error);
    if (!analysis->tree) {
        return NULL;
    }
    warn(analysis, source_tree_warning(analysis->tree));
    start_clang(analysis, options);
    find_ir(analysis, options);
    return prepare_clang(analysis, options, error) ? g_steal_pointer(&analysis) : NULL;
}

static size_t count_lines(const GPtrArray *all_ir)
{
    size_t lines = 0;
    for (unsigned i = 0; i < all_ir->len; i++) {
        const IrFile *ir = all_ir->pdata[i];
        lines += ir ? ir->lines.count : 0;
    }
    return lines;
}

enum {
    TASK_CODE,
    TASK_CACHE_AND_HISTORY,
    TASK_COUNT,
};

/* Linking the files and following input keep one core busy, so git and the cache have another. */
static void run_task(uint32_t task, void *data)
{
    Analysis *analysis = data;
    if (task == TASK_CODE) {
        analysis->program = program_new(analysis->tree, analysis->ir);
        if (!analysis->skips_flows) {
            g_autoptr(DiskCache) summaries = open_cache(analysis->cache_dir, "summaries");
            analysis->flows = flows_new(analysis->program, analysis->rules, CHECKS, summaries);
        }
        return;
    }
    indexer_save(analysis->indexer);
    if (analysis->use_history) {
        analysis->commits = commits_read(source_tree_root(analysis->tree),
                                         count_lines(analysis->ir), analysis->cache_dir);
    }
}

void analysis_link(Analysis *analysis, const Rules *rules)
{
    if (analysis->program) {
        return;
    }
    analysis->rules = rules;
    if (analysis->clang && analysis->unrefined->len <= analysis->clang_at_once) {
        clang_refine_all(analysis->clang, analysis->compile_flags, analysis->unrefined,
                         analysis->ir, analysis->warnings);
        g_array_set_size(analysis->unrefined, 0);
    }
    parallel_for(TASK_COUNT, run_task, analysis);
    analysis->redacted = redacted_sources_new(analysis->program);
}

bool analysis_may_refine(const Analysis *analysis, const bool *wanted)
{
    for (guint i = 0; i < analysis->unrefined->len; i++) {
        if (!wanted || wanted[g_array_index(analysis->unrefined, FileId, i)]) {
            return true;
        }
    }
    return false;
}

void analysis_refine(Analysis *analysis, const bool *wanted)
{
    g_autoptr(GArray) all = analysis->unrefined;
    g_autofree bool *changed = g_new0(bool, analysis->ir->len);
    g_autoptr(GArray) files = g_array_new(false, false, sizeof(FileId));
    analysis->unrefined = g_array_new(false, false, sizeof(FileId));
    for (guint i = 0; i < all->len; i++) {
        FileId file = g_array_index(all, FileId, i);
        changed[file] = wanted[file];
        g_array_append_val(wanted[file] ? files : analysis->unrefined, file);
    }
    redacted_sources_free(analysis->redacted);
    program_free(analysis->program);
    clang_refine_all(analysis->clang, analysis->compile_flags, files, analysis->ir,
                     analysis->warnings);
    analysis->program = program_new(analysis->tree, analysis->ir);
    g_autoptr(DiskCache) summaries = open_cache(analysis->cache_dir, "summaries");
    flows_update(analysis->flows, analysis->program, changed, summaries);
    analysis->redacted = redacted_sources_new(analysis->program);
}

static const Rules *given_rules(void *rules)
{
    return rules;
}

Analysis *analysis_run(const AnalysisOptions *options, const Rules *rules, GError **error)
{
    AnalysisOptions with_rules = *options;
    with_rules.get_rules = given_rules;
    with_rules.rules_data = (void *)rules;
    Analysis *analysis = analysis_read(&with_rules, error);
    if (analysis) {
        analysis_link(analysis, rules);
    }
    return analysis;
}

void analysis_free(Analysis *analysis)
{
    if (!analysis) {
        return;
    }
    g_clear_pointer(&analysis->redacted, redacted_sources_free);
    g_clear_pointer(&analysis->commits, commits_free);
    g_clear_pointer(&analysis->flows, flows_free);
    g_clear_pointer(&analysis->program, program_free);
    g_clear_pointer(&analysis->ir, g_ptr_array_unref);
    g_array_unref(analysis->unrefined);
    g_free(analysis->cache_dir);
    clang_free(analysis->clang);
    compile_flags_free(analysis->compile_flags);
    indexer_free(analysis->indexer);
    disk_cache_free(analysis->cache);
    source_tree_free(analysis->tree);
    g_ptr_array_unref(analysis->warnings);
    g_free(analysis);
}

IrFile *analysis_inspect(const Analysis *analysis, FileId file, GError **error)
{
    const IrFile *indexed = analysis->ir->pdata[file];
    IrFile *ir = indexed ? ir_copy(indexed) : indexer_inspect(analysis->indexer, file, error);
    if (!ir) {
        g_prefix_error(error, "%s: ", source_tree_file(analysis->tree, file)->path);
    } else if (analysis->clang) {
        clang_refine(analysis->clang, analysis->compile_flags, file, ir, NULL);
    }
    return ir;
}

IrFile *analysis_lower(const Analysis *analysis, const char *path, const char *text, GError **error)
{
    ParseJob job = {language_of(path, NULL), path, text, strlen(text)};
    if (!job.language) {
        fail(error, "%s is in no language that can be parsed", path);
        return NULL;
    }
    return indexer_lower(analysis->indexer, &job, error);
}
