/* A network's error on some rows, and its gradient, on all threads. */
#include "solve/objective.h"

#include <string.h>

/* A shard must repay the cost of passing its gradient between cores. */
enum { LEAST_SHARD_ROWS = 128, LEAST_SHARD_PRODUCTS = 100000, TILES_BETWEEN_POLLS = 256 };

void samples_make(Samples *samples, size_t count, size_t inputs, size_t targets, Arena *arena) {
    size_t width = inputs + targets + 1;
    *samples = (Samples){.records = ARENA_NEW(arena, float, count *width + MOST_LANES),
                         .count = count,
                         .width = width,
                         .target = inputs,
                         .unit = 1};
}

Rows rows_all(size_t count, Arena *arena) {
    Rows rows = {ARENA_NEW(arena, uint32_t, count), count};
    for (uint32_t row = 0; rows.items && row < count; row++)
        rows.items[row] = row;
    return rows;
}

void rows_sample(Rows rows, Random *random, Rows sample) {
    if (!sample.count)
        return;
    /* Stretches differ in length by at most one; carrying the remainder saves dividing for each. */
    const size_t length = rows.count / sample.count;
    const size_t remainder = rows.count % sample.count;
    for (size_t index = 0, first = 0, carried = 0; index < sample.count; index++) {
        carried += remainder;
        const size_t longer = carried >= sample.count;
        carried -= longer * sample.count;
        sample.items[index] = rows.items[first + random_below(random, (uint32_t)(length + longer))];
        first += length + longer;
    }
}

static size_t shards_for(const Net *net, size_t rows) {
    size_t products = rows * net_effort(net);
    size_t shards = size_min(rows / LEAST_SHARD_ROWS, products / LEAST_SHARD_PRODUCTS);
    /* A power of two shares out evenly among the usual numbers of cores. */
    size_t even = 1;
    while (!net->recurrent && 2 * even <= size_min(shards, MOST_SHARDS))
        even *= 2;
    return even;
}

size_t objective_shards(const Objective *objective, size_t rows) {
    return size_min(shards_for(objective->net, rows), objective->shard_count);
}

bool objective_make(Objective *objective, size_t batch, Arena *arena, netling_error *error) {
    size_t workers = pool_size(objective->pool);
    objective->workspaces = ARENA_NEW(arena, Workspace, workers);
    for (size_t worker = 0; objective->workspaces && worker < workers; worker++) {
        Workspace *workspace = &objective->workspaces[worker];
        pass_make(&workspace->pass, objective->kernels, objective->net, true, arena);
        workspace->tile = ARENA_NEW(arena, float, objective->samples->width *TILE_ROWS);
        workspace->pass.inputs = workspace->tile;
    }
    objective->shard_count = objective->unsharded ? 1 : shards_for(objective->net, batch);
    for (size_t shard = 0; shard < objective->shard_count; shard++)
        objective->gradients[shard] = ARENA_NEW(arena, float, objective->net->weight_count);
    return arena_ok(arena, error);
}

void objective_forget(const Objective *objective) {
    objective->workspaces[0].remembers = false;
}

static void carry_context(const Objective *objective, Workspace *workspace, size_t row) {
    size_t length = objective->samples->sequence_length;
    if (workspace->remembers && !(length && row % length == 0))
        pass_remember(&workspace->pass, objective->net);
    else
        pass_forget(&workspace->pass, objective->net);
    workspace->remembers = true;
}

