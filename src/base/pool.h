/* Threads for the length of one library call, so that none is left over at a fork. */
#pragma once

#include "base/watch.h"

typedef struct Pool Pool;

/* `worker` is below pool_size, and no two running tasks share it. Worker 0 is the caller. */
typedef void Task(void *context, size_t index, size_t worker);

/* The option `threads`, or the CPUs that affinity and cgroup allow. */
size_t threads_wanted(const netling_options *options);

/* Threads start at the first run that has work for them. The caller polls `watch` while it waits.
 * A NULL pool runs everything on the caller, so a failed pool_new is safe to use. */
Pool *pool_new(size_t threads, Watch *watch);
size_t pool_size(const Pool *pool);
/* Runs that begin within this time stay on the caller, so that a brief call starts no thread. */
void pool_hold_back(Pool *pool, double seconds);
/* Runs tasks 0 to count - 1, started in order, and returns when all are done. Not reentrant. */
void pool_run(Pool *pool, size_t count, Task *task, void *context);
void pool_free(Pool *pool);
