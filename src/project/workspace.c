#include "src/project/workspace.h"

#include <string.h>

#include "base/error.h"
#include "base/git.h"
#include "base/text.h"
#include "src/project/progress.h"

#define PATCH_LIMIT (8 * MIB)

/* libclang gets so many of the best files whatever is hunted, so that a small --top does not change
 * the ranking. Some lie beyond the default targets, since it moves files in the ranking. */
#define CLANG_BEST_FILES 32
#define MAX_CLANG_ROUNDS 3

static bool read_ranking_query(Workspace *workspace, GError **error)
{
    const Options *options = workspace->options;
    if (!options->focus && !options->like) {
        return true;
    }
    g_autofree char *patch =
        options->like ? file_read_argument(options->like, PATCH_LIMIT, error) : NULL;
    g_autofree char *focus = options->focus ? g_utf8_make_valid(options->focus, -1) : NULL;
    workspace->ranking_query =
        patch || !options->like ? ranking_query_new(focus, patch, error) : NULL;
    return workspace->ranking_query != NULL;
}

static void *read_built_in_rules(void *unused G_GNUC_UNUSED)
{
    return rules_new(NULL, NULL);
}

/* Only a project's own rules can be wrong. Without any, the rest load while the tree is listed. */
static bool read_rules(Workspace *workspace, GError **error)
{
    if (!workspace->config->rules && workspace->options->workers != 1) {
        workspace->rule_reader = g_thread_try_new("rules", read_built_in_rules, NULL, NULL);
    }
    return workspace->rule_reader ||
           (workspace->rules = rules_new(workspace->config->rules, error));
}

const Rules *workspace_rules(Workspace *workspace)
{
    if (workspace->rule_reader) {
        workspace->rules = g_thread_join(g_steal_pointer(&workspace->rule_reader));
    }
    return workspace->rules;
}

/* The usual folder is in the tree when the tree is the home folder. */
static void choose_cache(Workspace *workspace)
{
    const Options *options = workspace->options;
    if (options->cache_dir && !options->cache_chosen &&
        path_below(workspace->root, options->cache_dir)) {
        workspace_warn(workspace,
                       "nothing is cached, since %s is in the audited tree; give --cache-dir",
                       options->cache_dir);
    } else {
        workspace->cache_dir = options->cache_dir;
    }
}

static void warn_of_missing_paths(Workspace *workspace)
{
    for (unsigned i = 0; i < workspace->scope->paths->len; i++) {
        const char *path = workspace->scope->paths->pdata[i];
        if (!scope_path_may_exist(workspace->root, path)) {
            workspace_warn(
                workspace,
                "the scope covers %s, which does not exist; correct its paths in " CONFIG_NAME,
                path);
        }
    }
}

char *workspace_cache(const Workspace *workspace, const char *name)
{
    return workspace->cache_dir ? g_build_filename(workspace->cache_dir, name, NULL) : NULL;
}

static bool check_scope(const Workspace *workspace, GError **error)
{
    const Options *options = workspace->options;
    bool is_change = options->command == COMMAND_GATE || options->base || options->staged;
    return !is_change || workspace->scope->positions->len == 0 ||
           fail(error,
                "PATH:LINE chooses one function, and never narrows a change; give the path alone");
}

static void scoped_file_clear(void *data)
{
    g_clear_pointer(&((ScopedFile *)data)->spans, g_array_unref);
}

/* A report that is saved into the tree is no change to its code, so of the files that git does not
 * track only source counts. */
static void *compare_with_head(void *root)
{
    g_autoptr(GString) status =
        git_without_filters(root,
                            GIT_ARGS("status", "--porcelain", "-z", "--no-renames",
                                     "--untracked-files=all", "--ignore-submodules=dirty"),
                            NULL);
    bool differs = false;
    for (size_t at = 0; status && at < status->len; at += strlen(status->str + at) + 1) {
        const char *entry = status->str + at;
        differs |= !g_str_has_prefix(entry, "?? ") || language_of(entry + 3, "") != LANGUAGE_NONE;
    }
    return GINT_TO_POINTER(differs);
}

bool workspace_is_dirty(Workspace *workspace)
{
    if (workspace->comparer) {
        workspace->dirty = GPOINTER_TO_INT(g_thread_join(g_steal_pointer(&workspace->comparer)));
    }
    return workspace->dirty;
}

