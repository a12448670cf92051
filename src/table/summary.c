/* Statistics of a table's columns and rows. */
#include "table/summary.h"

#include "base/arithmetic.h"

#include <math.h>
#include <stdlib.h>

enum { LEAK_ROWS = 1000, LEAST_LEAK_ROWS = 20 };

static bool is_ordered(const ColumnSpec *spec) {
    return !has_levels(spec) || spec->level_count == 2;
}

typedef struct {
    Range range;
    size_t present;
    double sum;
} Centre;

static Centre centre_add(Centre centre, double value) {
    if (!isfinite(value))
        return centre;
    return (Centre){range_add(centre.range, value), centre.present + 1, centre.sum + value};
}

/* Two running sums, so that an addition need not wait for the one before. */
static void measure_centre(const Values values, size_t rows, Summary *summary) {
    Centre even = {.range = range_empty()};
    Centre odd = even;
    for (size_t row = 1; row < rows; row += 2) {
        even = centre_add(even, value_at(&values, row - 1));
        odd = centre_add(odd, value_at(&values, row));
    }
    if (rows % 2)
        even = centre_add(even, value_at(&values, rows - 1));
    summary->present = even.present + odd.present;
    summary->range = range_join(even.range, odd.range);
    double mean = (even.sum + odd.sum) / (double)summary->present;
    summary->mean =
        summary->present ? fmin(fmax(mean, summary->range.least), summary->range.most) : NAN;
}

/* Sums over the rows that have both values. Taken about the columns' means, they lose no digits. */
typedef struct {
    double count, x, y, xx, yy, xy;
} Moments;

static double correlation_of(Moments sum) {
    return (sum.xy - sum.x * sum.y / sum.count) / sqrt(sum.xx - sum.x * sum.x / sum.count) /
           sqrt(sum.yy - sum.y * sum.y / sum.count);
}

/* The histogram, the deviation and the correlation with `partner` share one pass through memory. */
static void measure_spread(const TableSummary *all, size_t column, size_t partner) {
    const Values xs = all->table->columns[column].values;
    const Values ys = all->table->columns[partner].values;
    const size_t rows = all->table->rows;
    Summary *summary = &all->columns[column];
    const double x_mean = summary->mean;
    const double y_mean = all->columns[partner].mean;
    const double least = summary->range.least;
    const double scale = HISTOGRAM_BINS / (summary->range.most - least);
    double unpaired_squares = 0;
    Moments sum = {0};
    for (size_t row = 0; row < rows; row++) {
        double value = value_at(&xs, row);
        if (!isfinite(value))
            continue;
        double bin = (value - least) * scale;
        summary->histogram[bin < HISTOGRAM_BINS ? (int)bin : HISTOGRAM_BINS - 1]++;
        double x = value - x_mean;
        double y = value_at(&ys, row) - y_mean;
        if (isnan(y))
            unpaired_squares += x * x;
        else
            sum = (Moments){sum.count + 1,  sum.x + x,      sum.y + y,
                            sum.xx + x * x, sum.yy + y * y, sum.xy + x * y};
    }
    double squares = sum.xx + unpaired_squares;
    summary->sd = summary->present > 1 ? sqrt(squares / (double)(summary->present - 1)) : NAN;
    summary->correlation = correlation_of(sum);
}

static void count_levels(const Values *values, size_t rows, size_t *counts) {
    for (size_t row = 0; row < rows; row++)
        if (!isnan(value_at(values, row)))
            counts[(size_t)value_at(values, row)]++;
}

static void describe_column(void *context, size_t index, size_t worker) {
    (void)worker;
    const TableSummary *all = context;
    const Column *column = &all->table->columns[index];
    Summary *summary = &all->columns[index];
    measure_centre(column->values, all->table->rows, summary);
    if (has_levels(&column->spec))
        count_levels(&column->values, all->table->rows, summary->level_counts);
    summary->worth = column_worth(all->table, index);
}

typedef struct {
    double input, target;
} Pair;

static int compare_pairs(const void *a, const void *b) {
    double left = ((const Pair *)a)->input;
    double right = ((const Pair *)b)->input;
    return (left > right) - (left < right);
}

/* Whether the input alone fixes the target, as a recoded, rescaled or binned copy of it does. */
static bool fixes_target(const TableSummary *all, size_t index) {
    const Table *table = all->table;
    const Column *input = &table->columns[index];
    const Column *target = &table->columns[all->target];
    Pair pairs[LEAK_ROWS];
    size_t count = 0;
    for (size_t row = 0; row < table->rows; row += divide_up(table->rows, LEAK_ROWS)) {
        pairs[count] = (Pair){value_at(&input->values, row), value_at(&target->values, row)};
        count += !isunordered(pairs[count].input, pairs[count].target);
    }
    qsort(pairs, count, sizeof *pairs, compare_pairs);
    size_t ties = 0;
    size_t rises = 0;
    size_t falls = 0;
    for (size_t i = 1; i < count; i++) {
        bool is_tie = pairs[i].input == pairs[i - 1].input;
        if (is_tie && pairs[i].target != pairs[i - 1].target)
            return false;
        ties += is_tie;
        rises += pairs[i].target > pairs[i - 1].target;
        falls += pairs[i].target < pairs[i - 1].target;
    }
    if (count < LEAST_LEAK_ROWS || rises + falls == 0)
        return false;
    if (4 * ties >= 3 * count)
        return true;
    return !has_levels(&input->spec) &&
           (has_levels(&target->spec) ? rises + falls < target->spec.level_count
                                      : !rises || !falls);
}

static void relate_column(void *context, size_t index, size_t worker) {
    (void)worker;
    const TableSummary *all = context;
    const Table *table = all->table;
    Summary *summary = &all->columns[index];
    bool has_partner = all->target != NOT_FOUND && index != all->target;
    measure_spread(all, index, has_partner ? all->target : index);
    if (!has_partner || !is_ordered(&table->columns[index].spec) ||
        !is_ordered(&table->columns[all->target].spec))
        summary->correlation = NAN;
    /* A lone input is meant to explain the target. */
    summary->gives_target_away =
        has_partner && table->column_count > 2 && summary->worth == COLUMN_USEFUL &&
        all->columns[all->target].worth == COLUMN_USEFUL &&
        ((fabs(summary->correlation) > 0.999 && summary->present >= LEAST_LEAK_ROWS) ||
         fixes_target(all, index));
}

typedef struct {
    TableSummary *all;
    Arena *arena;
} SecondPass;

/* The rows are one task beside those for the columns, and the first since it is the longest. */
static void run_second_pass(void *context, size_t index, size_t worker) {
    const SecondPass *pass = context;
    if (index == 0)
        count_duplicates(pass->all, pass->arena);
    else
        relate_column(pass->all, index - 1, worker);
}

bool summarise(TableSummary *summary, const Table *table, size_t target, Pool *pool, Arena *arena,
               netling_error *error) {
    *summary = (TableSummary){.table = table,
                              .target = target,
                              .columns = ARENA_NEW(arena, Summary, table->column_count)};
    for (size_t column = 0; summary->columns && column < table->column_count; column++)
        summary->columns[column].level_counts =
            ARENA_NEW(arena, size_t, table->columns[column].spec.level_count);
    if (!arena_ok(arena, error))
        return false;
    pool_run(pool, table->column_count, describe_column, summary);
    pool_run(pool, table->column_count + 1, run_second_pass, &(SecondPass){summary, arena});
    return arena_ok(arena, error);
}
