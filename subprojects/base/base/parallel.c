#include "base/parallel.h"

#include <stdatomic.h>
#include <stdbool.h>

struct Tasks {
    GThreadPool *pool;
    GMutex lock;
    GCond idle;
    GQueue waiting; /* of QueuedTask * */
    unsigned unfinished;
};

typedef struct {
    GFunc run;
    void *item;
    void *context;
} QueuedTask;

static void run_next(void *ticket G_GNUC_UNUSED, void *data)
{
    Tasks *tasks = data;
    g_mutex_lock(&tasks->lock);
    g_autofree QueuedTask *job = g_queue_pop_head(&tasks->waiting);
    g_mutex_unlock(&tasks->lock);

    job->run(job->item, job->context);

    g_mutex_lock(&tasks->lock);
    if (--tasks->unfinished == 0) {
        g_cond_broadcast(&tasks->idle);
    }
    g_mutex_unlock(&tasks->lock);
}

Tasks *tasks_new(unsigned threads)
{
    /* Threads wait for the next loop: to end one, the allocator must go through all that it holds.
     */
    g_thread_pool_set_max_unused_threads(-1);
    Tasks *tasks = g_new0(Tasks, 1);
    g_mutex_init(&tasks->lock);
    g_cond_init(&tasks->idle);
    tasks->pool = g_thread_pool_new(run_next, tasks, (int)MAX(threads, 1), false, NULL);
    return tasks;
}

void tasks_add(Tasks *tasks, GFunc run, void *item, void *context)
{
    g_mutex_lock(&tasks->lock);
    g_queue_push_tail(&tasks->waiting,
                      g_memdup2(&(QueuedTask){run, item, context}, sizeof(QueuedTask)));
    tasks->unfinished++;
    g_mutex_unlock(&tasks->lock);
    g_thread_pool_push(tasks->pool, tasks, NULL);
}

void tasks_wait(Tasks *tasks)
{
    g_mutex_lock(&tasks->lock);
    while (tasks->unfinished > 0) {
        g_cond_wait(&tasks->idle, &tasks->lock);
    }
    g_mutex_unlock(&tasks->lock);
}

/* Waits for the jobs that have started, and drops the others. */
static void tasks_abandon(Tasks *tasks)
{
    g_thread_pool_free(tasks->pool, true, true);
    g_mutex_lock(&tasks->lock);
    g_queue_clear_full(&tasks->waiting, g_free);
    g_mutex_unlock(&tasks->lock);
    g_mutex_clear(&tasks->lock);
    g_cond_clear(&tasks->idle);
    g_free(tasks);
}

void tasks_free(Tasks *tasks)
{
    tasks_wait(tasks);
    tasks_abandon(tasks);
}

typedef struct {
    atomic_uint_fast64_t next;
    uint32_t count;
    ParallelBody *body;
    void *data;
} Loop;

static atomic_uint width;

unsigned parallel_width(void)
{
    if (!width) {
        width = g_get_num_processors();
    }
    return width;
}

void parallel_set_width(unsigned threads)
{
    width = threads;
}

static void run_rounds(void *item, void *context G_GNUC_UNUSED)
{
    Loop *loop = item;
    for (uint64_t index = 0; (index = atomic_fetch_add(&loop->next, 1)) < loop->count;) {
        loop->body(index, loop->data);
    }
}

/* The caller takes rounds too, so the loop ends even if no other thread can be started. */
static void run_on(unsigned threads, uint32_t count, ParallelBody *body, void *data)
{
    Loop loop = {.count = count, .body = body, .data = data};
    threads = MIN(threads, count);
    if (threads <= 1) {
        run_rounds(&loop, NULL);
        return;
    }
    Tasks *others = tasks_new(threads - 1);
    for (unsigned i = 1; i < threads; i++) {
        tasks_add(others, run_rounds, &loop, NULL);
    }
    run_rounds(&loop, NULL);
    tasks_abandon(others);
}

void parallel_for(uint32_t count, ParallelBody *body, void *data)
{
    run_on(parallel_width(), count, body, data);
}

void parallel_for_waiting(uint32_t count, ParallelBody *body, void *data)
{
    run_on(2 * parallel_width() - 1, count, body, data);
}
