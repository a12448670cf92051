/* ZCA whitening: of all ways to decorrelate, the one that leaves each feature most like itself. */
#include "fit/whiten.h"

#include <math.h>
#include <string.h>

/* Added to each eigenvalue, so that directions with little but noise are not blown up. */
static const float EIGENVALUE_FLOOR = 0.03F;
enum { SAMPLE_ROWS = 4096, TASK_ROWS = 1024 };

static float *new_square(size_t size, Arena *arena) {
    return ARENA_NEW(arena, float, size *size + MOST_LANES);
}

static void multiply(const Whitening *whitening, const float *a, size_t lines, const float *b,
                     float *c) {
    const size_t size = whitening->size;
    whitening->kernels->product(&(Product){.m = lines,
                                           .n = size,
                                           .k = size,
                                           .a = a,
                                           .a_i = size,
                                           .a_p = 1,
                                           .b = b,
                                           .b_p = size,
                                           .c = c,
                                           .c_i = size});
}

static void find_covariance(const Whitening *whitening, const Samples *samples, Rows rows,
                            float *centred, float *mean, float *covariance) {
    const size_t size = whitening->size;
    const Kernels *kernels = whitening->kernels;
    const float root = 1 / sqrtf((float)rows.count);
    for (size_t row = 0; row < rows.count; row++)
        kernels->blend(mean, 1, sample_record(samples, rows.items[row]), root * root, size);
    for (size_t row = 0; row < rows.count; row++) {
        memcpy(centred + row * size, sample_record(samples, rows.items[row]), size * sizeof(float));
        kernels->blend(centred + row * size, root, mean, -root, size);
    }
    kernels->product(&(Product){.m = size,
                                .n = size,
                                .k = rows.count,
                                .a = centred,
                                .a_i = 1,
                                .a_p = size,
                                .b = centred,
                                .b_p = size,
                                .c = covariance,
                                .c_i = size});
}

/* Newton-Schulz iteration (Higham 1997), which needs only products. It spoils `root`, which holds
 * the covariance at the start. */
static void find_inverse_root(const Whitening *whitening, float *root, float *step, float *next) {
    const size_t size = whitening->size;
    const size_t cells = size * size;
    float *inverse = whitening->matrix;
    float trace = 0;
    for (size_t at = 0; at < cells; at += size + 1) {
        trace += root[at] += EIGENVALUE_FLOOR;
        inverse[at] = 1;
    }
    whitening->kernels->blend(root, 1 / trace, root, 0, cells);
    /* A small eigenvalue grows 2.25 times in each round, and then a few more polish it. */
    size_t rounds = 3 + (size_t)(logf(trace / EIGENVALUE_FLOOR) / logf(2.25F));
    while (rounds--) {
        multiply(whitening, inverse, size, root, step);
        whitening->kernels->blend(step, -0.5F, step, 0, cells);
        for (size_t at = 0; at < cells; at += size + 1)
            step[at] += 1.5F;
        multiply(whitening, root, size, step, next);
        memcpy(root, next, cells * sizeof *root);
        multiply(whitening, step, size, inverse, next);
        memcpy(inverse, next, cells * sizeof *root);
    }
    whitening->kernels->blend(inverse, 1 / sqrtf(trace), inverse, 0, cells);
}

typedef struct {
    const Whitening *whitening;
    const Samples *samples, *whitened;
} Job;

static void whiten_part(void *context, size_t index, size_t worker) {
    (void)worker;
    const Job *job = context;
    const size_t size = job->whitening->size;
    const size_t width = job->samples->width;
    const size_t rows = size_min(job->samples->count - index * TASK_ROWS, TASK_ROWS);
    const float *from = sample_record(job->samples, index * TASK_ROWS);
    float *to =
        memcpy(sample_record(job->whitened, index * TASK_ROWS), from, rows * width * sizeof *to);
    for (size_t row = 0; row < rows; row++)
        memcpy(to + row * width, job->whitening->shift, size * sizeof *to);
    job->whitening->kernels->product(&(Product){.m = rows,
                                                .n = size,
                                                .k = size,
                                                .a = from,
                                                .a_i = width,
                                                .a_p = 1,
                                                .b = job->whitening->matrix,
                                                .b_p = size,
                                                .c = to,
                                                .c_i = width,
                                                .add = true});
}

bool whiten_samples(Whitening *whitening, const Samples *samples, Rows rows, Samples *whitened,
                    Pool *pool, Arena *arena, netling_error *error) {
    const size_t size = whitening->size;
    whitening->matrix = new_square(size, arena);
    whitening->shift = ARENA_NEW(arena, float, size);
    *whitened = *samples;
    whitened->records = ARENA_NEW(arena, float, samples->count * samples->width + MOST_LANES);
    Arena passing = {0};
    Rows sample = rows_all(size_min(rows.count, SAMPLE_ROWS), &passing);
    float *centred = ARENA_NEW(&passing, float, sample.count *size + MOST_LANES);
    float *mean = ARENA_NEW(&passing, float, size);
    float *squares[] = {new_square(size, &passing), new_square(size, &passing),
                        new_square(size, &passing)};
    bool ok = arena_ok(arena, error) && arena_ok(&passing, error);
    if (ok) {
        rows_sample(rows, &(Random){0}, sample);
        find_covariance(whitening, samples, sample, centred, mean, squares[0]);
        find_inverse_root(whitening, squares[0], squares[1], squares[2]);
        whitening->kernels->blend(mean, -1, mean, 0, size);
        multiply(whitening, mean, 1, whitening->matrix, whitening->shift);
        pool_run(pool, divide_up(samples->count, TASK_ROWS), whiten_part,
                 &(Job){whitening, samples, whitened});
    }
    arena_free(&passing);
    return ok;
}

bool unwhiten_weights(const Whitening *whitening, const Net *net, float *weights,
                      netling_error *error) {
    const size_t size = whitening->size;
    const Layer *first = &net->layers[net->connections[0].to];
    float *matrix = weights + net->connections[0].offset;
    Arena arena = {0};
    const float *trained = arena_copy(&arena, matrix, first->size * size, sizeof *matrix);
    if (!arena_ok(&arena, error))
        return false;
    for (size_t unit = 0; unit < first->size; unit++) {
        for (size_t input = 0; input < size; input++)
            weights[first->bias + unit] += trained[unit * size + input] * whitening->shift[input];
    }
    multiply(whitening, trained, first->size, whitening->matrix, matrix);
    arena_free(&arena);
    return true;
}
