/* A few threads that take slow jobs in turn. Being few, they bound the memory that jobs use. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

enum { WORKER_COUNT = 4 };

typedef struct Job {
    void (*run)(void *context);
    void *context;
    struct Job *next;
} Job;

typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    Job *first, *last;
    bool stopping;
    pthread_t threads[WORKER_COUNT];
    size_t count;
} Workers;

/* Stop them whether or not this succeeds. */
bool workers_start(Workers *workers);
/* False once they are stopping. */
bool workers_add(Workers *workers, Job *job);
/* Waits for every job that was added. */
void workers_stop(Workers *workers);