Workspace *workspace_open(const Options *options, const char *const *words, const char *base,
                          GError **error)
{
    g_autoptr(Workspace) workspace = g_new0(Workspace, 1);
    workspace->options = options;
    workspace->warnings = g_ptr_array_new_with_free_func(g_free);
    workspace->files = g_array_new(false, false, sizeof(ScopedFile));
    g_array_set_clear_func(workspace->files, scoped_file_clear);
    workspace->fork_server = fork_server_new(error);
    if (!workspace->fork_server) {
        return NULL;
    }
    workspace->root = options->served_root ? g_strdup(options->served_root)
                                           : scope_find_root(words, options->config, error);
    workspace->snapshot = (Snapshot){workspace->root, base};
    workspace->config =
        workspace->root ? config_load(&workspace->snapshot, options->config, error) : NULL;
    workspace->scope =
        workspace->config ? scope_new(workspace->root, workspace->config, words, error) : NULL;
    if (!workspace->scope || !check_scope(workspace, error) || !read_rules(workspace, error) ||
        !read_ranking_query(workspace, error)) {
        return NULL;
    }
    choose_cache(workspace);
    warn_of_missing_paths(workspace);
    workspace->clang_scope = scope_patterns(workspace->scope);
    workspace->clang_at_once = MAX(options->top, CLANG_BEST_FILES);
    workspace->use_history = !options->no_history;
    workspace->revision =
        git_line(workspace->root, GIT_ARGS("rev-parse", "--verify", "-q", "HEAD"), NULL);
    if (workspace->revision && options->command != COMMAND_LOOK &&
        options->command != COMMAND_BRIEF) {
        workspace->comparer = g_thread_new("status", compare_with_head, workspace->root);
    }
    return g_steal_pointer(&workspace);
}

void workspace_free(Workspace *workspace)
{
    workspace_is_dirty(workspace);
    g_array_unref(workspace->files);
    g_ptr_array_unref(workspace->warnings);
    g_clear_pointer(&workspace->ranking, ranking_free);
    g_clear_pointer(&workspace->components, components_free);
    g_clear_pointer(&workspace->tokenized_files, tokenized_files_free);
    g_clear_pointer(&workspace->analysis, analysis_free);
    g_clear_pointer(&workspace->ranking_query, ranking_query_free);
    if (workspace_rules(workspace)) {
        rules_free(workspace->rules);
    }
    g_clear_pointer(&workspace->scope, scope_free);
    g_clear_pointer(&workspace->config, config_free);
    g_clear_pointer(&workspace->fork_server, fork_server_free);
    g_strfreev(workspace->clang_scope);
    g_free(workspace->plan);
    g_free(workspace->revision);
    g_free(workspace->root);
    g_free(workspace);
}

void workspace_warn(Workspace *workspace, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *warning = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    progress_warn("%s", warning);
    g_ptr_array_add(workspace->warnings, warning);
}

static const Rules *rules_of(void *workspace)
{
    return workspace_rules(workspace);
}

Analysis *workspace_read(const Workspace *workspace, const TreeOptions *variant,
                         const Analysis *sibling, GError **error)
{
    const Options *options = workspace->options;
    AnalysisOptions wanted = {
        .tree = variant ? *variant : (TreeOptions){0},
        .fork_server = workspace->fork_server,
        .workers = options->workers,
        .cache_dir = workspace->cache_dir,
        .use_history = workspace->use_history,
        .skips_flows = workspace->skips_flows,
        .use_clang = !options->no_clang,
        .clang_scope = (const char *const *)workspace->clang_scope,
        .clang_at_once = workspace->clang_at_once,
        .compile_commands = options->compile_commands,
        .sibling = sibling,
        .get_rules = rules_of,
        .rules_data = (void *)workspace,
    };
    g_auto(GStrv) own = scope_includes(workspace->scope, workspace->root, workspace->config);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)own);
    if (wanted.tree.include) {
        g_strv_builder_addv(builder, (const char **)wanted.tree.include);
    }
    g_auto(GStrv) include = g_strv_builder_end(builder);
    if (wanted.tree.root) {
        wanted.use_clang = false;
        wanted.compile_commands = NULL;
    } else {
        wanted.tree.root = workspace->root;
    }
    wanted.tree.exclude = (const char *const *)workspace->config->exclude;
    wanted.tree.include = (const char *const *)include;
    progress_status("Map     reading %s", workspace->root);
    Analysis *analysis = analysis_read(&wanted, error);
    if (!analysis) {
        progress_clear();
    }
    return analysis;
}

