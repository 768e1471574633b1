#include "src/gate/comparison.h"

#include <string.h>

#include "base/disk_cache.h"
#include "base/parallel.h"

#define KNOWLEDGE_CACHE_LIMIT (512 * MIB)

static const IrFile *ir_at(const Analysis *analysis, const char *path)
{
    FileId file = path ? source_tree_find(analysis->tree, path) : NONE;
    return file == NONE ? NULL : analysis->ir->pdata[file];
}

/* Fills `head` and the paths of `base`. Returns whether any source is touched. */
static bool find_difference(const Change *change, const Analysis *before, const Analysis *after,
                            Difference *head, GHashTable *base)
{
    bool has_source = false;
    list_each (const Touched, touched, change->touched) {
        const IrFile *old = ir_at(before, touched->old_path);
        const IrFile *current = ir_at(after, touched->path);
        has_source |= old || current;
        difference_add_names(head->names, before, touched->old_path, after, touched->path);
        g_hash_table_insert(head->paths, touched->path,
                            touched->old_path ? touched->old_path : touched->path);
        if (old) {
            g_hash_table_add(base, touched->old_path);
        }
    }
    difference_spread_names(head->names, after->ir);
    return has_source;
}

static void append_sorted(GString *text, GHashTable *set)
{
    g_autoptr(GList) keys = g_list_sort(g_hash_table_get_keys(set), (GCompareFunc)strcmp);
    for (const GList *key = keys; key; key = key->next) {
        g_string_append_len(text, key->data, (gssize)strlen(key->data) + 1);
    }
    g_string_append_c(text, '\n');
}

static void append_file(GString *text, const char *path)
{
    g_autoptr(GBytes) bytes = path ? file_read(path, G_MAXINT32, NULL) : NULL;
    g_autofree char *hash = bytes ? g_compute_checksum_for_bytes(G_CHECKSUM_SHA1, bytes) : NULL;
    g_string_append_printf(text, "%s\n", hash ? hash : "");
}

/* The commit stands for the base's files, its configuration and its baseline. What is on the disk
 * may still differ from it, as a submodule does. */
static char *key_of_base(const DiskCache *cache, const Workspace *workspace, const Base *base,
                         const Analysis *head, const Difference *difference, GHashTable *touched)
{
    const Options *options = workspace->options;
    g_autoptr(GString) text = g_string_new(base->revision);
    g_autofree char *commands = g_build_filename(workspace->root, "compile_commands.json", NULL);
    g_string_append_printf(text, " %d %s\n", head->clang != NULL, workspace->root);
    append_file(text, options->config);
    append_file(text, options->compile_commands ? options->compile_commands : commands);
    append_sorted(text, difference->paths);
    append_sorted(text, difference->names);
    for (FileId id = 0; id < source_tree_count(head->tree); id++) {
        const char *path = source_tree_file(head->tree, id)->path;
        if (head->ir->pdata[id] && !g_hash_table_contains(touched, path)) {
            uint64_t checksum = source_tree_checksum(head->tree, id);
            g_string_append_len(g_string_append(text, path), (const char *)&checksum,
                                sizeof checksum);
        }
    }
    return disk_cache_key(cache, workspace->scope->label, text->str, text->len);
}

typedef struct {
    Audit *audit;
    const Rules *rules;
    Analysis *head;
    Analysis *base;
    const Difference *difference; /* of the base */
    Knowledge *known;
} Sides;

enum {
    SIDE_BASE,
    SIDE_HEAD,
    SIDE_COUNT,
};

static Knowledge *analyse_base(const Sides *sides)
{
    g_autoptr(Analysis) analysis = sides->base;
    analysis_link(analysis, sides->rules);
    g_autoptr(ClauseReader) reader = clause_reader_new(analysis->flows);
    Knowledge *knowledge = knowledge_new(analysis, reader, sides->difference);
    g_autoptr(TokenizedFiles) tokenized_files = tokenized_files_new(analysis);
    g_autoptr(cJSON) survey = baseline_survey(sides->audit->baseline, tokenized_files);
    g_autofree char *text = json_print(survey, false);
    g_array_append_vals(knowledge->note, text, strlen(text));
    return knowledge;
}

