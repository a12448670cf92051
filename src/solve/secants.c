/* What recent steps have shown of the curvature. */
#include "solve/secants.h"

#include "base/arithmetic.h"

/* Separate sums let the compiler use vectors without changing the order of the additions. */
#define DEFINE_DOT(name, type)                                                                     \
    static double name(const float *a, const type *b, size_t size) {                               \
        double sums[4] = {0};                                                                      \
        size_t index = 0;                                                                          \
        for (; index + 4 <= size; index += 4) {                                                    \
            for (size_t lane = 0; lane < 4; lane++)                                                \
                sums[lane] += (double)a[index + lane] * b[index + lane];                           \
        }                                                                                          \
        for (; index < size; index++)                                                              \
            sums[0] += (double)a[index] * b[index];                                                \
        return sums[0] + sums[1] + sums[2] + sums[3];                                              \
    }
DEFINE_DOT(dot, float)
DEFINE_DOT(dot_doubles, double)

static float *line(const Secants *secants, float *lines, size_t index) {
    return lines + index % MOST_SECANTS * secants->size;
}

static void add_times(double *sum, double factor, const float *vector, size_t size) {
    for (size_t index = 0; index < size; index++)
        sum[index] += factor * vector[index];
}

void secants_add(Secants *secants, const float *weights, const float *new_weights,
                 const float *gradient, const float *new_gradient) {
    float *step = line(secants, secants->steps, secants->count);
    float *change = line(secants, secants->changes, secants->count);
    for (size_t index = 0; index < secants->size; index++) {
        step[index] = new_weights[index] - weights[index];
        change[index] = new_gradient[index] - gradient[index];
    }
    secants->count += dot(step, change, secants->size) > 0;
}

double secants_direction(const Secants *secants, const float *gradient, double *direction) {
    const size_t size = secants->size;
    /* The line after the newest may hold a step that was ignored. */
    const size_t used = size_min(secants->count, MOST_SECANTS - 1);
    double curvatures[MOST_SECANTS];
    double shares[MOST_SECANTS];
    for (size_t index = 0; index < size; index++)
        direction[index] = -gradient[index];
    for (size_t age = 0; age < used; age++) {
        const float *step = line(secants, secants->steps, secants->count - 1 - age);
        const float *change = line(secants, secants->changes, secants->count - 1 - age);
        curvatures[age] = dot(step, change, size);
        shares[age] = dot_doubles(step, direction, size) / curvatures[age];
        add_times(direction, -shares[age], change, size);
    }
    if (used) {
        const float *change = line(secants, secants->changes, secants->count - 1);
        double scale = curvatures[0] / dot(change, change, size);
        for (size_t index = 0; index < size; index++)
            direction[index] *= scale;
    }
    for (size_t age = used; age-- > 0;) {
        const float *step = line(secants, secants->steps, secants->count - 1 - age);
        const float *change = line(secants, secants->changes, secants->count - 1 - age);
        add_times(direction, shares[age] - dot_doubles(change, direction, size) / curvatures[age],
                  step, size);
    }
    return dot_doubles(gradient, direction, size);
}
