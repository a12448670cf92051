/* Rows that repeat another exactly. Held out apart from its copy, a row would flatter the error. */
#include "base/order.h"
#include "fit/fit.h"

#include <math.h>

/* Small networks cannot learn more rows than this by heart, so copies do no harm beyond it. */
enum { MOST_ROWS = 1 << 16, LEAST_ORIGINALS = 30, ORIGINALS_PER_VALUE = 4 };
/* Fewer than this share of copies lowers the reported error by under a tenth. */
static const double MANY_COPIES = 0.15;

/* Sets each row's first copy in that many columns, and returns how many rows are their own. */
static size_t match_rows(const Fit *fit, size_t columns, double *keys, uint32_t *original) {
    /* A double holds 37 bits of a row's hash above the 16 of its place, and sorts by both. */
    for (size_t index = 0; index < fit->rows.count; index++) {
        uint64_t hash = fingerprint_add(0, fit->columns, columns, fit->rows.items[index]);
        keys[index] = (double)((hash >> 27) * MOST_ROWS + index);
    }
    sort_doubles(keys, fit->rows.count);
    size_t originals = 0;
    for (size_t index = 0, first = 0; index < fit->rows.count; index++) {
        const uint64_t key = (uint64_t)keys[index];
        first = key / MOST_ROWS == (uint64_t)keys[first] / MOST_ROWS ? first : index;
        originals += first == index;
        original[fit->rows.items[key % MOST_ROWS]] =
            fit->rows.items[(uint64_t)keys[first] % MOST_ROWS];
    }
    return originals;
}

/* Where every input has few values, separate cases do come out equal, and new ones will too. */
static bool has_fine_input(const Fit *fit, size_t originals, double *values) {
    for (size_t column = 0; column < fit->model->encoding.column_count; column++) {
        if (has_levels(&fit->model->schema.columns[column]))
            continue;
        const size_t count =
            sort_sample(&fit->columns[column], fit->rows, fit->rows.count, MOST_ROWS, values);
        size_t distinct = 1;
        for (size_t index = 1; index < count; index++)
            distinct += values[index] != values[index - 1];
        if (distinct >= LEAST_ORIGINALS && ORIGINALS_PER_VALUE * distinct >= originals)
            return true;
    }
    return false;
}

const uint32_t *find_copies(Fit *fit) {
    const size_t rows = fit->rows.count;
    if (rows > MOST_ROWS)
        return NULL;
    double *scratch = ARENA_NEW(&fit->arena, double, rows);
    uint32_t *original = ARENA_NEW(&fit->arena, uint32_t, fit->table->rows);
    if (fit->arena.failed)
        return NULL;
    const size_t copies = rows - match_rows(fit, fit->model->schema.count, scratch, original);
    if ((double)copies <= MANY_COPIES * (double)rows)
        return NULL;
    /* All outcomes of the same inputs go together. Else a member would see only those that differ.
     */
    const size_t originals = match_rows(fit, fit->model->encoding.column_count, scratch, original);
    if (originals < fit->fold_count || !has_fine_input(fit, originals, scratch))
        return NULL;
    watch_note(fit->watch, "%zu rows repeat another exactly, so each is held out with its copies.",
               copies);
    return original;
}
