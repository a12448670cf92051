/* The Gauss-Newton matrix, built from panels of rows in float32 and solved in double. */
#include "solve/curvature.h"

#include <math.h>
#include <string.h>

enum {
    PANEL_LINES = 256,
    LEAST_SHARD_LINES = 256,
    RUN_LINES = 64, /* of the factor: they stay in the cache while all later lines use them */
    TASK_LINES = 32,
    LEAST_SHARED_LINES = 256, /* fewer do not repay passing them between cores */
    SHARD_BYTES = 1 << 25,    /* all the shards' matrices together, where there are over two */
};

/* How far float32 sums may leave the eigenvalues below zero, over the cells of the diagonal. Each
 * of those is raised by this share, so that light damping still gives a sound factor. */
static const double ROUNDING = 1e-6;

static size_t strips_for(size_t columns) {
    return divide_up(columns, STRIP_WIDTH);
}

static size_t shards_for(size_t size, size_t lines) {
    size_t fitting = size_max(SHARD_BYTES / (size * size * sizeof(double)), 2);
    size_t shards = 1;
    while (2 * shards <= size_min(fitting, MOST_SHARDS) &&
           2 * shards * shards * LEAST_SHARD_LINES <= lines)
        shards *= 2;
    return shards;
}

double curvature_bytes(size_t weights, size_t lines, bool with_trace) {
    size_t size = size_min(weights, lines);
    double matrix = (double)size * (double)size * sizeof(double);
    double grams = lines < weights ? matrix + (double)weights * (double)lines * sizeof(float)
                                   : matrix * (double)shards_for(size, lines);
    return grams + matrix * (with_trace ? 2 : 1);
}

static size_t columns_of(const Curvature *curvature) {
    return curvature->size + curvature->sides;
}

static bool goes_on(const Curvature *curvature) {
    return watch_poll(curvature->objective->watch) &&
           !(curvature->deadline > 0 && clock_seconds() > curvature->deadline);
}

bool curvature_make(Curvature *curvature, size_t rows, bool with_trace, Arena *arena,
                    netling_error *error) {
    const Objective *objective = curvature->objective;
    const size_t weights = curvature->weights;
    const size_t size = curvature->size = size_min(weights, rows * curvature->parts);
    const bool dual = curvature->dual = size < weights;
    const size_t columns = columns_of(curvature);
    curvature->stride = round_up(columns, MOST_LANES);
    curvature->shard_count = dual || objective->unsharded || objective->net->recurrent
                                 ? 1
                                 : shards_for(size, rows * curvature->parts);
    /* The odd cache line keeps a column's cells from sharing a cache set. */
    curvature->factor_stride = round_up(with_trace ? 2 * size : size, 2 * MOST_LANES) + MOST_LANES;
    curvature->scratch = ARENA_NEW(arena, CurvatureScratch, pool_size(objective->pool));
    curvature->factor = ARENA_NEW(arena, double, size * curvature->factor_stride);
    for (size_t shard = 0; shard < curvature->shard_count; shard++)
        curvature->grams[shard] = ARENA_NEW(arena, double, columns * curvature->stride);
    if (dual) {
        curvature->strips = ARENA_NEW(arena, float, strips_for(size) * weights * STRIP_WIDTH);
        curvature->dual_vector = ARENA_NEW(arena, double, strips_for(size) * STRIP_WIDTH);
    }
    size_t panel = dual ? 0 : strips_for(columns) * STRIP_WIDTH * PANEL_LINES;
    for (size_t worker = 0; curvature->scratch && worker < pool_size(objective->pool); worker++)
        curvature->scratch[worker] = (CurvatureScratch){
            .roots = ARENA_NEW(arena, float, TILE_ROWS),
            .outputs = ARENA_NEW(arena, float, objective->net->output_count *TILE_ROWS),
            .lines = ARENA_NEW(arena, float, (weights + curvature->sides) * TILE_ROWS),
            .panel = ARENA_NEW(arena, float, panel),
        };
    return arena_ok(arena, error);
}

