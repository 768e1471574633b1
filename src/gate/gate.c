#include "src/gate/gate.h"

#include <glib/gstdio.h>

#include "analyzers/source/packages.h"
#include "base/error.h"
#include "base/text.h"
#include "src/gate/blobs.h"
#include "src/gate/change_units.h"
#include "src/gate/weakened.h"
#include "src/project/progress.h"

static const Revision *side_link(const Gate *gate, Revision *side)
{
    analysis_link(side->analysis, workspace_rules(gate->audit->workspace));
    side->tokenized_files = tokenized_files_new(side->analysis);
    side->clauses = clause_reader_new(side->analysis->flows);
    return side;
}

static void side_clear(Revision *side)
{
    g_clear_pointer(&side->clauses, clause_reader_free);
    g_clear_pointer(&side->tokenized_files, tokenized_files_free);
    g_clear_pointer(&side->analysis, analysis_free);
}

const SourceFile *gate_entry(const Analysis *analysis, const char *path)
{
    FileId file = path ? source_tree_find(analysis->tree, path) : NONE;
    return file == NONE ? NULL : source_tree_file(analysis->tree, file);
}

/* Laid over an empty folder, the old versions make a tree of their own. */
static bool analyse_touched_before(Gate *gate, GError **error)
{
    list_each (const Touched, touched, gate->change->touched) {
        GBytes *text = touched->old_path
                           ? g_hash_table_lookup(gate->change->to_before, touched->old_path)
                           : NULL;
        if (text) {
            g_hash_table_insert(gate->old_texts, g_strdup(touched->old_path), g_bytes_ref(text));
        }
    }
    g_autofree char *empty = g_dir_make_tmp("bugs-base-XXXXXX", error);
    TreeOptions variant = {.root = empty, .overrides = gate->old_texts};
    if (!empty) {
        return false;
    }
    gate->touched_before.analysis = workspace_read(gate->audit->workspace, &variant, NULL, error);
    g_rmdir(empty);
    return gate->touched_before.analysis && side_link(gate, &gate->touched_before);
}

/* Every edit is hunted whatever its rank, so history has nothing to add, and libclang is
 * best spent on the touched files. */
static void narrow_map(Workspace *workspace, const Change *change)
{
    g_autoptr(GStrvBuilder) patterns = g_strv_builder_new();
    for (unsigned i = 0; i < change->touched->len; i++) {
        const Touched *touched = change->touched->pdata[i];
        g_autofree char *now = scope_exact_pattern(touched->path);
        g_autofree char *then = touched->old_path ? scope_exact_pattern(touched->old_path) : NULL;
        g_strv_builder_add_many(patterns, now, then, NULL);
    }
    g_strfreev(workspace->clang_scope);
    workspace->clang_scope = g_strv_builder_end(patterns);
    workspace->clang_at_once = G_MAXUINT;
    workspace->use_history = false;
}

static Analysis *read_after(const Gate *gate, GError **error)
{
    g_autoptr(GStrvBuilder) unexcused = g_strv_builder_new();
    g_autoptr(GStrvBuilder) moved = g_strv_builder_new();
    for (unsigned i = 0; i < gate->change->touched->len; i++) {
        const Touched *touched = gate->change->touched->pdata[i];
        const SourceFile *old = gate_entry(gate->touched_before.analysis, touched->old_path);
        if (!old || old->role == ROLE_PRODUCT) {
            g_strv_builder_add(unexcused, touched->path);
        }
        if (old && old->role == ROLE_PRODUCT && !g_str_equal(old->path, touched->path)) {
            g_autofree char *pattern = scope_exact_pattern(touched->path);
            g_strv_builder_add(moved, pattern);
        }
    }
    g_auto(GStrv) judged_by_path = g_strv_builder_end(unexcused);
    g_auto(GStrv) include = g_strv_builder_end(moved);
    TreeOptions variant = {
        .include = (const char *const *)include,
        .judged_by_path = (const char *const *)judged_by_path,
        .overrides = gate->change->to_after,
    };
    return workspace_read(gate->audit->workspace, &variant, NULL, error);
}

static bool touches_a_manifest(const Change *change)
{
    list_each (const Touched, touched, change->touched) {
        if (manifest_is_path(touched->path)) {
            return true;
        }
    }
    return false;
}

static bool analyse_versions(Gate *gate, GError **error)
{
    Analysis *after = read_after(gate, error);
    if (after && touches_a_manifest(gate->change)) {
        packages_close_caches(after->tree);
    }
    gate->comparison = after ? comparison_new(gate->audit, gate->base, gate->change,
                                              gate->touched_before.analysis, after, error)
                             : NULL;
    return gate->comparison != NULL;
}

const TokenizedFile *gate_open_indexed(TokenizedFiles *tokenized_files, const char *path)
{
    const SourceFile *entry = gate_entry(tokenized_files_analysis(tokenized_files), path);
    return entry && entry->language != LANGUAGE_NONE && !entry->skipped
               ? tokenized_files_find(tokenized_files, path)
               : NULL;
}