/* Settings under a name that is nearly right, or in the wrong folder, would be lost in silence. */
static void warn_of_unread_configs(Workspace *workspace)
{
    const SourceTree *tree = workspace->analysis->tree;
    g_autoptr(GRegex) lookalike =
        g_regex_new("(^|(^|/)\\.)bugs(\\.ya?ml(\\.txt)?)$|^\\.bugs(rc|\\.json|\\.toml)$",
                    G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    for (FileId id = 0; !workspace->options->config && id < source_tree_count(tree); id++) {
        const SourceFile *file = source_tree_file(tree, id);
        if (!file->language && file->role == ROLE_PRODUCT &&
            !g_str_equal(file->path, CONFIG_NAME) &&
            g_regex_match(lookalike, file->path, 0, NULL)) {
            workspace_warn(workspace,
                           "%s is not read; put its settings in " CONFIG_NAME
                           " at the root, or name it with --config",
                           file->path);
        }
    }
}

static void link_analysis(Workspace *workspace, Analysis *analysis)
{
    analysis_link(analysis, workspace_rules(workspace));
    workspace->analysis = analysis;
    workspace->components = components_new(analysis->tree);
}

static void finish_analysis(Workspace *workspace)
{
    progress_clear();
    workspace->tokenized_files = tokenized_files_new(workspace->analysis);
    warn_of_unread_configs(workspace);
    for (unsigned i = 0; i < workspace->analysis->warnings->len; i++) {
        workspace_warn(workspace, "%s", (const char *)workspace->analysis->warnings->pdata[i]);
    }
    g_autofree char *capped =
        workspace->skips_flows ? NULL : flows_warning(workspace->analysis->flows);
    if (capped) {
        workspace_warn(workspace, "%s", capped);
    }
}

void workspace_adopt(Workspace *workspace, Analysis *analysis)
{
    link_analysis(workspace, analysis);
    finish_analysis(workspace);
}

static void mark_leads_and_best(const Workspace *workspace, bool *wanted)
{
    const Flows *flows = workspace->analysis->flows;
    for (uint32_t i = 0; i < flows_count(flows); i++) {
        const Flow *flow = flows_get(flows, i);
        wanted[flow_sink(flow)->file] |= flow->lead;
    }
    for (guint i = 0; i < MIN(workspace->files->len, CLANG_BEST_FILES); i++) {
        wanted[g_array_index(workspace->files, ScopedFile, i).ranked->file] = true;
    }
}

/* Leads and targets are known only once the files are linked, and libclang then changes both. A
 * round follows all input again, so only a new target is worth a later one. */
static void refine_and_rank(Workspace *workspace, TargetFinder *find_targets)
{
    Analysis *analysis = workspace->analysis;
    workspace_rank(workspace, NULL);
    for (int round = 0; round < MAX_CLANG_ROUNDS && analysis_may_refine(analysis, NULL); round++) {
        g_autofree bool *wanted = g_new0(bool, source_tree_count(analysis->tree));
        find_targets(workspace, wanted);
        if (round > 0 && !analysis_may_refine(analysis, wanted)) {
            return;
        }
        mark_leads_and_best(workspace, wanted);
        if (!analysis_may_refine(analysis, wanted)) {
            return;
        }
        g_array_set_size(workspace->files, 0);
        g_clear_pointer(&workspace->ranking, ranking_free);
        analysis_refine(analysis, wanted);
        workspace_rank(workspace, NULL);
    }
}

bool workspace_analyse(Workspace *workspace, TargetFinder *find_targets, GError **error)
{
    Analysis *analysis = workspace_read(workspace, NULL, NULL, error);
    if (!analysis) {
        return false;
    }
    link_analysis(workspace, analysis);
    if (find_targets) {
        refine_and_rank(workspace, find_targets);
    }
    finish_analysis(workspace);
    return true;
}

const char *workspace_pin(const Workspace *workspace, const char *path)
{
    for (unsigned i = 0; i < workspace->scope->named->len; i++) {
        const NamedScope *named = workspace->scope->named->pdata[i];
        for (unsigned j = 0; j < named->pins->len; j++) {
            const Pin *pin = &g_array_index(named->pins, Pin, j);
            if (scope_pin_matches(named, pin, path)) {
                return pin->component;
            }
        }
    }
    return NULL;
}

const char *workspace_component(const Workspace *workspace, const char *path)
{
    const char *pin = workspace_pin(workspace, path);
    return pin ? pin : components_name(workspace->components, path);
}

const char *workspace_system_name(const Workspace *workspace)
{
    return workspace->config->name ? workspace->config->name
                                   : components_project(workspace->components);
}

void workspace_rank(Workspace *workspace, const bool *only)
{
    workspace->ranking = ranking_new(workspace->analysis, workspace->ranking_query, only);
    for (uint32_t i = 0; i < ranking_count(workspace->ranking); i++) {
        const RankedFile *ranked = ranking_get(workspace->ranking, i);
        const char *path = source_tree_file(workspace->analysis->tree, ranked->file)->path;
        if (scope_contains(workspace->scope, path)) {
            ScopedFile file = {ranked, path, workspace_pin(workspace, path)};
            g_array_append_val(workspace->files, file);
        }
    }
}
