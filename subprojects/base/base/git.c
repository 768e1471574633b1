#include "base/git.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/text.h"

#define LONGEST_COMPLAINT 600

static const char *const HARMLESS_GIT[] = {
    "git", "--no-pager",
    "-c",  "core.fsmonitor=false",
    "-c",  "core.hooksPath=/dev/null",
    "-c",  "log.showSignature=false",
    "-c",  "protocol.allow=never",
    NULL,
};

#define FETCH_SECONDS 600

/* Settings by which a fetch would run a program, or write a file, of the repository's choice. */
static const char FETCH_HOOKS[] =
    "^(core\\.(sshcommand|askpass|gitproxy|alternaterefscommand)|credential\\..*helper|"
    "remote\\..*\\.(uploadpack|vcs)|http\\..*savecookies|fetch\\.bundleuri)$";

/* `protocols` are those that may be used, with colons between them. */
static ProcessResult *run_with(const char *directory, const char *const *arguments,
                               const Process *limits, const char *protocols, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)HARMLESS_GIT);
    g_strv_builder_addv(builder, (const char **)arguments);
    g_auto(GStrv) argv = g_strv_builder_end(builder);

    g_auto(GStrv) environment = g_get_environ();
    environment = g_environ_setenv(environment, "GIT_NO_LAZY_FETCH", "1", true);
    environment = g_environ_setenv(environment, "GIT_ALLOW_PROTOCOL", protocols, true);
    environment = g_environ_setenv(environment, "GIT_OPTIONAL_LOCKS", "0", true);
    environment = g_environ_setenv(environment, GIT_EMPTY_VARIABLE, "", true);
    environment = g_environ_setenv(environment, "LC_ALL", "C", true);

    Process process = limits ? *limits : (Process){0};
    process.argv = (const char *const *)argv;
    process.environment = (const char *const *)environment;
    process.directory = directory;
    ProcessResult *result = process_run(&process, error);
    if (!result) {
        g_prefix_error(error, "cannot run git; is it installed? ");
    }
    return result;
}

char *git_distrusted_folder(const ProcessResult *result)
{
    static const char OPENING[] = "fatal: detected dubious ownership in repository at '";
    const char *start = strstr(result->err->str, OPENING);
    const char *end = start ? strstr(start, "'\n") : NULL;
    return end && end > start + strlen(OPENING)
               ? g_strndup(start + strlen(OPENING), end - start - strlen(OPENING))
               : NULL;
}

char *git_complaint(const ProcessResult *result)
{
    g_autofree char *folder = git_distrusted_folder(result);
    if (!folder) {
        g_autofree char *valid = g_utf8_make_valid(result->err->str, -1);
        return text_one_line(valid, LONGEST_COMPLAINT);
    }
    g_autofree char *quoted = g_shell_quote(folder);
    return g_strdup_printf("the repository belongs to another user; if you trust it, run: "
                           "git config --global --add safe.directory %s",
                           quoted);
}

ProcessResult *git_run(const char *directory, const char *const *arguments, const Process *limits,
                       GError **error)
{
    return run_with(directory, arguments, limits, "", error);
}

GString *git_output(const char *directory, const char *const *arguments, GError **error)
{
    g_autoptr(ProcessResult) result = git_run(directory, arguments, NULL, error);
    if (!result) {
        return NULL;
    }
    if (!process_succeeded(result)) {
        g_autofree char *ending = process_describe(result);
        g_autofree char *complaint = git_complaint(result);
        fail(error, "git %s %s: %s", arguments[0], ending, complaint);
        return NULL;
    }
    return g_string_new_len(result->out->str, (gssize)result->out->len);
}

char *git_line(const char *directory, const char *const *arguments, GError **error)
{
    GString *output = git_output(directory, arguments, error);
    if (output && g_str_has_suffix(output->str, "\n")) {
        g_string_truncate(output, output->len - 1);
    }
    return output ? g_string_free(output, false) : NULL;
}

