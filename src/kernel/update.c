/* Moving weights against their gradient. */
#include "kernel/functions.h"
#include "kernel/set.h"

/* Added to each gradient, so that the averages of a dead unit never become subnormal. */
static const float GRADIENT_FLOOR = 1e-20F;
/* The square of Adam's epsilon. It joins the variance, for the same reason. */
static const float VARIANCE_FLOOR = 1e-16F;

/* Calls `body` on whole vectors, then on what is left. */
#define EACH_VECTOR(count, body, ...)                                                              \
    do {                                                                                           \
        size_t at = 0;                                                                             \
        for (; at + LANES <= (count); at += LANES)                                                 \
            body(at, LANES, __VA_ARGS__);                                                          \
        if (at < (count))                                                                          \
            body(at, (count)-at, __VA_ARGS__);                                                     \
    } while (0)

INLINE Vector scaled_gradient(size_t at, size_t lanes, Moving moving, Step step) {
    return multiply_add(load_some(moving.gradient + at, lanes), splat(step.scale),
                        splat(GRADIENT_FLOOR));
}

INLINE void move_weights(size_t at, size_t lanes, Moving moving, Step step, Vector change) {
    Vector weights = load_some(moving.weights + at, lanes);
    store_some(moving.weights + at, multiply_add(weights, splat(step.keep), change), lanes);
}

/* Rumelhart, Hinton and Williams (1986): change = -rate * gradient + momentum * last change. */
INLINE void sgd_vector(size_t at, size_t lanes, Moving moving, Step step) {
    Vector change = multiply_add(load_some(moving.velocity + at, lanes), splat(step.momentum),
                                 scaled_gradient(at, lanes, moving, step) * -step.rate);
    store_some(moving.velocity + at, change, lanes);
    move_weights(at, lanes, moving, step, change);
}

void KERNEL(sgd)(Moving moving, size_t count, const Step *step) {
    const Step fixed = *step;
    EACH_VECTOR(count, sgd_vector, moving, fixed);
}

/* Kingma and Ba (2015). The caller folds the correction for the zero start into the rate. */
INLINE Vector adam_change(size_t at, size_t lanes, Moving moving, Step step) {
    Vector gradient = scaled_gradient(at, lanes, moving, step);
    Vector square = multiply_add(gradient, gradient, splat(VARIANCE_FLOOR));
    Vector velocity = multiply_add(load_some(moving.velocity + at, lanes) - gradient,
                                   splat(step.momentum), gradient);
    Vector variance =
        multiply_add(load_some(moving.variance + at, lanes) - square, splat(step.memory), square);
    store_some(moving.velocity + at, velocity, lanes);
    store_some(moving.variance + at, variance, lanes);
    return velocity * -step.rate * vector_inverse_root(variance);
}

INLINE void adam_vector(size_t at, size_t lanes, Moving moving, Step step) {
    move_weights(at, lanes, moving, step, adam_change(at, lanes, moving, step));
}

void KERNEL(adam)(Moving moving, size_t count, const Step *step) {
    const Step fixed = *step;
    EACH_VECTOR(count, adam_vector, moving, fixed);
}

/* One side of a curve, from the entry at `inner` outward. A difference moves every entry beyond
 * it, so gradients add up inward and changes add up outward. */
INLINE void adam_side(Moving moving, size_t inner, ptrdiff_t outward, size_t entries, Step step) {
    size_t at = inner + entries * (size_t)outward;
    Vector sum = {0};
    for (size_t entry = 0; entry < entries; entry++) {
        at -= (size_t)outward;
        sum += load(moving.gradient + at);
        store(moving.gradient + at, sum);
    }
    sum = splat(0);
    for (size_t entry = 0; entry < entries; entry++, at += (size_t)outward) {
        sum += adam_change(at, LANES, moving, step);
        move_weights(at, LANES, moving, step, sum);
    }
}

void KERNEL(adam_curve)(Moving moving, size_t entries, size_t width, const Step *step) {
    const Step fixed = *step;
    size_t middle = entries / 2;
    for (size_t at = middle * width; at < (middle + 1) * width; at += LANES) {
        adam_side(moving, at - width, -(ptrdiff_t)width, middle, fixed);
        adam_side(moving, at + width, (ptrdiff_t)width, entries - middle - 1, fixed);
    }
}

INLINE void blend_vector(size_t at, size_t lanes, float *into, float keep, const float *from,
                         float share) {
    Vector kept = load_some(into + at, lanes) * keep;
    store_some(into + at, multiply_add(load_some(from + at, lanes), splat(share), kept), lanes);
}

void KERNEL(blend)(float *into, float keep, const float *from, float share, size_t count) {
    EACH_VECTOR(count, blend_vector, into, keep, from, share);
}
