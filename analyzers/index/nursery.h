/* A process whose only work is to fork workers.
 *
 * A fork made while other threads run inherits their locks, held for ever. So the nursery is forked
 * once, while things are quiet, and from then on any thread may ask it for a worker. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

typedef struct Nursery Nursery;

typedef struct {
    pid_t pid;
    int socket;
} Worker;

/* Each worker runs `serve` on its end of the socket, and exits when that returns. */
Nursery *nursery_new(void (*serve)(int socket), GError **error);

/* Workers that still run die with it. */
void nursery_free(Nursery *nursery);

bool nursery_start(Nursery *nursery, Worker *out, GError **error);

/* Ends the worker if it still runs. Returns its status, as waitpid() gives it. */
int nursery_stop(Nursery *nursery, Worker worker);
