/* Notes on whatever in a table would make its model, or the reported error, mislead. */
#include "base/order.h"
#include "fit/fit.h"

#include <math.h>

/* Small networks cannot learn more rows than this by heart, so copies do no harm beyond it. */
enum { MOST_ROWS_BY_HEART = 50000 };
enum { SAMPLE_ROWS = 2048 };
static const double MANY_COPIES = 0.1, FEW_EFFECTIVE_ROWS = 0.1;

static void note_wild_target(const Fit *fit, size_t column, double *scratch) {
    const Values *values = &fit->columns[column];
    const Summary summary = summarize(values, fit->rows, false);
    const size_t count = sort_sample(values, fit->rows, summary.count, SAMPLE_ROWS, scratch);
    const double *wild = wild_extreme(find_fences(scratch, count), &summary);
    if (wild)
        watch_note(fit->watch,
                   "%s has a value far from the rest, %g, which can swamp the fit: check whether "
                   "it is a mistake%s.",
                   fit->model->schema.columns[column].name, *wild,
                   summary.least > 0 ? ", or try --transform log" : "");
}

static void note_copies(const Fit *fit, double *hashes) {
    for (size_t index = 0; index < fit->rows.count; index++)
        hashes[index] = (double)fingerprint_add(0, fit->columns, fit->model->schema.count,
                                                fit->rows.items[index]);
    sort_doubles(hashes, fit->rows.count);
    size_t copies = 0;
    for (size_t index = 1; index < fit->rows.count; index++)
        copies += hashes[index] == hashes[index - 1];
    if ((double)copies > MANY_COPIES * (double)fit->rows.count)
        watch_note(fit->watch,
                   "%zu rows repeat another exactly. Unless each was observed separately, they "
                   "flatter the error and the intervals: remove them, or give --group.",
                   copies);
}

/* By Kish's effective sample size. */
static void note_uneven_weights(const Fit *fit) {
    const Summary weights = summarize(&fit->row_weights, fit->rows, false);
    const double share = 1 / (1 + pow(weights.deviation / weights.mean, 2));
    if (share < FEW_EFFECTIVE_ROWS)
        watch_note(fit->watch,
                   "The weights are so uneven that the %zu rows count as about %.0f: the model "
                   "and its error rest on those few.",
                   fit->rows.count, share * (double)fit->rows.count);
}

bool note_cautions(const Fit *fit, netling_error *error) {
    const Model *model = fit->model;
    Arena arena = {0};
    double *scratch = ARENA_NEW(&arena, double, size_min(fit->rows.count, MOST_ROWS_BY_HEART));
    if (!arena_ok(&arena, error))
        return false;
    const bool logged = option_is(fit->options, OPTION_TRANSFORM, "log");
    for (size_t column = model->encoding.column_count; column < model->schema.count; column++) {
        if (!model->class_count && !logged)
            note_wild_target(fit, column, scratch);
    }
    if (!fit->groups && fit->rows.count <= MOST_ROWS_BY_HEART)
        note_copies(fit, scratch);
    if (option_given(fit->options, OPTION_WEIGHT))
        note_uneven_weights(fit);
    arena_free(&arena);
    return true;
}
