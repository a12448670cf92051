/* Joining the parts of a date that lie in several columns, splitting it, and finding them. */
#include "table/times.h"

#include "base/arithmetic.h"
#include "base/order.h"

enum { SECONDS_PER_HOUR = 3600, SECONDS_PER_MINUTE = 60, FARTHEST_YEAR = 25000 };

static const struct {
    const char *names; /* the usual ones for its column */
    double least, most;
    double seconds; /* in one of it, or 0 if that varies */
} PARTS[TIME_NOTHING] = {
    [TIME_DATE] = {"", -INFINITY, INFINITY, 1},
    [TIME_YEAR] = {"year,yr,yyyy", -FARTHEST_YEAR, FARTHEST_YEAR, 0},
    [TIME_QUARTER] = {"quarter,qtr", 1, 4, 0},
    [TIME_MONTH] = {"month,mon,mo,mnth", 1, 12, 0},
    [TIME_YEAR_DAY] = {"doy,yday,jday,day_of_year,day of year,dayofyear", 1, 366, SECONDS_PER_DAY},
    [TIME_DAY] = {"day,dy,dd", 1, 31, 0},
    [TIME_CLOCK] = {"", 0, SECONDS_PER_DAY, 1},
    [TIME_HOUR] = {"hour,hr,hh", 0, 24, SECONDS_PER_HOUR},
    [TIME_MINUTE] = {"minute", 0, 60, SECONDS_PER_MINUTE},
};

static bool is_named(const ColumnSpec *spec, TimePart part) {
    return list_has_any_case(PARTS[part].names, text_of(spec->name));
}

/* TIME_WHOLE stands before the first column. */
static TimePart part_after(TimePart before, const ColumnSpec *spec) {
    const bool is_day = before == TIME_DATE || before == TIME_DAY || before == TIME_YEAR_DAY;
    if (has_levels(spec))
        return before == TIME_YEAR && spec->level_count && month_named(text_of(*spec->levels))
                   ? TIME_MONTH
                   : TIME_NOTHING;
    if (spec->type == COLUMN_DATE && spec->has_day)
        return before == TIME_WHOLE ? TIME_DATE : TIME_NOTHING;
    if (spec->type == COLUMN_DATE)
        return is_day ? TIME_CLOCK : TIME_NOTHING;
    switch (before) {
    case TIME_WHOLE:
        return TIME_YEAR;
    case TIME_YEAR:
        return is_named(spec, TIME_QUARTER)    ? TIME_QUARTER
               : is_named(spec, TIME_YEAR_DAY) ? TIME_YEAR_DAY
                                               : TIME_MONTH;
    case TIME_MONTH:
        return TIME_DAY;
    case TIME_HOUR:
        return TIME_MINUTE;
    default:
        return is_day ? TIME_HOUR : TIME_NOTHING;
    }
}

static TimePart part_of(Times times, size_t column) {
    if (times.count == 1)
        return has_levels(times.specs) ? TIME_NOTHING : TIME_WHOLE;
    TimePart part = TIME_WHOLE;
    for (size_t index = 0; index <= column; index++)
        part = part_after(part, &times.specs[index]);
    return part;
}

size_t times_misfit(Times times) {
    for (size_t column = 0; column < times.count; column++) {
        if (part_of(times, column) == TIME_NOTHING)
            return column;
    }
    return NOT_FOUND;
}

bool times_are_dates(Times times) {
    return times.count > 1 || (times.count && times.specs->type == COLUMN_DATE);
}

ColumnSpec times_date_spec(Times times) {
    return (ColumnSpec){.name = "(date)",
                        .type = COLUMN_DATE,
                        .has_day = true,
                        .has_time = part_of(times, times.count - 1) >= TIME_CLOCK};
}

static double part_at(Times times, size_t column, size_t row) {
    const ColumnSpec *spec = &times.specs[column];
    const double value = value_at(&times.values[column], row);
    if (!has_levels(spec) || isnan(value))
        return value;
    return value < 0 ? 0 : month_named(text_of(spec->levels[(size_t)value]));
}

