/* A thread pool that hands out a job in well under a microsecond, as one batch of Adam needs. */
#include "base/pool.h"

#include "base/arithmetic.h"

#include <sched.h>
#include <signal.h>
#include <stdalign.h>
#include <stdint.h>
#include <stdlib.h>
#include <time.h>

/* A waiting thread spins, then yields, then sleeps. */
enum { SPINS = 1000, YIELDS = 1000, NAP_NANOSECONDS = 100000 };

typedef struct {
    Pool *pool;
    pthread_t thread;
} Worker;

struct Pool {
    /* The job's task count in the high half, and the next task to hand out in the low half. A
     * thread that claims a task keeps the job alive, so only then may it read `task`. */
    alignas(64) _Atomic uint64_t tickets;
    Task *task;
    void *context;
    atomic_size_t unfinished;

    alignas(64) atomic_size_t sleepers;
    atomic_bool closing;
    pthread_mutex_t lock;
    pthread_cond_t wake;
    Watch *watch;
    double held_until;
    size_t size, started; /* both count the caller */
    Worker workers[];
};

static bool any_left(uint64_t tickets) {
    return (uint32_t)tickets < tickets >> 32;
}

static bool run_one_task(Pool *pool, size_t worker) {
    uint64_t tickets = pool->tickets;
    while (any_left(tickets)) {
        if (atomic_compare_exchange_weak(&pool->tickets, &tickets, tickets + 1)) {
            pool->task(pool->context, (uint32_t)tickets, worker);
            pool->unfinished--;
            return true;
        }
    }
    return false;
}

/* Returns false when it is time to sleep instead. */
static bool wait_briefly(size_t attempt) {
    if (attempt >= SPINS)
        return attempt < SPINS + YIELDS && sched_yield() == 0;
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
    return true;
}

static void sleep_until_needed(Pool *pool) {
    pthread_mutex_lock(&pool->lock);
    pool->sleepers++;
    while (!any_left(pool->tickets) && !pool->closing)
        pthread_cond_wait(&pool->wake, &pool->lock);
    pool->sleepers--;
    pthread_mutex_unlock(&pool->lock);
}

static void wake_sleepers(Pool *pool) {
    if (!pool->sleepers)
        return;
    pthread_mutex_lock(&pool->lock);
    pthread_cond_broadcast(&pool->wake);
    pthread_mutex_unlock(&pool->lock);
}

static void *work(void *argument) {
    Worker *self = argument;
    Pool *pool = self->pool;
    for (size_t idle = 0; !pool->closing;) {
        if (run_one_task(pool, (size_t)(self - pool->workers))) {
            idle = 0;
        } else if (!wait_briefly(idle++)) {
            sleep_until_needed(pool);
            idle = 0;
        }
    }
    return NULL;
}

/* Workers block signals, which belong to the host program. If one cannot start, the others do
 * its share. */
static void start_workers(Pool *pool, size_t wanted) {
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    for (; pool->started < wanted; pool->started++) {
        Worker *worker = &pool->workers[pool->started];
        worker->pool = pool;
        if (pthread_create(&worker->thread, NULL, work, worker) != 0)
            break;
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

Pool *pool_new(size_t threads, Watch *watch) {
    size_t bytes = round_up(sizeof(Pool) + threads * sizeof(Worker), alignof(Pool));
    Pool *pool = threads > 1 ? aligned_alloc(alignof(Pool), bytes) : NULL;
    if (pool)
        *pool = (Pool){.lock = PTHREAD_MUTEX_INITIALIZER,
                       .wake = PTHREAD_COND_INITIALIZER,
                       .watch = watch,
                       .size = threads,
                       .started = 1};
    return pool;
}

size_t pool_size(const Pool *pool) {
    return pool ? pool->size : 1;
}

void pool_hold_back(Pool *pool, double seconds) {
    if (pool)
        pool->held_until = clock_seconds() + seconds;
}

void pool_run(Pool *pool, size_t count, Task *task, void *context) {
    if (!pool || count < 2 || (pool->started == 1 && clock_seconds() < pool->held_until)) {
        for (size_t index = 0; index < count; index++)
            task(context, index, 0);
        return;
    }
    if (pool->started < size_min(count, pool->size))
        start_workers(pool, size_min(count, pool->size));

    pool->task = task;
    pool->context = context;
    atomic_store_explicit(&pool->unfinished, count - 1, memory_order_relaxed);
    /* The caller keeps task 0, so that repeated jobs find their data in the same core's cache. */
    pool->tickets = (uint64_t)count << 32 | 1;
    wake_sleepers(pool);
    task(context, 0, 0);
    while (run_one_task(pool, 0))
        continue;
    for (size_t attempt = 0; pool->unfinished; attempt++) {
        if (!wait_briefly(attempt)) {
            watch_poll(pool->watch);
            nanosleep(&(struct timespec){.tv_nsec = NAP_NANOSECONDS}, NULL);
        }
    }
}

void pool_free(Pool *pool) {
    if (!pool)
        return;
    pool->closing = true;
    wake_sleepers(pool);
    for (size_t worker = 1; worker < pool->started; worker++)
        pthread_join(pool->workers[worker].thread, NULL);
    pthread_cond_destroy(&pool->wake);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}
