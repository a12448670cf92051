/* Picking the labels that would most lower the model's uncertainty over all the candidates.
 *
 * Near its weights a network is a linear model of its gradients, so labels of known noise leave it
 * a known covariance C. With G the candidates' mean outer product, a label at x lowers their mean
 * variance by x'CGCx / (x'Cx + noise). This is greedy I-optimal design, or BAIT (Ash et al. 2021).
 */
#include "suggest/search.h"

static const double NOISE = 0.01; /* over the variance of a labelled row before any label */
/* An optimal design repeats its best points. This keeps picks apart by a third of their distance
 * from the labelled rows. */
static const float CROWDING = 1.0F / 9;

typedef struct {
    const Cloud *cloud;
    size_t width;
    double noise;
    double *covariance, *moments; /* C and G */
    float *spreads, *gains;       /* for each candidate, x'Cx and x'CGCx */
    double *vectors;              /* room for three */
    float *floats;                /* room for two matrices, or two tiles */
    float *lines[2];
} Design;

/* Adds the outer products of a cloud's points, times `weight`. */
static void add_moments(const Design *design, const Cloud *cloud, double weight, double *sums) {
    const size_t width = design->width;
    const size_t stride = round_up(width, MOST_LANES);
    float *products = design->floats;
    float *turned = products + width * stride;
    for (size_t tile = 0; tile < cloud_tiles(cloud); tile++) {
        const float *lines = cloud_point(cloud, tile * TILE_ROWS);
        cloud->kernels->transpose(lines, TILE_ROWS, NULL, width, TILE_ROWS, turned, stride);
        cloud->kernels->product(&(Product){.m = width,
                                           .n = width,
                                           .k = TILE_ROWS,
                                           .a = lines,
                                           .a_i = TILE_ROWS,
                                           .a_p = 1,
                                           .b = turned,
                                           .b_p = stride,
                                           .c = products,
                                           .c_i = stride,
                                           .add = tile > 0});
    }
    for (size_t line = 0; line < width; line++)
        for (size_t column = 0; column < width; column++)
            sums[line * width + column] += weight * products[line * stride + column];
}

/* C = (I + X'X / noise)⁻¹ */
static bool find_covariance(Design *design, const Cloud *learnt, Arena *arena,
                            netling_error *error) {
    const size_t width = design->width;
    const size_t stride = round_up(width, MOST_LANES);
    double *factor = ARENA_NEW(arena, double, stride *stride);
    double *vector = ARENA_NEW(arena, double, stride);
    if (!arena_ok(arena, error))
        return false;
    add_moments(design, learnt, 1 / design->noise, design->covariance);
    for (size_t line = 0; line < width; line++) {
        memcpy(factor + line * stride, design->covariance + line * width, width * sizeof *factor);
        factor[line * stride + line] += 1;
    }
    if (!learnt->kernels->cholesky(factor, width, 0, stride))
        return fail(error, NETLING_BAD_DATA,
                    "the model's gradients are out of range at the labelled rows; try --sort lcmd");
    for (size_t line = 0; line < width; line++) {
        memset(vector, 0, stride * sizeof *vector);
        vector[line] = 1;
        learnt->kernels->substitute(factor, width, stride, vector);
        memcpy(design->covariance + line * width, vector, width * sizeof *vector);
    }
    return true;
}

static void multiply_tile(const Design *design, const float *matrix, const float *tile,
                          float *out) {
    design->cloud->kernels->product(&(Product){.m = design->width,
                                               .n = TILE_ROWS,
                                               .k = design->width,
                                               .a = matrix,
                                               .a_i = design->width,
                                               .a_p = 1,
                                               .b = tile,
                                               .b_p = TILE_ROWS,
                                               .c = out,
                                               .c_i = TILE_ROWS});
}

static bool find_gains(Design *design, Arena *arena, netling_error *error) {
    const size_t width = design->width;
    float *moved = ARENA_NEW(arena, float, width *TILE_ROWS);
    float *weighed = ARENA_NEW(arena, float, width *TILE_ROWS);
    if (!arena_ok(arena, error))
        return false;
    float *covariance = design->floats;
    float *moments = covariance + width * width;
    for (size_t at = 0; at < width * width; at++) {
        covariance[at] = (float)design->covariance[at];
        moments[at] = (float)design->moments[at];
    }
    for (size_t first = 0; first < design->cloud->count; first += TILE_ROWS) {
        const float *tile = cloud_point(design->cloud, first);
        multiply_tile(design, covariance, tile, moved);
        multiply_tile(design, moments, moved, weighed);
        float spreads[TILE_ROWS] = {0};
        float gains[TILE_ROWS] = {0};
        for (size_t at = 0; at < width * TILE_ROWS; at += TILE_ROWS) {
            for (size_t row = 0; row < TILE_ROWS; row++) {
                spreads[row] += tile[at + row] * moved[at + row];
                gains[row] += weighed[at + row] * moved[at + row];
            }
        }
        memcpy(design->spreads + first, spreads, sizeof spreads);
        memcpy(design->gains + first, gains, sizeof gains);
    }
    return true;
}

