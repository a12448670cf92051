/* The link between long work on any thread and the caller's progress callback. */
#pragma once

#include "base/buffer.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct {
    netling_watcher *watcher;
    void *context;
    pthread_t caller; /* the only thread that calls the watcher or touches `progress` */
    Buffer *history;  /* unless NULL, it gets the two errors of each update */
    netling_progress progress;
    double due; /* when the watcher is next called */
    bool muted; /* notes are dropped */
    atomic_bool cancelled;
} Watch;

/* Seconds on a clock that never jumps. */
double clock_seconds(void);
/* The CPU time that this thread has used. */
double thread_seconds(void);

void watch_start(Watch *watch, const netling_options *options, const char *stage);
void watch_stage(Watch *watch, const char *stage);

/* Any thread may call these, and `watch` may be NULL. They return false once the work is
 * cancelled. Only the caller's thread is heard. */
bool watch_poll(Watch *watch);
bool watch_poll_now(Watch *watch); /* however recently the watcher was called */
bool watch_fraction(Watch *watch, double fraction);
bool watch_update(Watch *watch, netling_progress progress);
void watch_note(Watch *watch, const char *format, ...) PRINTF_LIKE(2);
