#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define POLL_MILLISECONDS 50

enum {
    IN,
    OUT,
    ERR,
    STREAMS,
};

typedef struct {
    const Process *process;
    GPid pid;
    struct pollfd streams[STREAMS];
    size_t written;
    gint64 deadline;
} Child;

static void prepare_child(void *data)
{
    const Process *process = data;
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGPIPE, SIG_DFL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    if (process->memory_limit) {
        setrlimit(RLIMIT_AS, &(struct rlimit){process->memory_limit, process->memory_limit});
    }
    if (process->setup) {
        process->setup(process->setup_data);
    }
}

static void stream_close(struct pollfd *stream)
{
    if (stream->fd >= 0) {
        close(stream->fd);
        stream->fd = -1;
    }
}

static void feed(Child *child)
{
    struct pollfd *stream = &child->streams[IN];
    size_t left = child->process->input_length - child->written;
    ssize_t count = left ? write(stream->fd, child->process->input + child->written, left) : 0;
    child->written += MAX(count, 0);
    if (child->written == child->process->input_length ||
        (count < 0 && errno != EAGAIN && errno != EINTR)) {
        stream_close(stream);
    }
}

static void drain(struct pollfd *stream, GString *into)
{
    char chunk[1 << 16];
    ssize_t count = TEMP_FAILURE_RETRY(read(stream->fd, chunk, sizeof chunk));
    if (count > 0) {
        g_string_append_len(into, chunk, count);
    } else {
        stream_close(stream);
    }
}

/* Leaves the child a zombie, so that its process group cannot be reused before we kill it. */
static bool has_ended(const Child *child)
{
    siginfo_t info = {0};
    return waitid(P_PID, child->pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

static ProcessEnd limit_reached(const Child *child, const ProcessResult *result)
{
    const Process *process = child->process;
    if (process->output_limit && MAX(result->out->len, result->err->len) > process->output_limit) {
        return PROCESS_OVERFLOWED;
    }
    if (process->cancel && g_atomic_int_get(process->cancel)) {
        return PROCESS_CANCELLED;
    }
    bool late = process->timeout > 0 && g_get_monotonic_time() > child->deadline;
    return late ? PROCESS_TIMED_OUT : PROCESS_EXITED;
}

static void converse(Child *child, ProcessResult *result)
{
    struct pollfd *streams = child->streams;
    while ((result->end = limit_reached(child, result)) == PROCESS_EXITED) {
        bool ended = has_ended(child);
        bool silent = streams[OUT].fd < 0 && streams[ERR].fd < 0;
        int ready = poll(streams, STREAMS, ended ? 0 : silent ? 1 : POLL_MILLISECONDS);
        if (ready == 0 && ended) {
            return;
        }
        if (ready > 0 && streams[IN].revents) {
            feed(child);
        }
        for (int i = OUT; ready > 0 && i <= ERR; i++) {
            if (streams[i].revents) {
                drain(&streams[i], i == OUT ? result->out : result->err);
            }
        }
    }
}

static void reap(Child *child, ProcessResult *result)
{
    kill(-child->pid, SIGKILL);
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(child->pid, &status, 0));
    result->status = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
    if (result->end == PROCESS_EXITED && WIFSIGNALED(status)) {
        result->end = PROCESS_SIGNALLED;
    }
    for (int i = 0; i < STREAMS; i++) {
        stream_close(&child->streams[i]);
    }
}

ProcessResult *process_run(const Process *process, GError **error)
{
    /* A program that stops reading must give us EPIPE, not end us. */
    signal(SIGPIPE, SIG_IGN);
    Child child = {
        .process = process,
        .streams = {{.events = POLLOUT}, {.events = POLLIN}, {.events = POLLIN}},
        .deadline = g_get_monotonic_time() + (gint64)(process->timeout * G_USEC_PER_SEC),
    };
    GSpawnFlags flags = G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CLOEXEC_PIPES;
    if (!g_spawn_async_with_pipes(process->directory, (char **)process->argv,
                                  (char **)process->environment, flags, prepare_child,
                                  (void *)process, &child.pid, &child.streams[IN].fd,
                                  &child.streams[OUT].fd, &child.streams[ERR].fd, error)) {
        return NULL;
    }
    fcntl(child.streams[IN].fd, F_SETFL, O_NONBLOCK);

    ProcessResult *result = g_new0(ProcessResult, 1);
    result->out = g_string_new(NULL);
    result->err = g_string_new(NULL);
    converse(&child, result);
    reap(&child, result);
    return result;
}

bool process_succeeded(const ProcessResult *result)
{
    return result->end == PROCESS_EXITED && result->status == 0;
}

char *process_describe(const ProcessResult *result)
{
    switch (result->end) {
    case PROCESS_EXITED:
        return g_strdup_printf("exited with status %d", result->status);
    case PROCESS_SIGNALLED:
        return g_strdup_printf("was killed by signal %d (%s)", result->status,
                               g_strsignal(result->status));
    case PROCESS_TIMED_OUT:
        return g_strdup("ran out of time");
    case PROCESS_OVERFLOWED:
        return g_strdup("printed more than the limit");
    case PROCESS_CANCELLED:
        break;
    }
    return g_strdup("was interrupted");
}

void process_result_free(ProcessResult *result)
{
    if (result) {
        g_string_free(result->out, true);
        g_string_free(result->err, true);
        g_free(result);
    }
}
