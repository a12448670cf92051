/* A table's rows in the order of their times, counted in whole steps. */
#include "table/timeline.h"

#include "base/arithmetic.h"
#include "base/order.h"

#include <stdlib.h>

static const double MONTH_SECONDS = 365.2425 * SECONDS_PER_DAY / 12;
static const double LONGEST_GAP = 1e9;
static const double FIRST_MONDAY = 4; /* in days from 1970-01-01 */

typedef struct {
    double time;
    uint32_t row;
} Stamp;

static double time_of_day(double seconds) {
    return seconds - SECONDS_PER_DAY * floor(seconds / SECONDS_PER_DAY);
}

static double days_since_monday(double seconds) {
    const double days = floor(seconds / SECONDS_PER_DAY) - FIRST_MONDAY;
    return days - 7 * floor(days / 7);
}

/* A time in what the clock's step counts. A weekend counts as the Monday after it. */
static double paced(Pace pace, double time) {
    if (pace == PACE_EVEN)
        return time;
    if (pace == PACE_MONTHS)
        return 12.0 * day_of(time).year + day_of(time).month - 1;
    return 5 * floor((time / SECONDS_PER_DAY - FIRST_MONDAY) / 7) +
           fmin(days_since_monday(time), 5);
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

static const char *line_word(const Table *table) {
    return table->source ? "line" : "row";
}

/* Times such as 1958.042, 1958.125 were rounded, and no one step between them is the true one. */
static double mean_step(const double *steps, size_t count, double median) {
    double sum = 0;
    size_t even = 0;
    for (size_t index = 0; index < count; index++) {
        const bool is_even = fabs(steps[index] - median) < STEP_SLACK * median;
        sum += is_even ? steps[index] : 0;
        even += is_even;
    }
    return even && median != floor(median) ? sum / (double)even : median;
}

static bool skips_weekends(const Stamp *stamps, size_t count) {
    enum { LEAST_DAYS = 15 };
    size_t index = 0;
    while (index < count && days_since_monday(stamps[index].time) < 5)
        index++;
    return index == count && count >= LEAST_DAYS;
}

/* `steps` are sorted. */
static Clock calendar_clock(double step, const Stamp *stamps, const double *steps, size_t count) {
    const double months = round(step / MONTH_SECONDS);
    const int first = day_of(stamps[0].time).day;
    const int last = day_of(stamps[count - 1].time).day;
    /* Months differ in length; and a record may be dated by their starts, middles or ends. */
    if (months >= 1 && fabs(step / MONTH_SECONDS - months) < STEP_SLACK &&
        (first == last || (steps[0] != steps[count - 2] && abs(first - last) <= 3)))
        return (Clock){months, PACE_MONTHS};
    return step == SECONDS_PER_DAY && skips_weekends(stamps, count) ? (Clock){1, PACE_WEEKDAYS}
                                                                    : (Clock){step, PACE_EVEN};
}

/* The commonest step is taken to be the median, since gaps only lengthen some. */
static bool set_clock(Clock *clock, Times times, const Stamp *stamps, size_t count, Arena *arena,
                      netling_error *error) {
    *clock = (Clock){1, PACE_EVEN};
    double *steps = ARENA_NEW(arena, double, count + 1);
    if (!steps || count < 2)
        return arena_ok(arena, error);
    for (size_t index = 1; index < count; index++)
        steps[index - 1] = stamps[index].time - stamps[index - 1].time;
    sort_doubles(steps, count - 1);
    const double median = steps[(count - 2) / 2];
    *clock = times_are_dates(times) ? calendar_clock(median, stamps, steps, count)
                                    : (Clock){mean_step(steps, count - 1, median), PACE_EVEN};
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
                "this time is also that of %s %zu. A series has one row for each time: give each "
                "series a table of its own, name a finer --time-column, such as year,month,day, "
                "or, if the clocks went back, give times in UTC",
                line_word(table), line_of(table, stamp[-1].row));
        const double apart =
            (paced(clock.pace, stamp->time) - paced(clock.pace, stamp[-1].time)) / clock.step;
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
        stamps[timeline->count] = (Stamp){time_at(times, row), row};
        if (isfinite(stamps[timeline->count].time))
            timeline->count++;
        else
            ok = time_check(times, table, row, error);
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
                   "The series has %zu %s, of %zu %s in all, the first before %s %zu. The last "
                   "known values stand in across short ones.",
                   timeline->gaps, timeline->gaps == 1 ? "gap" : "gaps", timeline->skipped_steps,
                   timeline->skipped_steps == 1 ? "step" : "steps", line_word(table),
                   line_of(table, timeline->first_gap));
    if (timeline->uneven)
        watch_note(watch,
                   "%zu of the steps in time %s uneven, the first before %s %zu. Each counts as "
                   "the nearest whole number of steps, and as at least one.",
                   timeline->uneven, timeline->uneven == 1 ? "is" : "are", line_word(table),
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

/* On the same day of the month, as far as that month has the day. */
static double day_in_month(double like, double months) {
    const double year = fmin(floor(months / 12), 1e6);
    const bool ends_month = day_of(like + SECONDS_PER_DAY).day == 1;
    Day day = {(int)year, (int)(months - 12 * floor(months / 12)) + 1,
               ends_month ? 31 : day_of(like).day};
    while (day.day > 1 && isnan(day_start(day)))
        day.day--;
    return day_start(day);
}

/* To a millionth of a step, so that 19.9 and two of 0.1 make 20.1. */
static double tidied(double time, double step) {
    const double scale = pow(10, fmin(fmax(6 - floor(log10(step)), 0), 22));
    return fabs(time * scale) < 0x1p53 && step * scale > 1e5 ? round(time * scale) / scale : time;
}

double time_after(Times times, Clock clock, size_t row, size_t steps) {
    const double from = time_at(times, row);
    const double to = paced(clock.pace, from) + clock.step * (double)steps;
    if (clock.pace == PACE_EVEN)
        return tidied(to, clock.step);
    return time_of_day(from) + (clock.pace == PACE_MONTHS
                                    ? day_in_month(from, to)
                                    : SECONDS_PER_DAY * (FIRST_MONDAY + to + 2 * floor(to / 5)));
}
