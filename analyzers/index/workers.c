#include "analyzers/index/workers.h"

#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "analyzers/index/nursery.h"
#include "analyzers/index/wire.h"
#include "base/error.h"
#include "base/file.h"

/* Time on the wall is counted in looks at the worker, which stop while the user suspends us. */
#define LOOKS_PER_SECOND 20
#define STALL_SECONDS 5
#define WALL_CLOCK_FACTOR 20

struct Workers {
    Nursery *nursery;
    GAsyncQueue *idle; /* of Worker * */
};

/* One question, as the thread that waits for its answer sees it. Most end before the first look. */
typedef struct {
    Worker worker;
    WorkLimits limits;
    unsigned looks;
    unsigned stalled_looks;
    double first_seconds;
    double last_seconds;
    GError *breach;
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

static bool is_within_limits(void *data)
{
    Watch *watch = data;
    WorkLimits limits = watch->limits;
    double seconds = processor_seconds(watch->worker.pid);
    if (watch->looks++ == 0) {
        watch->first_seconds = seconds;
    }
    bool stalled = seconds > 0 && seconds == watch->last_seconds;
    watch->stalled_looks = stalled ? watch->stalled_looks + 1 : 0;
    watch->last_seconds = seconds;

    if (resident_bytes(watch->worker.pid) > limits.memory) {
        return fail(&watch->breach, "parsing passed the memory limit of %zu MiB",
                    limits.memory / MIB);
    }
    if (watch->stalled_looks > STALL_SECONDS * LOOKS_PER_SECOND) {
        return fail(&watch->breach, "parsing stood still for %d s", STALL_SECONDS);
    }
    if (seconds - watch->first_seconds > limits.seconds ||
        watch->looks > limits.seconds * WALL_CLOCK_FACTOR * LOOKS_PER_SECOND) {
        return fail(&watch->breach, "parsing passed the time limit of %u s", limits.seconds);
    }
    return true;
}

Workers *workers_new(void (*serve)(int socket), GError **error)
{
    Nursery *nursery = nursery_new(serve, error);
    if (!nursery) {
        return NULL;
    }
    Workers *workers = g_new(Workers, 1);
    *workers = (Workers){nursery, g_async_queue_new()};
    return workers;
}

void workers_rest(Workers *workers)
{
    for (Worker *worker = NULL; (worker = g_async_queue_try_pop(workers->idle)); g_free(worker)) {
        nursery_stop(workers->nursery, *worker);
    }
}

void workers_free(Workers *workers)
{
    if (workers) {
        workers_rest(workers);
        nursery_free(workers->nursery);
        g_async_queue_unref(workers->idle);
        g_free(workers);
    }
}

static bool take_worker(Workers *workers, Worker *out, GError **error)
{
    g_autofree Worker *idle = g_async_queue_try_pop(workers->idle);
    if (idle) {
        *out = *idle;
        return true;
    }
    if (!nursery_start(workers->nursery, out, error)) {
        return false;
    }
    struct timeval pause = {.tv_usec = G_USEC_PER_SEC / LOOKS_PER_SECOND};
    setsockopt(out->socket, SOL_SOCKET, SO_RCVTIMEO, &pause, sizeof pause);
    setsockopt(out->socket, SOL_SOCKET, SO_SNDTIMEO, &pause, sizeof pause);
    return true;
}

/* What one file left behind must not count against the next. */
static void release_worker(Workers *workers, const Watch *watch)
{
    if (watch->looks > 0 && resident_bytes(watch->worker.pid) > watch->limits.memory / 4) {
        nursery_stop(workers->nursery, watch->worker);
    } else {
        g_async_queue_push(workers->idle, g_memdup2(&watch->worker, sizeof watch->worker));
    }
}

static void bury_worker(Workers *workers, const Watch *watch, GError **error)
{
    int status = nursery_stop(workers->nursery, watch->worker);
    if (watch->breach) {
        g_propagate_error(error, watch->breach);
    } else if (WIFSIGNALED(status)) {
        fail(error, "the parser crashed (%s)", g_strsignal(WTERMSIG(status)));
    } else {
        fail(error, "the parser crashed (exit status %d)", WEXITSTATUS(status));
    }
}

GBytes *workers_ask(Workers *workers, const char *const *question, WorkLimits limits,
                    GError **error)
{
    Watch watch = {.limits = limits};
    if (!take_worker(workers, &watch.worker, error)) {
        return NULL;
    }
    Wire wire = {watch.worker.socket, is_within_limits, &watch};
    g_autoptr(GBytes) answer = NULL;
    WireOutcome outcome = wire_ask(&wire, question, limits.memory, &answer);
    if (outcome == WIRE_BROKEN) {
        bury_worker(workers, &watch, error);
        return NULL;
    }
    release_worker(workers, &watch);
    if (outcome == WIRE_REFUSED) {
        fail(error, "%.*s", (int)g_bytes_get_size(answer), (char *)g_bytes_get_data(answer, NULL));
        return NULL;
    }
    return g_steal_pointer(&answer);
}
