/* A table's rows in the order of their times, counted in whole steps. */
#pragma once

#include "base/watch.h"
#include "table/times.h"

typedef enum {
    PACE_EVEN,     /* the column's own units, which for dates are seconds */
    PACE_MONTHS,   /* whose lengths differ */
    PACE_WEEKDAYS, /* Monday to Friday */
} Pace;

typedef struct {
    double step;
    Pace pace; /* what the step counts */
} Clock;

typedef struct {
    uint32_t *rows; /* those that have a time */
    int64_t *steps; /* of each of those: rising, from 0 */
    size_t count;
    size_t gaps, skipped_steps, uneven; /* an uneven step counts as the nearest whole number */
    size_t first_gap, first_uneven;     /* the rows that follow them */
} Timeline;

/* A clock without a step is set from the times. Two rows of one time are an error. */
bool timeline_make(Timeline *timeline, const Table *table, Times times, Clock *clock, Arena *arena,
                   netling_error *error);
/* Tells of gaps, uneven steps and rows without a time. */
void timeline_note(const Timeline *timeline, const Table *table, Watch *watch);

/* The place in the timeline of the latest row, at least `back` steps before the one at `place`,
 * in which the column has a value. NOT_FOUND if none lies within `patience` more steps. */
size_t timeline_known(const Timeline *timeline, const Values *values, size_t place, size_t back,
                      size_t patience);

/* The time so many steps after a row's. */
double time_after(Times times, Clock clock, size_t row, size_t steps);
