/* Notes and progress on standard error: one live line in a terminal, plain lines elsewhere. */
#pragma once

#include "netling.h"

enum { CURVE_POINTS = 20 };

/* The errors of a whole run in a few points. When it is full, every other point is dropped. */
typedef struct {
    double errors[CURVE_POINTS];
    size_t count, halvings, seen;
} ErrorCurve;

typedef struct {
    bool quiet, live;
    bool drawn; /* the live line is on the screen */
    const char *stage;
    double started, stage_started, due; /* in seconds */
    ErrorCurve curve;
} Progress;

/* Becomes the watcher of `options`, and stops the work when a signal asks for that. */
void progress_start(Progress *progress, netling_options *options, bool quiet);
/* Wipes the live line, so that something else can be printed. */
void progress_clear(Progress *progress);
