/* A table's summary, with a histogram of each column and the correlations between them. */
#include "figure/figure.h"

#include <stdlib.h>

enum { MOST_CORRELATED = 24, MOST_CORRELATED_ROWS = 100000 };

static json_t *histogram_json(const Column *column, size_t rows) {
    Range range = range_empty();
    bool whole = true;
    for (size_t row = 0; row < rows; row++) {
        const double value = value_at(&column->values, row);
        range = range_add(range, value);
        whole &= !(value > floor(value));
    }
    Bins bins = bins_over(range, 8 + (size_t)sqrt((double)rows), whole);
    for (size_t row = 0; row < rows; row++)
        bins_add(&bins, value_at(&column->values, row));
    return bins_json(&bins);
}

/* Pearson's, over the rows that hold both, by Welford's running sums. */
static double correlation(const double *x, const double *y, size_t rows) {
    double count = 0, mean_x = 0, mean_y = 0, xx = 0, yy = 0, xy = 0;
    for (size_t row = 0; row < rows; row++) {
        if (isnan(x[row]) || isnan(y[row]))
            continue;
        const double dx = x[row] - mean_x, dy = y[row] - mean_y, share = 1 / ++count;
        mean_x += dx * share;
        mean_y += dy * share;
        xx += dx * (x[row] - mean_x);
        yy += dy * (y[row] - mean_y);
        xy += dx * (y[row] - mean_y);
    }
    return xy / sqrt(xx) / sqrt(yy);
}

/* How much a column deserves a place among the correlations; NaN for none. */
static double interest(const json_t *column) {
    const double sd = json_measure_or(json_object_get(column, "sd"), 0);
    return sd > 0 ? fabs(json_measure_or(json_object_get(column, "correlation"), 1)) : NAN;
}

/* The numbers that vary; if they are many, those that go most with the target. */
static size_t choose_correlated(const json_t *columns, size_t chosen[MOST_CORRELATED + 1]) {
    size_t count = 0;
    for (size_t column = 0; column < json_array_size(columns); column++) {
        if (!isnan(interest(json_array_get(columns, column))))
            chosen[count++] = column;
        if (count <= MOST_CORRELATED)
            continue;
        size_t least = 0;
        for (size_t index = 1; index < count; index++)
            if (interest(json_array_get(columns, chosen[index])) <
                interest(json_array_get(columns, chosen[least])))
                least = index;
        memmove(chosen + least, chosen + least + 1, (--count - least) * sizeof *chosen);
    }
    return count;
}

static json_t *correlations_json(const Table *table, const json_t *columns, Arena *arena) {
    size_t chosen[MOST_CORRELATED + 1];
    const size_t count = choose_correlated(columns, chosen);
    const size_t rows = size_min(table->rows, MOST_CORRELATED_ROWS);
    double *values = ARENA_NEW(arena, double, count *rows);
    if (arena->failed)
        return NULL;
    Random random = {0};
    for (size_t row = 0; row < rows; row++) {
        const Span part = span_part(table->rows, rows, row, 1);
        const size_t drawn = part.first + random_below(&random, (uint32_t)part.count);
        for (size_t index = 0; index < count; index++)
            values[index * rows + row] = value_at(&table->columns[chosen[index]].values, drawn);
    }
    double found[MOST_CORRELATED][MOST_CORRELATED];
    for (size_t a = 0; a < count; a++)
        for (size_t b = 0; b <= a; b++)
            found[a][b] = found[b][a] = correlation(values + a * rows, values + b * rows, rows);
    json_t *names = json_array(), *matrix = json_array();
    for (size_t index = 0; index < count; index++) {
        json_push(&names, json_string(table->columns[chosen[index]].spec.name));
        json_push(&matrix, json_series(found[index], count));
    }
    return json_pack("{so so sI}", "columns", names, "matrix", matrix, "rows", (json_int_t)rows);
}

json_t *columns_json(const Table *table, const netling_options *options, netling_error *error) {
    char *text = netling_table_inspect(table, options, error);
    if (!text)
        return NULL;
    json_t *json = json_loads(text, 0, NULL);
    free(text);
    const json_t *columns = json_object_get(json, "columns");
    bool ok = json != NULL;
    for (size_t index = 0; ok && index < table->column_count; index++) {
        json_t *column = json_array_get(columns, index);
        ok = !json_object_get(column, "histogram") ||
             json_object_set_new(column, "histogram",
                                 histogram_json(&table->columns[index], table->rows)) == 0;
    }
    Arena arena = {0};
    json_merge(&json, json_pack("{so}", "correlations",
                                ok ? correlations_json(table, columns, &arena) : NULL));
    arena_free(&arena);
    if (!json)
        fail_memory(error);
    return json;
}
