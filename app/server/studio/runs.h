/* Commands that the page has started. Each is a process of its own, so it gives the command line's
 * very results, and neither a reload nor its failure disturbs the rest. */
#pragma once

#include "../http.h"

#include <pthread.h>
#include <sys/types.h>

enum { MOST_RUNS = 32 };

typedef struct {
    unsigned long id; /* 0 for an empty place */
    json_t *order;
    pid_t process; /* 0 once it has ended */
    int status;
    FILE *report, *events; /* its standard output and error */
} Run;

typedef struct {
    pthread_mutex_t lock;
    Run all[MOST_RUNS];
    unsigned long last_id;
} Runs;

/* The routes for starting one, following it, and stopping it as Ctrl-C would. */
void answer_start(Request *request);
void answer_run(Request *request);
void answer_stop(Request *request);

/* The `id` and `order` of each run whose order names a `task`, so that a new page can follow it. */
json_t *runs_of_tasks(Runs *runs);
/* Stops those that are running, waits for them to save their work, and frees all. */
void runs_close(Runs *runs);