static bool compare_sources(Gate *gate, GError **error)
{
    g_autoptr(GPtrArray) changed = g_ptr_array_new();
    g_autoptr(GArray) pairs = g_array_new(false, false, sizeof(TextPair));
    for (unsigned i = 0; i < gate->change->touched->len; i++) {
        Touched *touched = gate->change->touched->pdata[i];
        const TokenizedFile *before =
            gate_open_indexed(gate->touched_before.tokenized_files, touched->old_path);
        const TokenizedFile *after =
            touched->deleted
                ? NULL
                : gate_open_indexed(gate->audit->workspace->tokenized_files, touched->path);
        touched->before = before;
        touched->after = after;
        if (before && after ? !tokenized_same_code(before, after) : before || after) {
            TextPair pair = {before ? before->source->text : "", after ? after->source->text : ""};
            g_array_append_val(pairs, pair);
            g_ptr_array_add(changed, touched);
        }
    }
    g_autoptr(GPtrArray) diffs = diffs_compute((const TextPair *)pairs->data, pairs->len, error);
    for (unsigned i = 0; diffs && i < diffs->len; i++) {
        ((Touched *)changed->pdata[i])->diff = diffs->pdata[i];
    }
    return diffs != NULL;
}

static void note_diffs(const Gate *gate)
{
    GString *all = g_string_new(NULL);
    list_each (const Touched, touched, gate->change->touched) {
        if (touched->diff && scope_contains(gate->audit->workspace->scope, touched->path)) {
            g_hash_table_insert(gate->diffs, touched->path, g_strdup(touched->diff->hunks->text));
        }
        if (touched->diff) {
            g_string_append_printf(all, "%s %s\n%s",
                                   touched->after ? "+++" : "--- deleted:", touched->path,
                                   touched->diff->hunks->text);
        }
    }
    g_hash_table_insert(gate->diffs, "", g_string_free(all, false));
}

static bool set_up(Gate *gate, const Options *options, GError **error)
{
    const char *const whole[] = {gate->base->root, NULL};
    const char *const *words =
        *options->arguments ? (const char *const *)options->arguments : whole;
    gate->audit = audit_open(options, words, gate->base->revision, error);
    if (!gate->audit) {
        return false;
    }
    gate->audit->diffs = gate->diffs;
    if (!g_str_equal(gate->audit->workspace->root, gate->base->root)) {
        return fail(error, "the scope lies in another repository; run the gate there with -C");
    }
    const Models *models = gate->audit->models;
    return models->hunter || models->declined || options->dry_run ||
           options->command == COMMAND_BRIEF ||
           fail(error,
                "a gate needs a model; give --model, or --model none for the static checks alone");
}

Gate *gate_open(const Options *options, GError **error)
{
    g_autoptr(Gate) gate = g_new0(Gate, 1);
    gate->diffs = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    gate->exposures = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    gate->old_texts = overrides_new();
    gate->base = base_find(options, error);
    if (!gate->base || !set_up(gate, options, error) ||
        !(gate->change = change_read(gate->base, options->staged, error))) {
        return NULL;
    }
    bool meant = gate->change->touched->len > 0 && (options->base || !g_getenv("CI"));
    if (gate->base->blind && !meant) {
        fail(error,
             "in this shallow clone the base %s is HEAD itself, so the change cannot be "
             "seen; " FETCH_ADVICE ", then give --base",
             gate->base->name);
        return NULL;
    }
    narrow_map(gate->audit->workspace, gate->change);
    if (!analyse_touched_before(gate, error) || !analyse_versions(gate, error) ||
        !compare_sources(gate, error)) {
        return NULL;
    }
    gate->edits = edits_collect(gate->change);
    note_diffs(gate);
    change_units_select(gate);
    progress_phase("Map", "%u path%s changed since %s, %u to hunt", gate->change->touched->len,
                   plural(gate->change->touched->len), gate->base->name,
                   gate->audit->workspace->files->len);
    return g_steal_pointer(&gate);
}

void gate_free(Gate *gate)
{
    g_clear_pointer(&gate->comparison, comparison_free);
    g_clear_pointer(&gate->edits, g_array_unref);
    side_clear(&gate->whole_before);
    side_clear(&gate->touched_before);
    g_clear_pointer(&gate->audit, audit_free);
    g_hash_table_unref(gate->diffs);
    g_hash_table_unref(gate->exposures);
    g_hash_table_unref(gate->old_texts);
    g_clear_pointer(&gate->change, change_free);
    g_clear_pointer(&gate->base, base_free);
    g_free(gate);
}

const Revision *gate_before(Gate *gate)
{
    Revision *before = &gate->whole_before;
    if (before->analysis) {
        return before;
    }
    TreeOptions variant = {.overrides = gate->change->to_before};
    before->analysis = workspace_read(gate->audit->workspace, &variant, NULL, NULL);
    progress_clear();
    return before->analysis ? side_link(gate, before) : NULL;
}

Grounds *gate_grounds(const Gate *gate, const Anchor *anchor)
{
    return grounds_new(gate->comparison->clauses, gate->audit->workspace->analysis,
                       anchor->tokenized, anchor->statement);
}

char *gate_explain(const Gate *gate, const Regression *regression)
{
    const SourceTree *tree = gate->audit->workspace->analysis->tree;
    if (regression->weakening) {
        return weakened_text(gate, regression->weakening);
    }
    if (regression->kind == REGRESSION_NEW_ROUTE) {
        return g_strdup_printf("input has a new route to it, from %s:%u",
                               source_tree_file(tree, regression->route.file)->path,
                               regression->route.line);
    }
    if (regression->kind == REGRESSION_NEW) {
        return g_strdup("the base has no such unchecked flow");
    }
    return g_strdup(regression->old_answer == SINK_PROVED
                        ? "it was proved safe at the base, and no longer is"
                        : "it was guarded at the base, and no longer is");
}

const char *gate_old_path(const Gate *gate, const char *path)
{
    const Touched *touched = change_find(gate->change, path);
    return touched && touched->old_path ? touched->old_path : path;
}
