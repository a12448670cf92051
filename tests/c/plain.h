/* Activations and losses as textbooks write them, in double, to judge the library's own by. */
#pragma once

#include "kernel/kernel.h"

#include <math.h>

static inline double plain_sigmoid(double sum) {
    return 1 / (1 + exp(-sum));
}

static inline double plain_activation(Activation activation, double sum) {
    switch (activation) {
    case ACTIVATION_TANH:
        return tanh(sum);
    case ACTIVATION_SIGMOID:
        return plain_sigmoid(sum);
    case ACTIVATION_RELU:
        return fmax(sum, 0);
    case ACTIVATION_SILU:
        return sum * plain_sigmoid(sum);
    default:
        return sum;
    }
}

/* What one row's output stands for: itself, or a probability. */
static inline double plain_prediction(Loss loss, const double *outputs, size_t count,
                                      size_t output) {
    if (loss != LOSS_SOFTMAX)
        return loss == LOSS_LOGISTIC ? plain_sigmoid(outputs[0]) : outputs[output];
    double odds_against = 0;
    for (size_t other = 0; other < count; other++)
        odds_against += exp(outputs[other] - outputs[output]);
    return 1 / odds_against;
}

/* The prediction less what it should have been. */
static inline double plain_miss(Loss loss, const double *outputs, size_t count,
                                const double *targets, size_t output) {
    bool is_class_number = loss == LOSS_SQUARED_CLASSES || loss == LOSS_SOFTMAX;
    double wanted = is_class_number ? targets[0] == (double)output : targets[output];
    return plain_prediction(loss, outputs, count, output) - wanted;
}

static inline double plain_loss(Loss loss, const double *outputs, size_t count,
                                const double *targets) {
    if (loss == LOSS_LOGISTIC)
        return -log(plain_sigmoid(targets[0] ? outputs[0] : -outputs[0]));
    if (loss == LOSS_SOFTMAX)
        return -log(plain_prediction(loss, outputs, count, (size_t)targets[0]));
    double squares = 0;
    for (size_t output = 0; output < count; output++)
        squares += pow(plain_miss(loss, outputs, count, targets, output), 2);
    return squares / 2;
}

/* Where a position falls in a lookup table: the lower entry, and the share of the next. */
static inline size_t plain_entry(const Lookup *table, float position, double *share) {
    double last = (double)table->entries - 1;
    double place = fmin(fmax(position * table->scale, 0), last);
    double entry = fmin(floor(place), last - 1);
    *share = place - entry;
    return (size_t)entry;
}
