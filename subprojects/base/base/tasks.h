/* Jobs on a bounded number of threads, started in the order given. A job may add more. */
#pragma once

#include <glib.h>

typedef struct Tasks Tasks;

Tasks *tasks_new(unsigned threads);
void tasks_add(Tasks *tasks, GFunc run, void *item, void *context);

/* Returns when no job is left. */
void tasks_wait(Tasks *tasks);

/* Waits first. */
void tasks_free(Tasks *tasks);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tasks, tasks_free)
