#include "analyzers/index/parsers.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "analyzers/index/nursery.h"
#include "analyzers/index/packing.h"
#include "analyzers/lang/lower.h"
#include "base/error.h"
#include "base/file.h"

/* Real code parses at several MiB a second, in a few dozen times its size. */
const ParseLimits PARSE_LIMITS = {.memory = 2048 * MIB, .seconds = 10, .seconds_per_mib = 10};

/* Processor time decides, so that a busy machine skips no more files than an idle one. The clock on
 * the wall only catches a worker that has stopped running. */
#define WALL_CLOCK_FACTOR 20
#define WATCH_MICROSECONDS 50000

struct Parsers {
    ParseLimits limits;
    Nursery *nursery;
    GAsyncQueue *idle; /* of Worker * */
};

/* The path and the text follow. */
typedef struct {
    size_t language;
    size_t path_length;
    size_t text_length;
} Question;

/* Packed facts follow, or the message of an error. */
typedef struct {
    size_t succeeded;
    size_t length;
} Answer;

/* One job, as its thread sees it. */
typedef struct {
    Worker worker;
    size_t memory_limit;
    double seconds_limit;
    gint64 started;
    bool watched; /* whether the next two are set: most jobs end before anyone looks */
    double first_seconds;
    size_t first_memory;
} Watch;