/* Sets the output deltas to one line of a square root of the loss's Hessian by the outputs. For
 * softmax, diag(p) - ppᵀ is the sum over classes c of p_c (e_c - p)(e_c - p)ᵀ. */
static void seed_deltas(const Objective *objective, const Pass *pass,
                        const CurvatureScratch *scratch, size_t output) {
    const size_t stride = pass->stride;
    const size_t outputs = objective->net->output_count;
    const float *chances = scratch->outputs;
    float *deltas = pass_output_deltas(pass, objective->net);
    memset(deltas, 0, outputs * stride * sizeof *deltas);
    float *own = memcpy(deltas + output * stride, scratch->roots, stride * sizeof *own);
    if (objective->samples->loss == LOSS_SOFTMAX) {
        for (size_t row = 0; row < stride; row++) {
            float root = own[row] * sqrtf(chances[output * stride + row]);
            for (size_t other = 0; other < outputs; other++)
                deltas[other * stride + row] = -root * chances[other * stride + row];
            own[row] += root;
        }
    } else if (objective->samples->loss == LOSS_LOGISTIC) {
        for (size_t row = 0; row < stride; row++)
            own[row] *= sqrtf(chances[row] * (1 - chances[row]));
    }
}

void derive_outputs(const Objective *objective, Workspace *workspace, const float *weights,
                    size_t part, const CurvatureScratch *scratch) {
    seed_deltas(objective, &workspace->pass, scratch, part);
    pass_backward(&workspace->pass, objective->net, weights, false);
    pass_jacobian(&workspace->pass, objective->net, scratch->lines);
}

static void note_tile(const Objective *objective, const Workspace *workspace, const float *outputs,
                      const CurvatureScratch *scratch) {
    const size_t stride = workspace->pass.stride;
    const size_t count = objective->net->output_count;
    const float *weights = workspace->tile + (objective->samples->width - 1) * stride;
    for (size_t row = 0; row < stride; row++)
        scratch->roots[row] = sqrtf(weights[row]);
    memcpy(scratch->outputs, outputs, count * stride * sizeof *outputs);
    if (objective->samples->loss == LOSS_SOFTMAX)
        objective->kernels->softmax(scratch->outputs, count, stride);
    else if (objective->samples->loss == LOSS_LOGISTIC)
        objective->kernels->activate(ACTIVATION_SIGMOID, scratch->outputs, NULL, stride);
}

static void add_panel(const Curvature *curvature, const float *panel, size_t depth, double *gram) {
    for (size_t strip = 0; depth && strip < strips_for(columns_of(curvature)); strip++)
        curvature->objective->kernels->gram(panel, (size_t)PANEL_LINES * STRIP_WIDTH, depth,
                                            columns_of(curvature), strip, gram, curvature->stride);
}

/* Both return how many lines of J are waiting afterwards. */
static size_t put_in_panel(const Curvature *curvature, const CurvatureScratch *scratch,
                           const Pass *pass, size_t waiting, double *gram) {
    if (waiting + pass->rows > PANEL_LINES) {
        add_panel(curvature, scratch->panel, waiting, gram);
        waiting = 0;
    }
    for (size_t first = 0; first < columns_of(curvature); first += STRIP_WIDTH)
        pass->kernels->transpose(scratch->lines + first * pass->stride, pass->stride, NULL,
                                 size_min(columns_of(curvature) - first, STRIP_WIDTH), pass->rows,
                                 scratch->panel + first * PANEL_LINES + waiting * STRIP_WIDTH,
                                 STRIP_WIDTH);
    return waiting + pass->rows;
}

static size_t put_in_strips(const Curvature *curvature, const CurvatureScratch *scratch,
                            const Pass *pass, size_t waiting) {
    for (size_t row = 0, count; row < pass->rows; row += count, waiting += count) {
        size_t column = waiting % STRIP_WIDTH;
        float *strip = curvature->strips + (waiting - column) * curvature->weights + column;
        count = size_min(pass->rows - row, STRIP_WIDTH - column);
        for (size_t weight = 0; weight < curvature->weights; weight++)
            memcpy(strip + weight * STRIP_WIDTH, scratch->lines + weight * pass->stride + row,
                   count * sizeof *strip);
    }
    return waiting;
}

