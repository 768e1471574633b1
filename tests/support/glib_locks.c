/* Tells ThreadSanitizer of GLib's locks, which are built on futexes that it cannot see. Each
 * function here takes the place of GLib's own in the program, and calls it. */
#include <dlfcn.h>
#include <glib.h>
#include <sanitizer/tsan_interface.h>

#define REAL(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

void g_mutex_lock(GMutex *mutex)
{
    REAL(g_mutex_lock)(mutex);
    __tsan_acquire(mutex);
}

void g_mutex_unlock(GMutex *mutex)
{
    __tsan_release(mutex);
    REAL(g_mutex_unlock)(mutex);
}

void g_cond_wait(GCond *cond, GMutex *mutex)
{
    __tsan_release(mutex);
    REAL(g_cond_wait)(cond, mutex);
    __tsan_acquire(mutex);
}

gboolean g_cond_wait_until(GCond *cond, GMutex *mutex, gint64 end_time)
{
    __tsan_release(mutex);
    gboolean signalled = REAL(g_cond_wait_until)(cond, mutex, end_time);
    __tsan_acquire(mutex);
    return signalled;
}

static gpointer taken(GAsyncQueue *queue, gpointer item)
{
    __tsan_acquire(queue);
    return item;
}

gpointer g_async_queue_pop(GAsyncQueue *queue)
{
    return taken(queue, REAL(g_async_queue_pop)(queue));
}

gpointer g_async_queue_timeout_pop(GAsyncQueue *queue, guint64 timeout)
{
    return taken(queue, REAL(g_async_queue_timeout_pop)(queue, timeout));
}

void g_async_queue_push(GAsyncQueue *queue, gpointer data)
{
    __tsan_release(queue);
    REAL(g_async_queue_push)(queue, data);
}

void g_async_queue_push_front(GAsyncQueue *queue, gpointer item)
{
    __tsan_release(queue);
    REAL(g_async_queue_push_front)(queue, item);
}

gboolean(g_once_init_enter)(volatile void *location)
{
    gboolean first = REAL(g_once_init_enter)(location);
    __tsan_acquire((void *)location);
    return first;
}

void(g_once_init_leave)(volatile void *location, gsize result)
{
    __tsan_release((void *)location);
    REAL(g_once_init_leave)(location, result);
}

typedef struct {
    GOnce *once;
    GThreadFunc run;
    gpointer argument;
} OnceCall;

static gpointer run_once(gpointer data)
{
    const OnceCall *call = data;
    gpointer result = call->run(call->argument);
    __tsan_release((void *)&call->once->status);
    return result;
}

gpointer g_once_impl(GOnce *once, GThreadFunc func, gpointer arg)
{
    gpointer result = REAL(g_once_impl)(once, run_once, &(OnceCall){once, func, arg});
    __tsan_acquire((void *)&once->status);
    return result;
}

const char *__tsan_default_suppressions(void);

/* What these libraries allocate, they guard with locks of their own. */
const char *__tsan_default_suppressions(void)
{
    return "called_from_lib:libglib-2.0.so\ncalled_from_lib:libcrypto.so\n";
}
