/* How a model errs, counted over every judged row: residuals, coverage and calibration. */
#include "base/order.h"
#include "figure/figure.h"

enum { MOST_BANDS = 10, ROWS_PER_BAND = 30 };

/* Rows grouped by what was predicted for them, and how many of them came true. */
typedef struct {
    size_t rows[MOST_BANDS], hits[MOST_BANDS];
    double sums[MOST_BANDS];
} Bands;

static void bands_add(Bands *bands, size_t band, double predicted, bool hit) {
    bands->rows[band]++;
    bands->hits[band] += hit;
    bands->sums[band] += predicted;
}

static json_t *bands_json(const Bands *bands) {
    json_t *list = json_array();
    for (size_t band = 0; band < MOST_BANDS; band++)
        if (bands->rows[band])
            json_push(&list, json_pack("{so sI sI}", "predicted",
                                       json_measure(bands->sums[band] / (double)bands->rows[band]),
                                       "rows", (json_int_t)bands->rows[band], "hits",
                                       (json_int_t)bands->hits[band]));
    return list;
}

/* With two classes, by the chance of the second; with more, by that of the one predicted. */
static json_t *calibration_json(const Evidence *evidence) {
    const Model *model = evidence->model;
    Bands bands = {0};
    for (size_t index = 0; index < evidence->judged.count; index++) {
        const size_t row = evidence->judged.items[index];
        const double *prediction = judged_prediction(evidence, row);
        const double class = model->class_count == 2 ? 1 : *prediction;
        const double chance = chance_of(model, prediction, class);
        bands_add(&bands, (size_t)fmin(fmax(chance * MOST_BANDS, 0), MOST_BANDS - 1), chance,
                  observed(evidence, 0, row) == class);
    }
    return json_pack("{so}", "calibration", bands_json(&bands));
}

static double residual(const Evidence *evidence, size_t target, size_t row) {
    return observed(evidence, target, row) - judged_prediction(evidence, row)[3 * target];
}

/* A few wild residuals must not squeeze the others into one bin. */
static json_t *residuals_json(const Evidence *evidence, size_t target, double *room) {
    const Rows judged = evidence->judged;
    for (size_t index = 0; index < judged.count; index++)
        room[index] = fabs(residual(evidence, target, judged.items[index]));
    sort_doubles(room, judged.count);
    const double reach =
        fmin(room[judged.count - 1], 2 * quantile_of_sorted(room, judged.count, 0.98));
    Bins bins = bins_over((Range){-reach, reach}, 12 + (size_t)sqrt((double)judged.count), false);
    for (size_t index = 0; index < judged.count; index++)
        bins_add(&bins, residual(evidence, target, judged.items[index]));
    return bins_json(&bins);
}

/* In bands of equally many rows. */
static json_t *coverage_json(const Evidence *evidence, size_t target, double *room) {
    const Rows judged = evidence->judged;
    const size_t count = size_clamp(judged.count / ROWS_PER_BAND, 1, MOST_BANDS);
    for (size_t index = 0; index < judged.count; index++)
        room[index] = judged_prediction(evidence, judged.items[index])[3 * target];
    sort_doubles(room, judged.count);
    Bands bands = {0};
    for (size_t index = 0; index < judged.count; index++) {
        const double *predicted = judged_prediction(evidence, judged.items[index]) + 3 * target;
        const double truth = observed(evidence, target, judged.items[index]);
        size_t band = 0;
        while (band + 1 < count && *predicted >= room[(band + 1) * judged.count / count])
            band++;
        if (!isnan(predicted[1]) && !isnan(predicted[2]))
            bands_add(&bands, band, *predicted, predicted[1] <= truth && truth <= predicted[2]);
    }
    return bands_json(&bands);
}

json_t *errors_json(Evidence *evidence) {
    if (evidence->model->class_count)
        return json_pack("[o]", calibration_json(evidence));
    double *room = ARENA_NEW(&evidence->arena, double, evidence->judged.count);
    json_t *targets = room ? json_array() : NULL;
    for (size_t target = 0; targets && target < drawn_targets(evidence->model); target++) {
        json_t *residuals = residuals_json(evidence, target, room);
        json_push(&targets, json_pack("{so so}", "residuals", residuals, "coverage",
                                      coverage_json(evidence, target, room)));
    }
    return targets;
}