/* Much of linking runs on one core, so the two sides together fill what each leaves idle. */
static void link_side(uint32_t side, void *data)
{
    Sides *sides = data;
    if (side == SIDE_BASE) {
        sides->known = analyse_base(sides);
    } else {
        analysis_link(sides->head, sides->rules);
    }
}

static Knowledge *know_base(Audit *audit, const Base *base, const Change *change, Analysis *head,
                            const Difference *difference, GHashTable *touched, GError **error)
{
    g_autofree char *folder = workspace_cache(audit->workspace, "bases");
    g_autoptr(DiskCache) cache = disk_cache_new(folder, BUILD_HASH, KNOWLEDGE_CACHE_LIMIT);
    g_autofree char *key =
        cache ? key_of_base(cache, audit->workspace, base, head, difference, touched) : NULL;
    g_autoptr(GBytes) stored = key ? disk_cache_get(cache, key) : NULL;
    Knowledge *knowledge = knowledge_from_bytes(stored);
    if (knowledge) {
        return knowledge;
    }
    TreeOptions variant = {.overrides = change->to_before};
    Sides sides = {audit, workspace_rules(audit->workspace), head,
                   workspace_read(audit->workspace, &variant, head, error), difference};
    if (!sides.base) {
        return NULL;
    }
    parallel_for(SIDE_COUNT, link_side, &sides);
    if (key) {
        g_autoptr(GBytes) bytes = knowledge_to_bytes(sides.known);
        disk_cache_put(cache, key, bytes, NULL);
    }
    return sides.known;
}

Comparison *comparison_new(Audit *audit, const Base *base, const Change *change,
                           const Analysis *touched, Analysis *head, GError **error)
{
    Comparison *comparison = g_new0(Comparison, 1);
    Difference *difference = &comparison->difference;
    *difference = (Difference){g_hash_table_new(g_str_hash, g_str_equal),
                               g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    g_autoptr(GHashTable) old_paths = g_hash_table_new(g_str_hash, g_str_equal);
    if (find_difference(change, touched, head, difference, old_paths)) {
        comparison->then =
            know_base(audit, base, change, head, &(Difference){old_paths, difference->names},
                      difference->paths, error);
        if (!comparison->then) {
            analysis_free(head);
            comparison_free(comparison);
            return NULL;
        }
    }
    workspace_adopt(audit->workspace, head);
    comparison->clauses = clause_reader_new(head->flows);
    if (!comparison->then) {
        comparison->weakenings = g_array_new(false, false, sizeof(Weakening));
        comparison->regressions = g_array_new(false, false, sizeof(Regression));
        return comparison;
    }
    baseline_take_survey(audit->baseline, json_parse(comparison->then->note->data, NULL));
    comparison->now = knowledge_new(head, comparison->clauses, difference);
    comparison->weakenings =
        weakenings_find(comparison->then, comparison->now, head, comparison->clauses);
    comparison->regressions =
        regressions_find(comparison->then, comparison->now, head, workspace_rules(audit->workspace),
                         comparison->weakenings);
    return comparison;
}

void comparison_free(Comparison *comparison)
{
    g_clear_pointer(&comparison->regressions, g_array_unref);
    g_clear_pointer(&comparison->weakenings, g_array_unref);
    g_clear_pointer(&comparison->now, knowledge_free);
    g_clear_pointer(&comparison->then, knowledge_free);
    g_clear_pointer(&comparison->clauses, clause_reader_free);
    g_hash_table_unref(comparison->difference.paths);
    g_hash_table_unref(comparison->difference.names);
    g_free(comparison);
}
