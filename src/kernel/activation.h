/* Activation functions and their slopes, on one vector. */
#pragma once

#include "kernel/functions.h"

INLINE Vector activated(Activation activation, Vector sum, Vector *slope) {
    const Vector one = splat(1);
    Vector value = sum;
    *slope = one;
    if (activation == ACTIVATION_TANH) {
        value = vector_tanh(sum);
        *slope = multiply_add(-value, value, one);
    } else if (activation == ACTIVATION_SIGMOID) {
        value = vector_sigmoid(sum);
        *slope = multiply_add(-value, value, value);
    } else if (activation == ACTIVATION_RELU) {
        value = larger(splat(0), sum);
        *slope = choose(sum > 0, one, splat(0));
    } else if (activation == ACTIVATION_SILU) {
        /* Far below zero the gate levels off at 2e-7, which must not let the sum through. */
        Vector gate = vector_sigmoid(sum);
        value = larger(splat(-16), sum) * gate;
        *slope = multiply_add(smaller(splat(16), value), one - gate, gate);
    }
    return value;
}

/* Calls `function` with the activation as a constant, which gives each a loop of its own. */
#define FOR_ACTIVATION(activation, function, ...)                                                  \
    ((activation) == ACTIVATION_TANH      ? function(ACTIVATION_TANH, __VA_ARGS__)                 \
     : (activation) == ACTIVATION_SIGMOID ? function(ACTIVATION_SIGMOID, __VA_ARGS__)              \
     : (activation) == ACTIVATION_RELU    ? function(ACTIVATION_RELU, __VA_ARGS__)                 \
     : (activation) == ACTIVATION_SILU    ? function(ACTIVATION_SILU, __VA_ARGS__)                 \
                                          : function(ACTIVATION_LINEAR, __VA_ARGS__))