static double processor_seconds(pid_t pid)
{
    clockid_t clock = 0;
    struct timespec time = {0};
    if (clock_getcpuclockid(pid, &clock) == 0) {
        clock_gettime(clock, &time);
    }
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* RLIMIT_AS would end the worker without saying why, and does not work under a sanitiser. */
static size_t resident_bytes(pid_t pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/statm", pid);
    g_autofree char *pages = NULL;
    const char *second = g_file_get_contents(path, &pages, NULL, NULL) ? strchr(pages, ' ') : NULL;
    return second ? g_ascii_strtoull(second, NULL, 10) * sysconf(_SC_PAGESIZE) : 0;
}

static bool check_limits(Watch *watch, GError **error)
{
    double seconds = processor_seconds(watch->worker.pid);
    size_t memory = resident_bytes(watch->worker.pid);
    if (!watch->watched) {
        watch->watched = true;
        watch->first_seconds = seconds;
        watch->first_memory = memory;
    }
    if (memory > watch->first_memory + watch->memory_limit) {
        return fail(error, "parsing passed the memory limit of %zu MiB", watch->memory_limit / MIB);
    }
    double waited = (double)(g_get_monotonic_time() - watch->started) / G_USEC_PER_SEC;
    if (MAX(seconds - watch->first_seconds, waited / WALL_CLOCK_FACTOR) > watch->seconds_limit) {
        return fail(error, "parsing passed the time limit of %.0f s", watch->seconds_limit);
    }
    return true;
}

typedef enum {
    SEND,
    RECEIVE,
} Direction;

/* False with no `error` when the other side has gone. `watch` is NULL in the worker. */
static bool transfer(int socket, Direction direction, const void *data, size_t size, Watch *watch,
                     GError **error)
{
    char *at = (char *)data;
    while (size > 0) {
        ssize_t count =
            direction == SEND ? send(socket, at, size, MSG_NOSIGNAL) : recv(socket, at, size, 0);
        if (count > 0) {
            at += count;
            size -= count;
        } else if (count == 0 || (errno != EAGAIN && errno != EINTR) ||
                   (watch && !check_limits(watch, error))) {
            return false;
        }
    }
    return true;
}

static char *receive_text(int socket, size_t length, Watch *watch, GError **error)
{
    g_autofree char *text = g_malloc(length + 1);
    text[length] = '\0';
    return transfer(socket, RECEIVE, text, length, watch, error) ? g_steal_pointer(&text) : NULL;
}

static bool send_answer(int socket, bool succeeded, const void *data, size_t length)
{
    Answer answer = {succeeded, length};
    return transfer(socket, SEND, &answer, sizeof answer, NULL, NULL) &&
           transfer(socket, SEND, data, length, NULL, NULL);
}

static bool answer_question(int socket, const Question *question)
{
    g_autofree char *path = receive_text(socket, question->path_length, NULL, NULL);
    g_autofree char *text = receive_text(socket, question->text_length, NULL, NULL);
    if (!path || !text) {
        return false;
    }
    g_autoptr(GError) error = NULL;
    g_autoptr(Facts) facts =
        lower_source(question->language, path, text, question->text_length, &error);
    if (!facts) {
        return send_answer(socket, false, error->message, strlen(error->message));
    }
    g_autoptr(GBytes) packed = facts_pack(facts);
    return send_answer(socket, true, g_bytes_get_data(packed, NULL), g_bytes_get_size(packed));
}

static void serve(int socket)
{
    Question question;
    while (transfer(socket, RECEIVE, &question, sizeof question, NULL, NULL) &&
           answer_question(socket, &question)) {
    }
}

Parsers *parsers_new(ParseLimits limits, GError **error)
{
    Nursery *nursery = nursery_new(serve, error);
    if (!nursery) {
        return NULL;
    }
    Parsers *parsers = g_new(Parsers, 1);
    *parsers = (Parsers){limits, nursery, g_async_queue_new()};
    return parsers;
}

void parsers_rest(Parsers *parsers)
{
    for (Worker *worker = NULL; (worker = g_async_queue_try_pop(parsers->idle));) {
        nursery_stop(parsers->nursery, *worker);
        g_free(worker);
    }
}

void parsers_free(Parsers *parsers)
{
    if (parsers) {
        parsers_rest(parsers);
        nursery_free(parsers->nursery);
        g_async_queue_unref(parsers->idle);
        g_free(parsers);
    }
}

static bool take_worker(Parsers *parsers, Worker *out, GError **error)
{
    g_autofree Worker *idle = g_async_queue_try_pop(parsers->idle);
    if (idle) {
        *out = *idle;
        return true;
    }
    if (!nursery_start(parsers->nursery, out, error)) {
        return false;
    }
    struct timeval pause = {.tv_usec = WATCH_MICROSECONDS};
    setsockopt(out->socket, SOL_SOCKET, SO_RCVTIMEO, &pause, sizeof pause);
    setsockopt(out->socket, SOL_SOCKET, SO_SNDTIMEO, &pause, sizeof pause);
    return true;
}

/* Returns what follows the answer. */
static char *converse(Watch *watch, const ParseJob *job, Answer *answer, GError **error)
{
    int socket = watch->worker.socket;
    Question question = {job->language, strlen(job->path), job->length};
    bool answered = transfer(socket, SEND, &question, sizeof question, watch, error) &&
                    transfer(socket, SEND, job->path, question.path_length, watch, error) &&
                    transfer(socket, SEND, job->text, job->length, watch, error) &&
                    transfer(socket, RECEIVE, answer, sizeof *answer, watch, error);
    if (!answered || answer->length > watch->memory_limit) {
        return NULL;
    }
    return receive_text(socket, answer->length, watch, error);
}

static void explain_loss(int status, GError *limit, GError **error)
{
    if (limit) {
        g_propagate_error(error, limit);
    } else if (WIFSIGNALED(status)) {
        fail(error, "the parser crashed (%s)", g_strsignal(WTERMSIG(status)));
    } else {
        fail(error, "the parser crashed (exit status %d)", WEXITSTATUS(status));
    }
}

GBytes *parsers_parse(Parsers *parsers, const ParseJob *job, GError **error)
{
    const ParseLimits *limits = &parsers->limits;
    Watch watch = {
        .memory_limit = limits->memory,
        .seconds_limit = limits->seconds + limits->seconds_per_mib * (double)job->length / MIB,
        .started = g_get_monotonic_time(),
    };
    if (!take_worker(parsers, &watch.worker, error)) {
        return NULL;
    }
    Answer answer = {0};
    GError *limit = NULL;
    g_autofree char *body = converse(&watch, job, &answer, &limit);
    if (!body) {
        explain_loss(nursery_stop(parsers->nursery, watch.worker), limit, error);
        return NULL;
    }
    g_async_queue_push(parsers->idle, g_memdup2(&watch.worker, sizeof watch.worker));
    if (!answer.succeeded) {
        fail(error, "%s", body);
        return NULL;
    }
    return g_bytes_new_take(g_steal_pointer(&body), answer.length);
}
