/* A table's rows in the order of their times, counted in whole steps. */
#include "table/timeline.h"

#include "base/arithmetic.h"
#include "base/order.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static const double MONTH_SECONDS = 365.2425 * SECONDS_PER_DAY / 12;
static const double STEP_SLACK = 0.1, LONGEST_GAP = 1e9;

typedef struct {
    double time;
    uint32_t row;
} Stamp;

static struct tm calendar_of(double seconds) {
    struct tm parts = {0};
    gmtime_r(&(time_t){(time_t)floor(fmin(fmax(seconds, -1e12), 1e12))}, &parts);
    return parts;
}

static double months_of(double seconds) {
    const struct tm parts = calendar_of(seconds);
    return 12 * (parts.tm_year + 1900.0) + parts.tm_mon;
}

static double time_of(Times times, size_t row) {
    if (times.count == 2)
        return 12 * value_at(&times.values[0], row) + value_at(&times.values[1], row) - 1;
    return times.count ? value_at(times.values, row) : (double)row;
}

static int compare_stamps(const void *first, const void *second) {
    const Stamp *a = first;
    const Stamp *b = second;
    return a->time != b->time ? (a->time > b->time) - (a->time < b->time)
                              : (a->row > b->row) - (a->row < b->row);
}

static size_t line_of(const Table *table, size_t row) {
    return table_place(table, row, 0).row;
}

/* The commonest step is taken to be the median, since gaps only lengthen some. */
static bool set_clock(Clock *clock, Times times, const Stamp *stamps, size_t count, Arena *arena,
                      netling_error *error) {
    double *steps = ARENA_NEW(arena, double, count + 1);
    if (!arena_ok(arena, error))
        return false;
    for (size_t index = 1; index < count; index++)
        steps[index - 1] = stamps[index].time - stamps[index - 1].time;
    sort_doubles(steps, size_max(count, 1) - 1);
    clock->step = count > 1 ? steps[(count - 2) / 2] : 1;
    if (times.count != 1 || times.specs->type != COLUMN_DATE || count < 2)
        return true;
    const double months = round(clock->step / MONTH_SECONDS);
    const int first = calendar_of(stamps[0].time).tm_mday;
    const int last = calendar_of(stamps[count - 1].time).tm_mday;
    /* Months differ in length; and a record may be dated by their starts, middles or ends. */
    clock->in_months = months >= 1 && fabs(clock->step / MONTH_SECONDS - months) < STEP_SLACK &&
                       (first == last || (steps[0] != steps[count - 2] && abs(first - last) <= 3));
    clock->step = clock->in_months ? months : clock->step;
    return true;
}

static bool count_steps(Timeline *timeline, const Table *table, Times times, Clock clock,
                        const Stamp *stamps, netling_error *error) {
    for (size_t index = 0; index < timeline->count; index++) {
        const Stamp *stamp = &stamps[index];
        timeline->rows[index] = stamp->row;
        if (!index)
            continue;
        if (stamp->time == stamp[-1].time)
            return fail_at(
                error, NETLING_BAD_DATA,
                (Place){table->source, line_of(table, stamp->row), times.specs->name},
                "this time is also that of row %zu. A series has one row for each time: give each "
                "series a table of its own, or name a finer --time-column, such as year,month",
                line_of(table, stamp[-1].row));
        const double apart = (clock.in_months ? months_of(stamp->time) - months_of(stamp[-1].time)
                                              : stamp->time - stamp[-1].time) /
                             clock.step;
        const double steps = fmin(fmax(round(apart), 1), LONGEST_GAP);
        timeline->steps[index] = timeline->steps[index - 1] + (int64_t)steps;
        timeline->skipped_steps += (size_t)steps - 1;
        if (steps > 1 && !timeline->gaps++)
            timeline->first_gap = stamp->row;
        if (fabs(apart - steps) > STEP_SLACK && !timeline->uneven++)
            timeline->first_uneven = stamp->row;
    }
    return true;
}

bool timeline_make(Timeline *timeline, const Table *table, Times times, Clock *clock, Arena *arena,
                   netling_error *error) {
    if (table->rows > INT32_MAX)
        return fail_at(error, NETLING_BAD_DATA, (Place){.file = table->source},
                       "a series has at most %d rows", INT32_MAX);
    Arena scratch = {0};
    Stamp *stamps = ARENA_NEW(&scratch, Stamp, table->rows + 1);
    *timeline = (Timeline){.rows = ARENA_NEW(arena, uint32_t, table->rows + 1),
                           .steps = ARENA_NEW(arena, int64_t, table->rows + 1)};
    bool ok = arena_ok(&scratch, error) && arena_ok(arena, error);
    for (uint32_t row = 0; ok && row < table->rows; row++) {
        stamps[timeline->count] = (Stamp){time_of(times, row), row};
        timeline->count += isfinite(stamps[timeline->count].time) != 0;
    }
    if (ok)
        qsort(stamps, timeline->count, sizeof *stamps, compare_stamps);
    ok = ok &&
         (clock->step > 0 || set_clock(clock, times, stamps, timeline->count, &scratch, error)) &&
         count_steps(timeline, table, times, *clock, stamps, error);
    arena_free(&scratch);
    return ok;
}

