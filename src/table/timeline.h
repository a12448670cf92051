/* A table's rows in the order of their times, counted in whole steps. */
#pragma once

#include "base/watch.h"
#include "table/table.h"

/* A time is a number or a date; or a year and a month; or, with no column, the row's place. */
typedef struct {
    const ColumnSpec *specs;
    const Values *values;
    size_t count;
} Times;

typedef struct {
    double step;    /* in the column's units, which for dates are seconds; or in months */
    bool in_months; /* whose lengths differ */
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

/* Sets each time column's value for so many steps after a row. */
void time_after(Times times, Clock clock, size_t row, size_t steps, double *values);
/* The likeliest time columns among the candidates; returns how many there are. */
size_t guess_time_columns(const Table *table, const bool *candidates, size_t columns[2]);
