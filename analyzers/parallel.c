#include "analyzers/parallel.h"

#include <glib.h>
#include <stdatomic.h>

typedef struct {
    atomic_uint_fast64_t next;
    uint32_t count;
    ParallelBody *body;
    void *data;
} Loop;

static void *run_rounds(void *data)
{
    Loop *loop = data;
    for (uint64_t index = 0; (index = atomic_fetch_add(&loop->next, 1)) < loop->count;) {
        loop->body(index, loop->data);
    }
    return NULL;
}

void parallel_for(uint32_t count, unsigned threads, ParallelBody *body, void *data)
{
    Loop loop = {.count = count, .body = body, .data = data};
    threads = MIN(threads ? threads : g_get_num_processors(), count);
    g_autoptr(GPtrArray) started = g_ptr_array_new();
    for (unsigned i = 1; i < threads; i++) {
        GThread *thread = g_thread_try_new("parallel", run_rounds, &loop, NULL);
        if (thread) {
            g_ptr_array_add(started, thread);
        }
    }
    run_rounds(&loop);
    for (unsigned i = 0; i < started->len; i++) {
        g_thread_join(started->pdata[i]);
    }
}