/* The start of a part, within the larger one that starts at `time`. */
static double add_part(double time, TimePart part, double value) {
    if (!(value >= PARTS[part].least && value <= PARTS[part].most))
        return NAN;
    if (part == TIME_DATE)
        return value;
    if (PARTS[part].seconds > 0)
        return time + (value - PARTS[part].least) * PARTS[part].seconds;
    if (value != floor(value))
        return NAN;
    Day day = day_of(time);
    day.year = part == TIME_YEAR ? (int)value : day.year;
    day.month = part == TIME_MONTH     ? (int)value
                : part == TIME_QUARTER ? 3 * (int)value - 2
                                       : day.month;
    day.day = part == TIME_DAY ? (int)value : day.day;
    return day_start(day);
}

/* Returns how many of the parts were sound. */
static size_t join_parts(Times times, size_t row, double *time) {
    size_t column = 0;
    *time = 0;
    for (TimePart part = TIME_WHOLE; column < times.count; column++) {
        part = part_after(part, &times.specs[column]);
        *time = add_part(*time, part, part_at(times, column, row));
        if (isnan(*time))
            break;
    }
    return column;
}

double time_at(Times times, size_t row) {
    if (times.count < 2)
        return times.count ? value_at(times.values, row) : (double)row;
    double time = NAN;
    join_parts(times, row, &time);
    return time;
}

bool time_check(Times times, const Table *table, size_t row, netling_error *error) {
    static const char *const WORDS[TIME_NOTHING] = {[TIME_DATE] = "a date",
                                                    [TIME_YEAR] = "a year",
                                                    [TIME_QUARTER] = "a quarter, from 1 to 4",
                                                    [TIME_MONTH] = "a month, from 1 to 12",
                                                    [TIME_YEAR_DAY] = "a day of the year",
                                                    [TIME_DAY] = "a day of that month",
                                                    [TIME_CLOCK] = "a time of day",
                                                    [TIME_HOUR] = "an hour, from 0 to 24",
                                                    [TIME_MINUTE] = "a minute, from 0 to 60"};
    double time = NAN;
    const size_t column = times.count < 2 ? times.count : join_parts(times, row, &time);
    return column == times.count || isnan(part_at(times, column, row)) ||
           fail_at(error, NETLING_BAD_DATA,
                   (Place){table->source, table_place(table, row, 0).row, times.specs[column].name},
                   "this is not %s; --time-column takes the parts of a date, largest first",
                   WORDS[part_of(times, column)]);
}

static double month_value(const ColumnSpec *spec, int month) {
    for (size_t level = 0; level < spec->level_count; level++) {
        if (month_named(text_of(spec->levels[level])) == month)
            return (double)level;
    }
    return has_levels(spec) ? NAN : (double)month;
}

/* `left` is the seconds that the larger parts leave over. The last part keeps any fraction. */
static double split_part(TimePart part, const ColumnSpec *spec, double time, double left,
                         bool is_last) {
    const Day day = day_of(time);
    switch (part) {
    case TIME_DATE:
        return day_start(day);
    case TIME_YEAR:
        return day.year;
    case TIME_QUARTER:
        return ceil(day.month / 3.0);
    case TIME_MONTH:
        return month_value(spec, day.month);
    case TIME_DAY:
        return day.day;
    default:
        left /= PARTS[part].seconds;
        return PARTS[part].least + (is_last ? left : floor(left));
    }
}