typedef struct {
    const Curvature *curvature;
    const float *weights;
    Rows rows;
    size_t shards;
} Measuring;

static void measure_shard(void *context, size_t shard, size_t worker) {
    const Measuring *measuring = context;
    const Curvature *curvature = measuring->curvature;
    const Objective *objective = curvature->objective;
    const CurvatureScratch *scratch = &curvature->scratch[worker];
    Workspace *workspace = &objective->workspaces[worker];
    Pass *pass = &workspace->pass;
    Rows rows = rows_within(measuring->rows,
                            span_part(measuring->rows.count, measuring->shards, shard, MOST_LANES));
    double *gram = curvature->grams[shard];
    memset(gram, 0, columns_of(curvature) * curvature->stride * sizeof *gram);
    size_t waiting = 0;
    for (size_t done = 0; done < rows.count && goes_on(curvature); done += pass->rows) {
        const float *outputs =
            objective_tile(objective, workspace, measuring->weights, rows, done, &(Errors){0});
        note_tile(objective, workspace, outputs, scratch);
        for (size_t part = 0; part < curvature->parts; part++) {
            curvature->derive(objective, workspace, measuring->weights, part, scratch);
            waiting = curvature->dual ? put_in_strips(curvature, scratch, pass, waiting)
                                      : put_in_panel(curvature, scratch, pass, waiting, gram);
        }
    }
    if (!curvature->dual)
        add_panel(curvature, scratch->panel, waiting, gram);
}

static void measure_dual_strip(void *context, size_t index, size_t worker) {
    (void)worker;
    const Curvature *curvature = context;
    size_t strip = strips_for(curvature->size) - 1 - index; /* the longest first */
    for (size_t first = 0; first < curvature->weights && goes_on(curvature); first += PANEL_LINES)
        curvature->objective->kernels->gram(
            curvature->strips + first * STRIP_WIDTH, curvature->weights * STRIP_WIDTH,
            size_min(curvature->weights - first, PANEL_LINES), curvature->size, strip,
            curvature->grams[0], curvature->stride);
}

void curvature_measure(Curvature *curvature, const float *weights, Rows rows, double scale) {
    Pool *pool = curvature->objective->pool;
    objective_forget(curvature->objective);
    const size_t shards = size_min(shards_for(curvature->size, rows.count * curvature->parts),
                                   curvature->shard_count);
    pool_run(pool, shards, measure_shard, &(Measuring){curvature, weights, rows, shards});
    if (curvature->dual)
        pool_run(pool, strips_for(curvature->size), measure_dual_strip, curvature);
    for (size_t line = 0; line < curvature->size; line++) {
        double *sum = curvature->grams[0] + line * curvature->stride;
        for (size_t shard = 1; shard < shards; shard++) {
            const double *more = curvature->grams[shard] + line * curvature->stride;
            for (size_t column = line; column < columns_of(curvature); column++)
                sum[column] += more[column];
        }
        for (size_t column = line; scale != 1 && column < columns_of(curvature); column++)
            sum[column] *= scale;
    }
}

double curvature_largest(const Curvature *curvature) {
    double largest = 0;
    for (size_t line = 0; line < curvature->size; line++)
        largest = fmax(largest, curvature->grams[0][line * curvature->stride + line]);
    return largest;
}

/* What is left of a matrix, from a run of finished lines on. */
typedef struct {
    const Curvature *curvature;
    double *corner;
    size_t lines, columns;
} Remainder;

static void eliminate_run(void *context, size_t task, size_t worker) {
    (void)worker;
    const Remainder *rest = context;
    const Curvature *curvature = rest->curvature;
    size_t first = RUN_LINES + task * TASK_LINES;
    curvature->objective->kernels->eliminate(rest->corner, RUN_LINES, first,
                                             size_min(rest->lines - first, TASK_LINES),
                                             rest->columns, curvature->factor_stride);
}

