/* Plain twins of the kernels that move weights. */
#include "trial.h"

#include <math.h>

static Step random_step(void) {
    Step step;
    step.rate = (float)uniform(0.01, 0.5);
    step.momentum = (float)uniform(0, 0.95);
    step.memory = (float)uniform(0.9, 0.999);
    step.scale = (float)uniform(0.1, 1);
    step.keep = toss() ? 1 : (float)uniform(0.9, 1);
    return step;
}

static Moving random_moving(size_t count) {
    Moving moving;
    moving.weights = floats(count, 1);
    moving.gradient = floats(count, 1);
    moving.velocity = floats(count, 1);
    moving.variance = floats(count, 1);
    for (size_t at = 0; at < count; at++)
        moving.variance[at] = 0.1F + fabsf(moving.variance[at]);
    return moving;
}

void try_sgd(const Kernels *set) {
    const size_t count = pick(1, 70);
    const Moving moving = random_moving(count);
    const Step step = random_step();
    remember();
    for (size_t at = 0; at < count; at++) {
        double change = (double)step.momentum * moving.velocity[at] -
                        (double)step.rate * step.scale * moving.gradient[at];
        expect(&moving.velocity[at], change, 3e-7);
        expect(&moving.weights[at], step.keep * moving.weights[at] + change, 5e-7);
    }
    set->sgd(moving, count, &step);
}

/* Expects both averages, and returns the change that follows from them. */
static double expect_averages(Moving moving, size_t at, Step step, double gradient) {
    gradient *= step.scale;
    double velocity = step.momentum * moving.velocity[at] + (1 - step.momentum) * gradient;
    double variance = step.memory * moving.variance[at] + (1 - step.memory) * gradient * gradient;
    expect(&moving.velocity[at], velocity, 2e-6);
    expect(&moving.variance[at], variance, 2e-6);
    return -step.rate * velocity / sqrt(variance);
}

void try_adam(const Kernels *set) {
    const size_t count = pick(1, 70);
    const Moving moving = random_moving(count);
    const Step step = random_step();
    remember();
    for (size_t at = 0; at < count; at++) {
        double change = expect_averages(moving, at, step, moving.gradient[at]);
        expect(&moving.weights[at], step.keep * moving.weights[at] + change, 1e-5);
    }
    set->adam(moving, count, &step);
}

/* The difference between an entry and its inner neighbour moves that entry and all beyond it. */
static void expect_side(Moving moving, Step step, size_t middle, ptrdiff_t outward, size_t count) {
    double change = 0;
    for (size_t entry = 1; entry <= count; entry++) {
        const size_t at = middle + entry * (size_t)outward;
        double gradient = 0;
        for (size_t beyond = entry; beyond <= count; beyond++)
            gradient += moving.gradient[middle + beyond * (size_t)outward];
        change += expect_averages(moving, at, step, gradient);
        expect(&moving.weights[at], step.keep * moving.weights[at] + change, 3e-5);
        expect(&moving.gradient[at], 0, ANY_VALUE);
    }
}

void try_adam_curve(const Kernels *set) {
    const size_t entries = pick(2, 9), width = MOST_LANES * pick(1, 3), middle = entries / 2;
    const Moving moving = random_moving(entries * width);
    const Step step = random_step();
    remember();
    for (size_t unit = 0; unit < width; unit++) {
        expect_side(moving, step, middle * width + unit, -(ptrdiff_t)width, middle);
        expect_side(moving, step, middle * width + unit, (ptrdiff_t)width, entries - 1 - middle);
    }
    set->adam_curve(moving, entries, width, &step);
}

void try_blend(const Kernels *set) {
    const size_t count = pick(1, 70);
    const float keep = (float)uniform(0, 1), share = (float)uniform(-1, 1);
    float *into = floats(count, 1);
    const float *from = floats(count, 1);
    remember();
    for (size_t at = 0; at < count; at++)
        expect(&into[at], (double)keep * into[at] + (double)share * from[at], 2e-7);
    set->blend(into, keep, from, share, count);
}
