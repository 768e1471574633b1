#include "analyzers/analysis.h"

#include <string.h>

#include "analyzers/index/indexer.h"
#include "analyzers/index/packing.h"
#include "analyzers/lang/lower.h"
#include "base/error.h"

static Store *open_store(const char *cache_dir)
{
    g_autofree char *folder = cache_dir ? g_build_filename(cache_dir, "facts", NULL) : NULL;
    return store_new(folder, STORE_SIZE_LIMIT);
}

Analysis *analysis_run(const AnalysisOptions *options, GError **error)
{
    g_autoptr(Analysis) analysis = g_new0(Analysis, 1);
    analysis->rules = options->rules;
    analysis->warnings = g_ptr_array_new_with_free_func(g_free);
    analysis->tree = source_tree_new(&options->tree, error);
    if (!analysis->tree) {
        return NULL;
    }
    if (source_tree_warning(analysis->tree)) {
        g_ptr_array_add(analysis->warnings, g_strdup(source_tree_warning(analysis->tree)));
    }
    analysis->store = open_store(options->cache_dir);
    analysis->indexer = indexer_new(analysis->tree, analysis->store, error);
    if (!analysis->indexer) {
        return NULL;
    }
    analysis->facts = indexer_run(analysis->indexer, options->workers);
    analysis->program = program_new(analysis->tree, analysis->facts);
    analysis->flows = flows_new(analysis->program, analysis->rules);
    return g_steal_pointer(&analysis);
}

void analysis_free(Analysis *analysis)
{
    if (!analysis) {
        return;
    }
    g_clear_pointer(&analysis->flows, flows_free);
    g_clear_pointer(&analysis->program, program_free);
    g_clear_pointer(&analysis->facts, g_ptr_array_unref);
    indexer_free(analysis->indexer);
    store_free(analysis->store);
    source_tree_free(analysis->tree);
    g_ptr_array_unref(analysis->warnings);
    g_free(analysis);
}

Facts *analysis_inspect(const Analysis *analysis, FileId file, GError **error)
{
    const Facts *indexed = analysis->facts->pdata[file];
    Facts *facts = indexed ? facts_copy(indexed) : indexer_inspect(analysis->indexer, file, error);
    if (!facts) {
        g_prefix_error(error, "%s: ", source_tree_file(analysis->tree, file)->path);
    }
    return facts;
}

Facts *analysis_lower(const Analysis *analysis, const char *path, const char *text, GError **error)
{
    ParseJob job = {language_of(path, NULL), path, text, strlen(text)};
    if (!job.language) {
        fail(error, "%s is in no language that can be parsed", path);
        return NULL;
    }
    return indexer_lower(analysis->indexer, &job, error);
}