static bool factor_in_runs(const Curvature *curvature, bool identity) {
    const Objective *objective = curvature->objective;
    for (size_t first = 0; first < curvature->size; first += RUN_LINES) {
        const size_t lines = curvature->size - first;
        const size_t run = size_min(lines, RUN_LINES);
        /* The identity's later columns are still zero in the lines done so far. */
        Remainder rest = {curvature, curvature->factor + first * (curvature->factor_stride + 1),
                          lines, identity ? curvature->size + run : lines};
        if (!goes_on(curvature) ||
            !objective->kernels->cholesky(rest.corner, run, rest.columns - run,
                                          curvature->factor_stride))
            return false;
        pool_run(lines >= LEAST_SHARED_LINES ? objective->pool : NULL,
                 divide_up(lines - run, TASK_LINES), eliminate_run, &rest);
    }
    return true;
}

/* With `identity`, that matrix stands to the right and becomes U⁻ᵀ. */
static bool factor_damped(Curvature *curvature, double damping, bool identity) {
    const double rounding = curvature->dual || identity ? 0 : ROUNDING;
    const size_t size = curvature->size;
    for (size_t line = 0; line < size; line++) {
        double *cells = curvature->factor + line * curvature->factor_stride;
        size_t first = line - line % MOST_LANES;
        memset(cells + first, 0, (line - first) * sizeof *cells);
        memcpy(cells + line, curvature->grams[0] + line * curvature->stride + line,
               (size - line) * sizeof *cells);
        cells[line] += rounding * cells[line] + damping;
        if (identity) {
            memset(cells + size, 0, size * sizeof *cells);
            cells[size + line] = 1;
        }
    }
    curvature->damping = damping;
    return factor_in_runs(curvature, identity);
}

bool curvature_factor(Curvature *curvature, double damping) {
    return factor_damped(curvature, damping, false);
}

void curvature_solve(const Curvature *curvature, double *vector) {
    const Kernels *kernels = curvature->objective->kernels;
    if (!curvature->dual) {
        kernels->substitute(curvature->factor, curvature->size, curvature->factor_stride, vector);
        return;
    }
    /* Woodbury: (JᵀJ + dI)⁻¹ v = (v - Jᵀ (JJᵀ + dI)⁻¹ J v) / d. */
    const size_t columns = strips_for(curvature->size) * STRIP_WIDTH;
    double *dual = memset(curvature->dual_vector, 0, columns * sizeof *dual);
    const float *cell = curvature->strips;
    for (size_t first = 0; first < columns; first += STRIP_WIDTH) {
        for (size_t weight = 0; weight < curvature->weights; weight++, cell += STRIP_WIDTH) {
            for (size_t column = 0; column < STRIP_WIDTH; column++)
                dual[first + column] += cell[column] * vector[weight];
        }
    }
    kernels->substitute(curvature->factor, curvature->size, curvature->factor_stride, dual);
    for (size_t weight = 0; weight < curvature->weights; weight++) {
        double sums[STRIP_WIDTH] = {0};
        for (size_t first = 0; first < columns; first += STRIP_WIDTH) {
            cell = curvature->strips + first * curvature->weights + weight * STRIP_WIDTH;
            for (size_t column = 0; column < STRIP_WIDTH; column++)
                sums[column] += cell[column] * dual[first + column];
        }
        for (size_t column = 0; column < STRIP_WIDTH; column++)
            vector[weight] -= sums[column];
        vector[weight] /= curvature->damping;
    }
}

/* JᵀJ and JJᵀ share their eigenvalues other than zero, so either form gives the trace. */
double curvature_effective_weights(Curvature *curvature, double penalty) {
    if (!factor_damped(curvature, penalty, true))
        return NAN;
    double inverse_trace = 0;
    for (size_t line = 0; line < curvature->size; line++) {
        const double *cells = curvature->factor + line * curvature->factor_stride + curvature->size;
        for (size_t column = 0; column <= line; column++)
            inverse_trace += cells[column] * cells[column];
    }
    return (double)curvature->size - penalty * inverse_trace;
}