void time_split(Times times, double time, double values[MOST_TIME_PARTS]) {
    values[0] = time;
    double start = 0;
    for (size_t column = 0; times.count > 1 && column < times.count; column++) {
        const TimePart part = part_of(times, column);
        values[column] =
            split_part(part, &times.specs[column], time, time - start, column + 1 == times.count);
        start = add_part(start, part, part == TIME_MONTH ? day_of(time).month : values[column]);
    }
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

typedef struct {
    const Table *table;
    const bool *candidates;
    double *sorted; /* room for a time in each row */
    size_t *columns, count;
    ColumnSpec specs[MOST_TIME_PARTS];
    Values values[MOST_TIME_PARTS];
} Guess;

static void take_column(Guess *guess, size_t column) {
    guess->specs[guess->count] = guess->table->columns[column].spec;
    guess->values[guess->count] = guess->table->columns[column].values;
    guess->columns[guess->count++] = column;
}

/* A number is taken only by its name. Returns the part that was added, or TIME_NOTHING. */
static TimePart take_part(Guess *guess, TimePart before) {
    for (size_t column = 0; column < guess->table->column_count; column++) {
        const ColumnSpec *spec = &guess->table->columns[column].spec;
        const TimePart part = guess->candidates[column] ? part_after(before, spec) : TIME_NOTHING;
        if (part != TIME_NOTHING && (spec->type != COLUMN_NUMBER || is_named(spec, part))) {
            take_column(guess, column);
            return part;
        }
    }
    return TIME_NOTHING;
}

static bool tells_rows_apart(const Guess *guess) {
    size_t count = 0;
    for (size_t row = 0; row < guess->table->rows; row++) {
        guess->sorted[count] = time_at((Times){guess->specs, guess->values, guess->count}, row);
        count += !isnan(guess->sorted[count]);
    }
    sort_doubles(guess->sorted, count);
    size_t place = 1;
    while (place < count && guess->sorted[place] > guess->sorted[place - 1])
        place++;
    return place >= count;
}

/* Adds ever smaller parts, until each row has a time of its own or there are no more. A day always
 * belongs to its month, and a minute to its hour. */
static void refine(Guess *guess, TimePart part) {
    while (part != TIME_NOTHING &&
           (part == TIME_MONTH || part == TIME_HOUR || !tells_rows_apart(guess)))
        part = take_part(guess, part);
}

static bool is_date(const Column *column, size_t rows) {
    (void)rows;
    return column->spec.type == COLUMN_DATE && column->spec.has_day;
}

static bool is_year(const Column *column, size_t rows) {
    (void)rows;
    return column->spec.type == COLUMN_NUMBER && is_named(&column->spec, TIME_YEAR);
}

/* The name alone could be that of a duration, or of a temperature. */
static bool rises_as_time(const Column *column, size_t rows) {
    if (column->spec.type != COLUMN_NUMBER ||
        !list_has_any_case("t,time,timestamp,date,day,week,month,hour", text_of(column->spec.name)))
        return false;
    size_t row = 1;
    while (row < rows && value_at(&column->values, row) > value_at(&column->values, row - 1))
        row++;
    return row >= rows;
}

static bool is_clock(const Column *column, size_t rows) {
    (void)rows;
    return column->spec.type == COLUMN_DATE;
}

size_t guess_time_columns(const Table *table, const bool *candidates, size_t *columns,
                          Arena *arena) {
    /* A time that is taken although rows share it leads to an error that names those rows. */
    static const struct {
        bool (*fits)(const Column *column, size_t rows);
        TimePart part;
        bool may_be_shared;
    } STARTS[] = {{is_date, TIME_DATE, true},          {is_year, TIME_YEAR, false},
                  {rises_as_time, TIME_NOTHING, true}, {rises_evenly, TIME_NOTHING, true},
                  {is_clock, TIME_NOTHING, true},      {is_year, TIME_YEAR, true}};
    Guess guess = {table, candidates, .sorted = ARENA_NEW(arena, double, table->rows + 1)};
    guess.columns = columns;
    for (size_t start = 0; guess.sorted && start < COUNT_OF(STARTS); start++) {
        size_t column = 0;
        while (column < table->column_count &&
               !(candidates[column] && STARTS[start].fits(&table->columns[column], table->rows)))
            column++;
        if (column == table->column_count)
            continue;
        guess.count = 0;
        take_column(&guess, column);
        refine(&guess, STARTS[start].part);
        if (STARTS[start].may_be_shared || tells_rows_apart(&guess))
            return guess.count;
    }
    return 0;
}
