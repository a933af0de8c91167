#include "runtime/pool.h"

#include "base/error.h"
#include "base/thread.h"

static struct {
    pthread_mutex_t lock;
    pthread_cond_t posted, finished;
    void (*work)(void *context, uint32_t worker);
    void *context;
    uint32_t threads;
    uint32_t unclaimed, unfinished; /* Workers of the current call. */
} pool = { .lock = PTHREAD_MUTEX_INITIALIZER,
           .posted = PTHREAD_COND_INITIALIZER,
           .finished = PTHREAD_COND_INITIALIZER };

static void *serve(void *unused)
{
    pthread_mutex_lock(&pool.lock);
    for (;;) {
        while (pool.unclaimed == 0)
            pthread_cond_wait(&pool.posted, &pool.lock);
        uint32_t worker = pool.unclaimed--;
        pthread_mutex_unlock(&pool.lock);
        pool.work(pool.context, worker);
        pthread_mutex_lock(&pool.lock);
        if (--pool.unfinished == 0)
            pthread_cond_signal(&pool.finished);
    }
    return unused;
}

static void start_thread(void)
{
    pthread_t thread;
    if (!thread_start(&thread, serve, NULL))
        fatal("cannot start a thread: the system is short of memory or processes; try a lower --threads");
    pthread_detach(thread);
}

void pool_run(uint32_t count, void (*work)(void *context, uint32_t worker), void *context)
{
    if (count <= 1) {
        work(context, 0);
        return;
    }
    pthread_mutex_lock(&pool.lock);
    pool.work = work;
    pool.context = context;
    pool.unclaimed = pool.unfinished = count - 1;
    pthread_cond_broadcast(&pool.posted);
    pthread_mutex_unlock(&pool.lock);
    for (; pool.threads < count - 1; pool.threads++)
        start_thread();

    work(context, 0);

    pthread_mutex_lock(&pool.lock);
    while (pool.unfinished)
        pthread_cond_wait(&pool.finished, &pool.lock);
    pthread_mutex_unlock(&pool.lock);
}