static double dot(const double *a, const double *b, size_t count) {
    double sum = 0;
    for (size_t index = 0; index < count; index++)
        sum += a[index] * b[index];
    return sum;
}

/* By a symmetric matrix. */
static void multiply(const double *matrix, const double *vector, size_t width,
                     double *restrict out) {
    memset(out, 0, width * sizeof *out);
    for (size_t line = 0; line < width; line++)
        for (size_t column = 0; column < width; column++)
            out[column] += vector[line] * matrix[line * width + column];
}

static void find_dots(const Design *design, const double *vector, float *line) {
    for (size_t index = 0; index < design->width; index++)
        design->floats[index] = (float)vector[index];
    cloud_dots(design->cloud, design->floats, 1, line);
}

/* A label takes vv' from C, where v = Cx / sqrt(x'Cx + noise). Returns the fall in the mean. */
static double take_label(const Design *design, size_t position) {
    const size_t width = design->width;
    double *point = design->vectors;
    double *v = point + width;
    double *weighed = v + width;
    for (size_t index = 0; index < width; index++)
        point[index] = cloud_point(design->cloud, position)[index * TILE_ROWS];
    multiply(design->covariance, point, width, v);
    const double scale = 1 / sqrt(fmax(dot(point, v, width), 0) + design->noise);
    for (size_t index = 0; index < width; index++)
        v[index] *= scale;
    multiply(design->moments, v, width, weighed);
    const float fall = (float)dot(v, weighed, width);
    multiply(design->covariance, weighed, width, point);
    find_dots(design, v, design->lines[0]);
    find_dots(design, point, design->lines[1]);
    for (size_t other = 0; other < design->cloud->count; other++) {
        const float along = design->lines[0][other];
        design->spreads[other] -= along * along;
        design->gains[other] += along * (along * fall - 2 * design->lines[1][other]);
    }
    for (size_t line = 0; line < width; line++)
        for (size_t column = 0; column < width; column++)
            design->covariance[line * width + column] -= v[line] * v[column];
    return fall;
}

static size_t best_candidate(const Design *design, const Spacing *spacing, float share) {
    size_t best = NOT_FOUND;
    double most = 0;
    for (size_t position = 0; position < design->cloud->count; position++) {
        const float spread = design->spreads[position];
        const double fall = design->gains[position] / ((spread > 0 ? spread : 0) + design->noise);
        if (!is_crowded(spacing, position, share) && (best == NOT_FOUND || fall > most)) {
            best = position;
            most = fall;
        }
    }
    return best;
}

static double mean_norm(const Cloud *cloud) {
    double sum = 0;
    for (size_t point = 0; point < cloud->count; point++)
        sum += cloud->norms[point];
    return sum / (double)cloud->count;
}

bool pick_by_variance(Search *search, const Cloud *gradients, netling_error *error) {
    Arena *arena = &search->arena;
    const size_t width = gradients->width;
    const size_t stride = round_up(width, MOST_LANES);
    const double sampled = (double)search->learnt.count / (double)search->labelled.count;
    Design design = {.cloud = gradients,
                     .width = width,
                     .noise = NOISE * sampled * fmax(mean_norm(&search->learnt), 1e-12),
                     .covariance = ARENA_NEW(arena, double, width *width),
                     .moments = ARENA_NEW(arena, double, width *width),
                     .spreads = cloud_line(gradients, arena),
                     .gains = cloud_line(gradients, arena),
                     .vectors = ARENA_NEW(arena, double, 3 * width),
                     .floats = ARENA_NEW(arena, float, (2 * width + TILE_ROWS) * stride),
                     .lines = {cloud_line(gradients, arena), cloud_line(gradients, arena)}};
    Spacing spacing;
    if (!spacing_start(search, &spacing, error) ||
        !find_covariance(&design, &search->learnt, arena, error))
        return false;
    add_moments(&design, gradients, 1 / (double)gradients->count, design.moments);
    if (!find_gains(&design, arena, error))
        return false;
    const double variance = fmax(dot(design.covariance, design.moments, width * width), 1e-300);
    for (; search->pick_count < search->wanted; search->pick_count++) {
        size_t position = best_candidate(&design, &spacing, CROWDING);
        position = position == NOT_FOUND ? best_candidate(&design, &spacing, 0) : position;
        spacing_take(&spacing, position);
        const double share = fmax(take_label(&design, position), 0) / variance;
        search->picks[search->pick_count] = (Pick){
            position, arena_format(arena, "its label should cut the model's uncertainty by %s%%",
                                   share_words(share, arena))};
        if (!watch_poll(&search->watch))
            return fail_cancelled(error);
    }
    return true;
}