void timeline_note(const Timeline *timeline, const Table *table, Watch *watch) {
    const size_t timeless = table->rows - timeline->count;
    if (timeless)
        watch_note(watch, "Left out %zu %s without a time.", timeless,
                   timeless == 1 ? "row" : "rows");
    if (timeline->gaps)
        watch_note(watch,
                   "The series has %zu %s, of %zu %s in all, the first before row %zu. The last "
                   "known values stand in across short ones.",
                   timeline->gaps, timeline->gaps == 1 ? "gap" : "gaps", timeline->skipped_steps,
                   timeline->skipped_steps == 1 ? "step" : "steps",
                   line_of(table, timeline->first_gap));
    if (timeline->uneven)
        watch_note(watch,
                   "%zu of the steps in time %s uneven, the first before row %zu. Each counts as "
                   "the nearest whole number of steps, and as at least one.",
                   timeline->uneven, timeline->uneven == 1 ? "is" : "are",
                   line_of(table, timeline->first_uneven));
}

size_t timeline_known(const Timeline *timeline, const Values *values, size_t place, size_t back,
                      size_t patience) {
    const int64_t latest = timeline->steps[place] - (int64_t)back;
    /* Steps rise by at least one, so nothing earlier can be the latest. */
    size_t end = place - size_min(place, back);
    while (end <= place && timeline->steps[end] <= latest)
        end++;
    while (end-- && timeline->steps[end] >= latest - (int64_t)patience) {
        if (!isnan(value_at(values, timeline->rows[end])))
            return end;
    }
    return NOT_FOUND;
}

static bool ends_month(double seconds) {
    return calendar_of(seconds + SECONDS_PER_DAY).tm_mday == 1;
}

/* On the same day of the month and at the same time, as far as that month has the day. */
static double months_later(double seconds, double months) {
    const double month = months_of(seconds) + months;
    double midnight = NAN;
    for (int day = ends_month(seconds) ? 31 : calendar_of(seconds).tm_mday;
         isnan(midnight) && day > 0; day--) {
        char text[DATE_TEXT_SIZE];
        snprintf(text, sizeof text, "%04.0f-%02.0f-%02d", floor(month / 12),
                 month - 12 * floor(month / 12) + 1, day);
        midnight = moment_date(moment_of(text_of(text)), ORDER_OPEN);
    }
    return midnight + seconds - SECONDS_PER_DAY * floor(seconds / SECONDS_PER_DAY);
}

void time_after(Times times, Clock clock, size_t row, size_t steps, double *values) {
    const double later = clock.step * (double)steps;
    const double time =
        clock.in_months ? months_later(time_of(times, row), later) : time_of(times, row) + later;
    if (times.count)
        values[0] = times.count == 2 ? floor(time / 12) : time;
    if (times.count == 2)
        values[1] = time - 12 * values[0] + 1;
}

static bool rises_evenly(const Column *column, size_t rows) {
    const Values *values = &column->values;
    if (column->spec.type != COLUMN_NUMBER || rows < 3)
        return false;
    const double step = value_at(values, 1) - value_at(values, 0);
    size_t row = 1;
    while (row < rows &&
           fabs(value_at(values, row) - value_at(values, row - 1) - step) < STEP_SLACK * step)
        row++;
    return row == rows;
}

static size_t find_named(const Table *table, const bool *candidates, const char *names) {
    for (size_t column = 0; column < table->column_count; column++) {
        const ColumnSpec *spec = &table->columns[column].spec;
        if (candidates[column] && spec->type == COLUMN_NUMBER &&
            list_has_any_case(names, text_of(spec->name)))
            return column;
    }
    return NOT_FOUND;
}

size_t guess_time_columns(const Table *table, const bool *candidates, size_t columns[2]) {
    for (int pass = 0; pass < 2; pass++) {
        for (*columns = 0; *columns < table->column_count; ++*columns) {
            const Column *column = &table->columns[*columns];
            if (candidates[*columns] &&
                (pass ? rises_evenly(column, table->rows) : column->spec.type == COLUMN_DATE))
                return 1;
        }
    }
    columns[0] = find_named(table, candidates, "year");
    columns[1] = find_named(table, candidates, "month");
    return columns[0] == NOT_FOUND ? 0 : columns[1] == NOT_FOUND ? 1 : 2;
}
