#include "analyzers/rank/history.h"

#include <math.h>
#include <string.h>

#include "analyzers/rank/words.h"
#include "base/file.h"
#include "base/git.h"
#include "base/text.h"

#define LOG_LIMIT (64 * MIB)
#define GIT_SECONDS 60
#define YEAR (365.25 * 24 * 60 * 60)
#define CHURN_HALF_LIFE (2 * YEAR)
#define FIX_HALF_LIFE (4 * YEAR)
#define SUBJECT_CHARS 72

/* A commit that touches more files than this is shared out among them. */
#define FOCUSED_COMMIT 3.0

/* The log is a run of fields that each end in NUL: a commit's heading, then its paths. No path
 * starts with a slash, so headings do. */
#define LOG_FORMAT "--format=/%ct %H %s"
#define SHOWN_HASH 10

typedef struct {
    gint64 time;
    const char *hash;
    const char *subject;
    const char *paths;
    unsigned path_count;
} Commit;

static GBytes *ask_git(const char *root, const char *const *arguments, GBytes *input)
{
    Process limits = {.timeout = GIT_SECONDS, .output_limit = LOG_LIMIT};
    if (input) {
        limits.input = g_bytes_get_data(input, &limits.input_length);
    }
    g_autoptr(ProcessResult) result = git_run(root, arguments, &limits, NULL);
    return result && process_succeeded(result) ? g_bytes_new(result->out->str, result->out->len)
                                               : NULL;
}

/* NULL without a history to read. A shallow clone's oldest commit seems to touch every file. */
static char *find_head(const char *root)
{
    g_autofree char *answer =
        git_line(root, GIT_ARGS("rev-parse", "--is-shallow-repository", "HEAD^{commit}"), NULL);
    return answer && g_str_has_prefix(answer, "false\n") ? g_strdup(strchr(answer, '\n') + 1)
                                                         : NULL;
}

/* Plumbing, which no setting of the user's changes, and which reads no file's content. */
static GBytes *run_log(const char *root, const char *head, unsigned depth)
{
    g_autofree char *count = g_strdup_printf("--max-count=%u", depth);
    g_autoptr(GBytes) commits =
        ask_git(root, GIT_ARGS("rev-list", "--no-merges", count, head, "--"), NULL);
    if (!commits) {
        return NULL;
    }
    return ask_git(root,
                   GIT_ARGS("diff-tree", "--stdin", "-r", "-z", "--name-only", "--no-renames",
                            "--relative", "--encoding=UTF-8", LOG_FORMAT),
                   commits);
}

/* One entry for each root, which starts with the question that it answers. */
static GBytes *cached_log(const char *root, const char *head, unsigned depth, const char *cache_dir)
{
    g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_SHA256, root, -1);
    g_autofree char *folder = g_build_filename(cache_dir, "history", NULL);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autoptr(GString) entry = g_string_new(NULL);
    g_string_printf(entry, "%s %u %s\n", head, depth, LOG_FORMAT);

    g_autoptr(GBytes) kept = file_read(path, LOG_LIMIT, NULL);
    if (kept && g_bytes_get_size(kept) >= entry->len &&
        memcmp(g_bytes_get_data(kept, NULL), entry->str, entry->len) == 0) {
        return g_bytes_new_from_bytes(kept, entry->len, g_bytes_get_size(kept) - entry->len);
    }
    GBytes *log = run_log(root, head, depth);
    if (log && g_bytes_get_size(log) > 0 && g_mkdir_with_parents(folder, 0700) == 0) {
        g_string_append_len(entry, g_bytes_get_data(log, NULL), (gssize)g_bytes_get_size(log));
        file_write(path, entry->str, entry->len, NULL);
    }
    return log;
}

static const char *next_field(const char *field)
{
    return field + strlen(field) + 1;
}

/* Reads the commit at `*at`, and moves past it. The byte before `end` is NUL. */
static Commit take_commit(const char **at, const char *end)
{
    char *rest = NULL;
    Commit commit = {.time = g_ascii_strtoll(*at + (**at == '/'), &rest, 10)};
    commit.hash = rest + strspn(rest, " ");
    commit.subject = commit.hash + strcspn(commit.hash, " ");
    *at = next_field(*at);
    *at += *at < end && **at == '\n';
    commit.paths = *at;
    for (; *at < end && **at != '/'; *at = next_field(*at)) {
        commit.path_count++;
    }
    return commit;
}

static void note_fix(FileHistory *history, const Commit *commit, double weight)
{
    history->fixes++;
    history->fix_weight += weight;
    if (!history->last_fix) {
        g_autofree char *valid = g_utf8_make_valid(commit->subject, -1);
        g_autofree char *subject = text_one_line(valid, SUBJECT_CHARS);
        history->last_fix = g_strdup_printf("%.*s \"%s\"", SHOWN_HASH, commit->hash, subject);
    }
}

static void note_commit(GArray *histories, const SourceTree *tree, const Scheme *scheme,
                        const Commit *commit, double age)
{
    double share = FOCUSED_COMMIT / MAX(commit->path_count, FOCUSED_COMMIT);
    bool is_fix = stems_count(scheme->fix_words, commit->subject) > 0;
    const char *path = commit->paths;
    for (unsigned i = 0; i < commit->path_count; i++, path = next_field(path)) {
        FileId file = source_tree_find(tree, path);
        if (file == NONE) {
            continue;
        }
        FileHistory *history = &g_array_index(histories, FileHistory, file);
        history->commits++;
        history->churn += share * exp2(-age / CHURN_HALF_LIFE);
        if (is_fix) {
            note_fix(history, commit, share * exp2(-age / FIX_HALF_LIFE));
        }
    }
}

static void note_log(GArray *histories, const SourceTree *tree, const Scheme *scheme, GBytes *log)
{
    size_t length = 0;
    const char *at = g_bytes_get_data(log, &length);
    if (length == 0 || at[length - 1] != '\0') {
        return;
    }
    const char *end = at + length;
    double newest = 0;
    while (at < end) {
        Commit commit = take_commit(&at, end);
        newest = newest > 0 ? newest : (double)commit.time;
        note_commit(histories, tree, scheme, &commit, MAX(newest - (double)commit.time, 0));
    }
}

static void file_history_clear(void *history)
{
    g_free(((FileHistory *)history)->last_fix);
}

GArray *history_read(const SourceTree *tree, const Scheme *scheme, unsigned depth,
                     const char *cache_dir)
{
    GArray *histories = g_array_new(false, true, sizeof(FileHistory));
    g_array_set_clear_func(histories, file_history_clear);
    g_array_set_size(histories, source_tree_count(tree));

    const char *root = source_tree_root(tree);
    g_autofree char *head = depth > 0 ? find_head(root) : NULL;
    if (head) {
        g_autoptr(GBytes) log =
            cache_dir ? cached_log(root, head, depth, cache_dir) : run_log(root, head, depth);
        if (log) {
            note_log(histories, tree, scheme, log);
        }
    }
    return histories;
}
