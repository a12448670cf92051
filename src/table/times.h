/* The columns that give a row's time. */
#pragma once

#include "table/table.h"

typedef enum {
    TIME_WHOLE, /* a number or a date that stands alone */
    TIME_DATE,
    TIME_YEAR,
    TIME_QUARTER,
    TIME_MONTH,
    TIME_YEAR_DAY,
    TIME_DAY,
    TIME_CLOCK,
    TIME_HOUR,
    TIME_MINUTE,
    TIME_NOTHING, /* it cannot follow the columns before it */
} TimePart;

enum { MOST_TIME_PARTS = 5 };
/* The share of a step by which it may be off, and still count as even. */
#define STEP_SLACK 0.1

/* A time is a number or a date; or the parts of a date, largest first; or, with no column, the
 * row's place. */
typedef struct {
    const ColumnSpec *specs;
    const Values *values;
    size_t count;
} Times;

/* The first column that is no part of a time where it stands, or NOT_FOUND. Needs no values. */
size_t times_misfit(Times times);
/* Whether the times are seconds, as a date's are. Needs no values. */
bool times_are_dates(Times times);
/* The column that several parts make together. Needs no values. */
ColumnSpec times_date_spec(Times times);

/* NaN if a part is missing or impossible. */
double time_at(Times times, size_t row);
/* Fails if the row's parts are all there, and make no date. */
bool time_check(Times times, const Table *table, size_t row, netling_error *error);
/* The reverse of time_at: a value for each column. */
void time_split(Times times, double time, double values[MOST_TIME_PARTS]);

/* The likeliest time columns among the candidates; returns how many there are. */
size_t guess_time_columns(const Table *table, const bool *candidates, size_t *columns,
                          Arena *arena);
