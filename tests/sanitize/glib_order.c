/* ThreadSanitizer cannot see inside GLib, whose locks are bare futexes. A build for it has the
 * linker send those calls through here, which tells it what each of them orders. */
#include <glib.h>
#include <sys/eventfd.h>

/* NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses) */
void __tsan_acquire(void *address);
void __tsan_release(void *address);
const char *__tsan_default_options(void);

#define WRAP(name) __typeof__(name) __real_##name, __wrap_##name

WRAP(g_mutex_lock);
WRAP(g_mutex_unlock);
WRAP(g_cond_wait_until);
WRAP(g_async_queue_push);
WRAP(g_async_queue_push_sorted);
WRAP(g_async_queue_pop);
WRAP(g_async_queue_try_pop);
WRAP(g_atomic_rc_box_release_full);
WRAP(eventfd_write);
WRAP(eventfd_read);

const char *__tsan_default_options(void)
{
    return "ignore_noninstrumented_modules=1 halt_on_error=1";
}

void __wrap_g_mutex_lock(GMutex *mutex)
{
    __real_g_mutex_lock(mutex);
    __tsan_acquire(mutex);
}

void __wrap_g_mutex_unlock(GMutex *mutex)
{
    __tsan_release(mutex);
    __real_g_mutex_unlock(mutex);
}

gboolean __wrap_g_cond_wait_until(GCond *condition, GMutex *mutex, gint64 end)
{
    __tsan_release(mutex);
    gboolean signalled = __real_g_cond_wait_until(condition, mutex, end);
    __tsan_acquire(mutex);
    return signalled;
}

void __wrap_g_async_queue_push(GAsyncQueue *queue, gpointer item)
{
    __tsan_release(queue);
    __real_g_async_queue_push(queue, item);
}

void __wrap_g_async_queue_push_sorted(GAsyncQueue *queue, gpointer item, GCompareDataFunc compare,
                                      gpointer data)
{
    __tsan_release(queue);
    __real_g_async_queue_push_sorted(queue, item, compare, data);
}

gpointer __wrap_g_async_queue_pop(GAsyncQueue *queue)
{
    gpointer item = __real_g_async_queue_pop(queue);
    __tsan_acquire(queue);
    return item;
}

gpointer __wrap_g_async_queue_try_pop(GAsyncQueue *queue)
{
    gpointer item = __real_g_async_queue_try_pop(queue);
    __tsan_acquire(queue);
    return item;
}

static _Thread_local GDestroyNotify clear_box;

static void acquire_and_clear(gpointer box)
{
    __tsan_acquire(box);
    clear_box(box);
}

void __wrap_g_atomic_rc_box_release_full(gpointer box, GDestroyNotify clear)
{
    __tsan_release(box);
    clear_box = clear;
    __real_g_atomic_rc_box_release_full(box, acquire_and_clear);
}

/* One address for each descriptor that is likely to be in use. */
static char descriptors[4096];

int __wrap_eventfd_write(int fd, eventfd_t count)
{
    __tsan_release(&descriptors[(gsize)fd % sizeof descriptors]);
    return __real_eventfd_write(fd, count);
}

int __wrap_eventfd_read(int fd, eventfd_t *count)
{
    int status = __real_eventfd_read(fd, count);
    __tsan_acquire(&descriptors[(gsize)fd % sizeof descriptors]);
    return status;
}
/* NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses) */
