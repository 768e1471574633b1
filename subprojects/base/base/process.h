/* Runs another program to its end, within limits. Safe on any thread. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    const char *const *argv;        /* argv[0] is looked up in our own PATH */
    const char *const *environment; /* NULL: inherit */
    const char *directory;          /* NULL: inherit */
    const char *input;              /* for stdin, which is otherwise empty */
    size_t input_length;
    double timeout;      /* seconds; 0: none */
    size_t output_limit; /* bytes on each of stdout and stderr; 0: none */
    size_t memory_limit; /* bytes of address space; 0: none */
    const int *cancel;   /* polled atomically; non-zero ends the program */
    /* Runs in the child before exec, so it must be async-signal-safe. */
    void (*setup)(void *data);
    void *setup_data;
} Process;

typedef enum {
    PROCESS_EXITED,
    PROCESS_SIGNALLED,
    PROCESS_TIMED_OUT,
    PROCESS_OVERFLOWED, /* past `output_limit` */
    PROCESS_CANCELLED,
} ProcessEnd;

typedef struct {
    ProcessEnd end;
    int status; /* the exit status, or the signal */
    GString *out;
    GString *err;
} ProcessResult;

/* NULL only when the program could not be started. The program gets a process group of its own,
 * and nothing in that group outlives the call. */
ProcessResult *process_run(const Process *process, GError **error);

bool process_succeeded(const ProcessResult *result);

/* How it ended, as a phrase: "exited with status 1", "ran out of time". */
char *process_describe(const ProcessResult *result);

void process_result_free(ProcessResult *result);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProcessResult, process_result_free)
