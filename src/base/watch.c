/* The link between long work and the caller's progress callback. */
#include "base/watch.h"

#include "base/options.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>

static const double SECONDS_BETWEEN_CALLS = 0.05;

double clock_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

double thread_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void watch_start(Watch *watch, const netling_options *options, const char *stage) {
    *watch = (Watch){.caller = pthread_self()};
    if (options) {
        watch->watcher = options->watcher;
        watch->context = options->watcher_context;
    }
    watch_stage(watch, stage);
}

void watch_stage(Watch *watch, const char *stage) {
    watch->progress = (netling_progress){
        .stage = stage, .fraction = NAN, .train_error = NAN, .control_error = NAN};
    watch->due = 0;
}

static bool is_heard(const Watch *watch) {
    return watch && watch->watcher && pthread_equal(watch->caller, pthread_self());
}

static void tell(Watch *watch, const netling_progress *progress) {
    if (!watch->watcher(progress, watch->context))
        watch->cancelled = true;
}

bool watch_poll(Watch *watch) {
    if (is_heard(watch) && (watch->progress.requested || clock_seconds() >= watch->due)) {
        tell(watch, &watch->progress);
        watch->progress.requested = false;
        watch->due = clock_seconds() + SECONDS_BETWEEN_CALLS;
    }
    return !watch || !watch->cancelled;
}

bool watch_poll_now(Watch *watch) {
    if (is_heard(watch))
        watch->due = 0;
    return watch_poll(watch);
}

bool watch_fraction(Watch *watch, double fraction) {
    if (is_heard(watch))
        watch->progress.fraction = fraction;
    return watch_poll(watch);
}

bool watch_update(Watch *watch, netling_progress progress) {
    if (watch && watch->history)
        buffer_add(watch->history, (double[]){progress.train_error, progress.control_error},
                   2 * sizeof(double));
    if (is_heard(watch)) {
        progress.stage = watch->progress.stage;
        watch->progress = progress;
    }
    return watch_poll(watch);
}

void watch_note(Watch *watch, const char *format, ...) {
    if (!is_heard(watch) || watch->muted)
        return;
    char note[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note, sizeof note, format, arguments);
    va_end(arguments);
    tell(watch, &(netling_progress){.note = note});
}
