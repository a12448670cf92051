/* Encoding a table's rows as the records that solvers train on. */
#include "fit/fit.h"

#include <math.h>

enum { TASK_ROWS = 16 * TILE_ROWS };

typedef struct {
    const Fit *fit;
    const Model *model;
    Cases cases;
    const Samples *samples;
    size_t first;
    double weight_scale;
    float *tiles; /* one for each worker */
} Job;

void make_samples(const Model *model, size_t count, Samples *samples, Arena *arena) {
    samples_make(samples, count, model->encoding.feature_count, model->target_count, arena);
    samples->loss = model->loss;
    float *units = model->targets ? ARENA_NEW(arena, float, model->target_count) : NULL;
    /* Over the largest, since the squares of extreme units would not fit in a float. */
    samples->unit = units ? 0 : 1;
    for (size_t target = 0; units && target < model->target_count; target++)
        samples->unit = fmax(samples->unit, model->targets[target].scale);
    for (size_t target = 0; units && samples->unit > 0 && target < model->target_count; target++)
        units[target] = (float)(model->targets[target].scale / samples->unit);
    samples->units = units;
}

static void encode_part(void *context, size_t index, size_t worker) {
    const Job *job = context;
    const Model *model = job->model;
    const size_t features = model->encoding.feature_count;
    float *tile = job->tiles + worker * features * TILE_ROWS;
    size_t end = size_min((index + 1) * TASK_ROWS, job->cases.count);
    for (size_t done = index * TASK_ROWS; done < end; done += TILE_ROWS) {
        Cases cases = cases_tile(job->cases, done);
        Oddities oddities;
        encode_tile(&model->encoding, model->kernels, cases, TILE_ROWS, tile, false, &oddities);
        for (size_t lane = 0; lane < cases.count; lane++) {
            size_t row = case_row(cases, lane);
            float *record = sample_record(job->samples, job->first + done + lane);
            for (size_t feature = 0; feature < features; feature++)
                *record++ = tile[feature * TILE_ROWS + lane];
            for (size_t target = 0; target < model->target_count; target++)
                *record++ = model_goal(model, cases.columns, target, row);
            *record = (float)(fit_row_weight(job->fit, cases.columns, row) * job->weight_scale);
        }
    }
}

bool encode_samples(const Fit *fit, const Model *model, Cases cases, Samples *samples, size_t first,
                    netling_error *error) {
    Arena arena = {0};
    /* Weights average 1, so that rates and penalties mean the same with or without them. */
    double mean_weight = 0;
    for (size_t index = 0; index < fit->rows.count; index++)
        mean_weight += fit_row_weight(fit, cases.columns, fit->rows.items[index]);
    Job job = {
        fit,
        model,
        cases,
        samples,
        first,
        (double)fit->rows.count / mean_weight,
        ARENA_NEW(&arena, float, pool_size(fit->pool) * model->encoding.feature_count * TILE_ROWS)};
    bool ok = arena_ok(&arena, error);
    if (ok)
        pool_run(fit->pool, divide_up(cases.count, TASK_ROWS), encode_part, &job);
    arena_free(&arena);
    return ok;
}