GString *git_without_filters(const char *root, const char *const *arguments, GError **error)
{
    g_autoptr(GString) keys = git_output(
        root, GIT_ARGS("config", "-z", "--name-only", "--get-regexp", "^filter\\."), NULL);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (size_t at = 0; keys && at < keys->len; at += strlen(keys->str + at) + 1) {
        g_autofree char *option =
            g_strconcat("--config-env=", keys->str + at, "=" GIT_EMPTY_VARIABLE, NULL);
        g_strv_builder_add(builder, option);
    }
    g_strv_builder_addv(builder, (const char **)arguments);
    g_auto(GStrv) all = g_strv_builder_end(builder);
    return git_output(root, (const char *const *)all, error);
}

/* The remote that a partial clone gets its missing objects from, or NULL. */
static char *promisor_remote(const char *root)
{
    g_autofree char *settings = git_line(
        root,
        GIT_ARGS("config", "--local", "--type=bool", "--get-regexp", "^remote\\..*\\.promisor$"),
        NULL);
    g_auto(GStrv) lines = g_strsplit(settings ? settings : "", "\n", -1);
    for (char **line = lines; *line; line++) {
        if (g_str_has_suffix(*line, ".promisor true")) {
            return g_strndup(*line + strlen("remote."),
                             strlen(*line) - strlen("remote.") - strlen(".promisor true"));
        }
    }
    return git_line(root, GIT_ARGS("config", "--local", "extensions.partialclone"), NULL);
}

static bool is_in_work_tree(const char *root, const char *path)
{
    g_autofree char *absolute = g_canonicalize_filename(path, root);
    g_autofree char *folder = g_path_get_dirname(absolute);
    /* The file itself may be a link, which a change can point anywhere. */
    g_autofree char *real = realpath(folder, NULL);
    g_autofree char *place = g_strconcat(real ? real : folder, "/", NULL);
    g_autofree char *tree = g_strconcat(root, "/", NULL);
    return g_str_has_prefix(place, tree) && !g_str_has_prefix(place + strlen(tree), ".git/");
}

/* Some projects include a tracked file, and there a change could name another host. */
static bool check_config_files(const char *root, GError **error)
{
    g_autoptr(GString) all =
        git_output(root, GIT_ARGS("config", "-z", "--show-origin", "--name-only", "--list"), error);
    for (size_t at = 0; all && at < all->len; at += strlen(all->str + at) + 1) {
        const char *origin = all->str + at;
        if (g_str_has_prefix(origin, "file:") && is_in_work_tree(root, origin + strlen("file:"))) {
            return fail(error, "git takes settings from %s, which a change can edit",
                        origin + strlen("file:"));
        }
    }
    return all != NULL;
}

static bool check_fetch_hooks(const char *root, GError **error)
{
    g_autofree char *hooks = git_line(
        root, GIT_ARGS("config", "--show-scope", "--name-only", "--get-regexp", FETCH_HOOKS), NULL);
    g_auto(GStrv) lines = g_strsplit(hooks ? hooks : "", "\n", -1);
    for (char **line = lines; *line; line++) {
        if (g_str_has_prefix(*line, "local\t") || g_str_has_prefix(*line, "worktree\t")) {
            return fail(error, "the repository's own configuration sets %s, which is never obeyed",
                        strchr(*line, '\t') + 1);
        }
    }
    return true;
}

bool git_fetch_blobs(const char *root, const char *ids, GError **error)
{
    g_autofree char *remote = promisor_remote(root);
    if (!remote) {
        return fail(error, "it has no remote to get missing objects from");
    }
    if (!check_config_files(root, error) || !check_fetch_hooks(root, error)) {
        return false;
    }
    const char *const *arguments =
        GIT_ARGS("-c", "fetch.negotiationAlgorithm=noop", "fetch", "--quiet", "--no-tags",
                 "--no-prune", "--no-write-fetch-head", "--no-auto-gc", "--recurse-submodules=no",
                 "--filter=blob:none", "--stdin", "--", remote);
    Process limits = {.input = ids, .input_length = strlen(ids), .timeout = FETCH_SECONDS};
    g_autoptr(ProcessResult) result =
        run_with(root, arguments, &limits, "file:git:http:https:ssh", error);
    return result && (process_succeeded(result) ||
                      fail(error, "git fetch failed: %s", g_strstrip(result->err->str)));
}