const float *objective_tile(const Objective *objective, Workspace *workspace, const float *weights,
                            Rows rows, size_t done, Errors *errors) {
    const Net *net = objective->net;
    const Samples *samples = objective->samples;
    Pass *pass = &workspace->pass;
    if (net->recurrent)
        carry_context(objective, workspace, rows.items[done]);
    else
        pass_resize(pass, size_min(rows.count - done, TILE_ROWS));
    if (samples->records)
        objective->kernels->transpose(samples->records, samples->width, rows.items + done,
                                      pass->rows, samples->width, workspace->tile, pass->stride);
    else
        samples->encode(samples->source, rows.items + done, pass->rows, pass->stride,
                        workspace->tile);
    if (objective->noise && workspace->learning) {
        /* The shuffled rows themselves pick the stretch, so there is no state to keep. */
        uint64_t shift =
            scramble((uint64_t)rows.items[done] << 32 | rows.items[done + pass->rows - 1]);
        objective->kernels->blend(workspace->tile, 1, objective->noise + shift % NOISE_SHIFTS, 1,
                                  net->input_count * pass->stride);
    }
    const float *outputs = pass_forward(pass, net, weights);
    Comparison comparison = {.loss = samples->loss,
                             .outputs = net->output_count,
                             .stride = pass->stride,
                             .values = outputs,
                             .targets = workspace->tile + samples->target * pass->stride,
                             .weights = workspace->tile + (samples->width - 1) * pass->stride,
                             .units = samples->units,
                             .deltas = pass_output_deltas(pass, net)};
    objective->kernels->compare(&comparison, errors);
    return outputs;
}

typedef struct {
    const Objective *objective;
    const float *weights;
    Rows rows;
    size_t shards;
    bool learning;
    float *outputs;
    size_t output_stride;
    Errors *errors; /* of each shard */
} Sweep;

static void sweep_shard(void *context, size_t shard, size_t worker) {
    const Sweep *sweep = context;
    const Objective *objective = sweep->objective;
    const Net *net = objective->net;
    Workspace *workspace = &objective->workspaces[worker];
    Pass *pass = &workspace->pass;
    Span span = sweep->shards > 1 ? span_part(sweep->rows.count, sweep->shards, shard, MOST_LANES)
                                  : (Span){0, sweep->rows.count};
    Rows rows = rows_within(sweep->rows, span);
    workspace->learning = sweep->learning;
    Errors errors = {0};
    for (size_t done = 0, tiles = 1; done < rows.count; done += pass->rows, tiles++) {
        const float *outputs =
            objective_tile(objective, workspace, sweep->weights, rows, done, &errors);
        if (sweep->learning) {
            pass_backward(pass, net, sweep->weights, false);
            pass_gradient(pass, net, objective->gradients[shard], done > 0);
        }
        for (size_t output = 0; sweep->outputs && output < net->output_count; output++)
            memcpy(sweep->outputs + output * sweep->output_stride + span.first + done,
                   outputs + output * pass->stride, pass->rows * sizeof *outputs);
        if (tiles % TILES_BETWEEN_POLLS == 0)
            watch_poll(objective->watch);
    }
    sweep->errors[shard] = errors;
}

static Errors run_sweep(Sweep sweep) {
    Errors errors[MOST_SHARDS];
    sweep.errors = errors;
    pool_run(sweep.objective->pool, sweep.shards, sweep_shard, &sweep);
    Errors sum = {0};
    for (size_t shard = 0; shard < sweep.shards; shard++)
        errors_add(&sum, errors[shard]);
    return sum;
}

static Errors measure(Sweep sweep) {
    objective_forget(sweep.objective);
    sweep.shards = shards_for(sweep.objective->net, sweep.rows.count);
    return run_sweep(sweep);
}

Errors objective_errors(const Objective *objective, const float *weights, Rows rows) {
    return measure((Sweep){.objective = objective, .weights = weights, .rows = rows});
}

void objective_outputs(const Objective *objective, const float *weights, Rows rows, float *outputs,
                       size_t stride) {
    measure((Sweep){.objective = objective,
                    .weights = weights,
                    .rows = rows,
                    .outputs = outputs,
                    .output_stride = stride});
}

Errors objective_gradient(const Objective *objective, const float *weights, Rows rows) {
    return run_sweep((Sweep){.objective = objective,
                             .weights = weights,
                             .rows = rows,
                             .shards = objective_shards(objective, rows.count),
                             .learning = true});
}

void objective_merge(const Objective *objective, size_t shards, Span span) {
    for (size_t shard = 1; shard < shards; shard++)
        objective->kernels->blend(objective->gradients[0] + span.first, 1,
                                  objective->gradients[shard] + span.first, 1, span.count);
}
