#include "src/mcp/resident_index.h"

#include <string.h>

#include "analyzers/source/tree_watch.h"
#include "base/error.h"
#include "base/git.h"
#include "base/ipc.h"
#include "rules/loader/secrets.h"
#include "src/cli/commands.h"
#include "triage/verifier.h"

#define RESPONSE_LIMIT (64 * MIB)
#define REQUEST(...) ((const char *const[]){__VA_ARGS__, NULL})

/* The worker's side. It inherits `options` through the fork server. */

static struct {
    const Options *options;
    Workspace *workspace;
    TreeWatch *watch;
    LookNeed done;
} resident;

static TreeWatch *watch_workspace(const Workspace *workspace, GError **error)
{
    const Options *options = workspace->options;
    const Config *config = workspace->config;
    g_auto(GStrv) include = scope_includes(workspace->scope, workspace->root, config);
    const char *const others[] = {
        options->config ? options->config : CONFIG_NAME,
        options->compile_commands ? options->compile_commands : "compile_commands.json", NULL};
    return tree_watch_new(workspace->root, (const char *const *)include, others, error);
}

static bool open_workspace(const char *verb, GError **error)
{
    resident.done = look_need(verb);
    resident.workspace = workspace_open(resident.options, NO_WORDS, NULL, error);
    resident.watch = resident.workspace ? watch_workspace(resident.workspace, error) : NULL;
    return resident.watch && look_prepare(resident.workspace, resident.done, error);
}

/* Only scores rest on history, so only a question about them cares for a new commit. */
static bool is_outdated(bool needs_history)
{
    const Workspace *workspace = resident.workspace;
    g_autofree char *revision =
        needs_history
            ? git_line(workspace->root, GIT_ARGS("rev-parse", "--verify", "-q", "HEAD"), NULL)
            : g_strdup(workspace->revision);
    return g_strcmp0(revision, workspace->revision) != 0 || tree_watch_changed(resident.watch);
}

static char *look(const char *verb, const char *argument, GError **error)
{
    Workspace *workspace = resident.workspace;
    Look look = {workspace->analysis, workspace->ranking, LOOK_MODEL_LIMIT};
    g_autoptr(cJSON) answer = look_up(&look, verb, argument, error);
    return answer ? look_text(&look, answer) : NULL;
}

static char *list_rejections(const cJSON *answer)
{
    GString *text = g_string_new(NULL);
    unsigned number = 0;
    const cJSON *claim = NULL;
    cJSON_ArrayForEach (claim, json_get(answer, "findings")) {
        g_autoptr(Finding) finding =
            finding_new(resident.workspace->tokenized_files, claim_from_json(claim), ORIGIN_IMPORT);
        number++;
        if (finding->verdict == VERDICT_REJECTED) {
            g_string_append_printf(text, "- Claim %u: %s.\n", number, finding->reason);
        }
    }
    return g_string_free(text, false);
}

static char *answer_request(const char *const *request, GError **error)
{
    if (g_str_equal(request[0], "open")) {
        return open_workspace(request[1], error) ? g_strdup("") : NULL;
    }
    if (g_str_equal(request[0], "outdated")) {
        bool falls_short = resident.done < look_need(request[1]);
        return g_strdup(falls_short || is_outdated(g_str_equal(request[1], "why")) ? "yes" : "");
    }
    if (g_str_equal(request[0], "close")) {
        /* This also trims the disk cache. */
        g_clear_pointer(&resident.workspace, workspace_free);
        return g_strdup("");
    }
    if (g_str_equal(request[0], "look")) {
        return look(request[1], request[2], error);
    }
    g_autoptr(cJSON) answer = json_parse(request[1], error);
    if (!answer) {
        return NULL;
    }
    if (g_str_equal(request[0], "claims")) {
        return list_rejections(answer);
    }
    bool sound = verifier_check_answer(resident.workspace->tokenized_files, answer, error);
    return sound ? g_strdup("") : NULL;
}

static GBytes *handle(const char *const *request, GError **error)
{
    char *text = answer_request(request, error);
    if (!text) {
        return NULL;
    }
    secrets_mask(text);
    return g_bytes_new_take(text, strlen(text));
}

static void serve(int socket)
{
    ipc_serve(socket, handle);
}

/* The server's side */

struct ResidentIndex {
    ForkServer *fork_server;
    Worker worker; /* its pid is 0 if there is none */
};

static void end_worker(ResidentIndex *index)
{
    if (index->worker.pid) {
        fork_server_stop(index->fork_server, index->worker);
        index->worker.pid = 0;
    }
}

static char *ask(ResidentIndex *index, const char *const *request, GError **error)
{
    g_autoptr(GBytes) response = NULL;
    IpcChannel channel = {.socket = index->worker.socket};
    IpcOutcome outcome = ipc_request(&channel, request, RESPONSE_LIMIT, &response);
    if (outcome == IPC_BROKEN) {
        end_worker(index);
        fail(error, "the analysis died, perhaps for lack of memory; the next call starts it again");
        return NULL;
    }
    size_t size = 0;
    const char *bytes = g_bytes_get_data(response, &size);
    g_autofree char *text = g_utf8_make_valid(size ? bytes : "", (gssize)size);
    if (outcome == IPC_REFUSED) {
        fail(error, "%s", text);
        return NULL;
    }
    return g_steal_pointer(&text);
}

static void close_worker(ResidentIndex *index)
{
    if (index->worker.pid) {
        g_free(ask(index, REQUEST("close"), NULL));
        end_worker(index);
    }
}

static bool bring_up_to_date(ResidentIndex *index, const char *verb, GError **error)
{
    g_autofree char *outdated =
        index->worker.pid ? ask(index, REQUEST("outdated", verb), NULL) : NULL;
    if (outdated && !*outdated) {
        return true;
    }
    close_worker(index);
    if (!fork_server_start(index->fork_server, serve, &index->worker, error)) {
        return false;
    }
    g_autofree char *opened = ask(index, REQUEST("open", verb), error);
    if (!opened) {
        close_worker(index);
    }
    return opened != NULL;
}

ResidentIndex *resident_index_new(const Options *options, GError **error)
{
    resident.options = options;
    ResidentIndex index = {fork_server_new(error)};
    return index.fork_server ? g_memdup2(&index, sizeof index) : NULL;
}

void resident_index_free(ResidentIndex *index)
{
    close_worker(index);
    fork_server_free(index->fork_server);
    g_free(index);
}

char *resident_index_look(ResidentIndex *index, const char *verb, const char *argument,
                          GError **error)
{
    return bring_up_to_date(index, verb, error) ? ask(index, REQUEST("look", verb, argument), error)
                                                : NULL;
}

static char *check(ResidentIndex *index, const char *kind, const cJSON *answer, GError **error)
{
    g_autofree char *json = json_print(answer, false);
    return bring_up_to_date(index, "", error) ? ask(index, REQUEST(kind, json), error) : NULL;
}

char *resident_index_check_claims(ResidentIndex *index, const cJSON *answer, GError **error)
{
    return check(index, "claims", answer, error);
}

bool resident_index_check_verdict(ResidentIndex *index, const cJSON *answer, GError **error)
{
    g_autofree char *nothing = check(index, "verdict", answer, error);
    return nothing != NULL;
}
