/* Activation functions and their slopes. */
#include "kernel/functions.h"
#include "kernel/set.h"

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

INLINE void activate_all(Activation activation, float *values, float *slopes, size_t count) {
    Vector slope;
    if (!slopes) {
        for (size_t index = 0; index < count; index += LANES)
            store(values + index, activated(activation, load(values + index), &slope));
        return;
    }
    for (size_t index = 0; index < count; index += LANES) {
        store(values + index, activated(activation, load(values + index), &slope));
        store(slopes + index, slope);
    }
}

void KERNEL(activate)(Activation activation, float *values, float *slopes, size_t count) {
    /* A constant in each call gives each function a loop of its own. */
    if (activation == ACTIVATION_TANH)
        activate_all(ACTIVATION_TANH, values, slopes, count);
    else if (activation == ACTIVATION_SIGMOID)
        activate_all(ACTIVATION_SIGMOID, values, slopes, count);
    else if (activation == ACTIVATION_SILU)
        activate_all(ACTIVATION_SILU, values, slopes, count);
    else
        activate_all(activation, values, slopes, count);
}
