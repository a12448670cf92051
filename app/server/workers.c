/* A few threads that take slow jobs in turn. */
#include "workers.h"

static Job *next_job(Workers *workers) {
    pthread_mutex_lock(&workers->lock);
    while (!workers->first && !workers->stopping)
        pthread_cond_wait(&workers->changed, &workers->lock);
    Job *job = workers->first;
    workers->first = job ? job->next : NULL;
    pthread_mutex_unlock(&workers->lock);
    return job;
}

static void *work(void *workers) {
    for (Job *job; (job = next_job(workers));)
        job->run(job->context);
    return NULL;
}

bool workers_start(Workers *workers) {
    *workers = (Workers){.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    while (workers->count < WORKER_COUNT &&
           pthread_create(&workers->threads[workers->count], NULL, work, workers) == 0)
        workers->count++;
    return workers->count == WORKER_COUNT;
}

bool workers_add(Workers *workers, Job *job) {
    pthread_mutex_lock(&workers->lock);
    bool taken = !workers->stopping;
    if (taken) {
        job->next = NULL;
        *(workers->first ? &workers->last->next : &workers->first) = job;
        workers->last = job;
        pthread_cond_signal(&workers->changed);
    }
    pthread_mutex_unlock(&workers->lock);
    return taken;
}

void workers_stop(Workers *workers) {
    if (!workers->count)
        return;
    pthread_mutex_lock(&workers->lock);
    workers->stopping = true;
    pthread_cond_broadcast(&workers->changed);
    pthread_mutex_unlock(&workers->lock);
    while (workers->count)
        pthread_join(workers->threads[--workers->count], NULL);
}
