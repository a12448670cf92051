/* The activation functions of networks imported from FANN. */
#include "net/foreign.h"

#include "base/arithmetic.h"

#include <math.h>
#include <string.h>

/* In the order of FANN's numbers. It never implemented number 9, which always gives 0. */
static const Foreign FUNCTIONS[] = {
    {"fann-linear", CURVE_LINE, 1, 0},
    {"fann-threshold", CURVE_STEP, 1, 0},
    {"fann-threshold-symmetric", CURVE_STEP, 2, -1},
    {"fann-sigmoid", CURVE_TANH, 0.5F, 0.5F},
    {"fann-sigmoid-stepwise", CURVE_TANH_IN_PIECES, 0.5F, 0.5F},
    {"fann-sigmoid-symmetric", CURVE_TANH, 1, 0},
    {"fann-sigmoid-symmetric-stepwise", CURVE_TANH_IN_PIECES, 1, 0},
    {"fann-gaussian", CURVE_BELL, 1, 0},
    {"fann-gaussian-symmetric", CURVE_BELL, 2, -1},
    {"fann-gaussian-stepwise", CURVE_BELL, 0, 0},
    {"fann-elliot", CURVE_ELLIOT, 0.5F, 0.5F},
    {"fann-elliot-symmetric", CURVE_ELLIOT, 1, 0},
    {"fann-linear-piece", CURVE_RAMP, 1, 0},
    {"fann-linear-piece-symmetric", CURVE_CLIPPED, 1, 0},
    {"fann-sin-symmetric", CURVE_SINE, 1, 0},
    {"fann-cos-symmetric", CURVE_COSINE, 1, 0},
    {"fann-sin", CURVE_SINE, 0.5F, 0.5F},
    {"fann-cos", CURVE_COSINE, 0.5F, 0.5F},
    {"fann-relu", CURVE_RELU, 1, 0},
    {"fann-leaky-relu", CURVE_LEAKY_RELU, 1, 0},
};

const Foreign *foreign_numbered(size_t fann_number) {
    return fann_number < COUNT_OF(FUNCTIONS) ? &FUNCTIONS[fann_number] : NULL;
}

const Foreign *foreign_named(const char *name) {
    size_t number = 0;
    while (number < COUNT_OF(FUNCTIONS) && strcmp(name, FUNCTIONS[number].name) != 0)
        number++;
    return foreign_numbered(number);
}

typedef struct {
    double value, slope;
} Point;

/* Straight lines through the points where tanh is 0.5, 0.9 and 0.99, and then a jump to 1. */
static Point tanh_in_pieces(double sum) {
    static const double HEIGHTS[] = {0, 0.5, 0.9, 0.99};
    static const double PLACES[] = {0, 0.54930615, 1.4722193, 2.6466529};
    size_t end = 1;
    while (end < COUNT_OF(PLACES) && fabs(sum) >= PLACES[end])
        end++;
    if (end == COUNT_OF(PLACES))
        return (Point){copysign(1, sum), 0};
    double slope = (HEIGHTS[end] - HEIGHTS[end - 1]) / (PLACES[end] - PLACES[end - 1]);
    return (Point){copysign(HEIGHTS[end] + slope * (fabs(sum) - PLACES[end]), sum), slope};
}

static Point held_between(double sum, double least, double most) {
    return (Point){fmin(fmax(sum, least), most), sum > least && sum < most};
}

static Point point_on(ForeignCurve curve, double sum) {
    switch (curve) {
    case CURVE_STEP:
        return (Point){sum >= 0, 0};
    case CURVE_TANH:
        return (Point){tanh(sum), 1 - tanh(sum) * tanh(sum)};
    case CURVE_TANH_IN_PIECES:
        return tanh_in_pieces(sum);
    case CURVE_BELL:
        return (Point){exp(-sum * sum), -2 * sum * exp(-sum * sum)};
    case CURVE_ELLIOT:
        return (Point){sum / (1 + fabs(sum)), pow(1 + fabs(sum), -2)};
    case CURVE_RAMP:
        return held_between(sum, 0, 1);
    case CURVE_CLIPPED:
        return held_between(sum, -1, 1);
    case CURVE_SINE:
        return (Point){sin(sum), cos(sum)};
    case CURVE_COSINE:
        return (Point){cos(sum), -sin(sum)};
    case CURVE_RELU:
        return held_between(sum, 0, INFINITY);
    case CURVE_LEAKY_RELU:
        return sum < 0 ? (Point){0.01 * sum, 0.01} : (Point){sum, 1};
    default:
        return (Point){sum, 1};
    }
}

void foreign_activate(const Foreign *foreign, float limit, float *values, float *slopes,
                      size_t count) {
    for (size_t index = 0; index < count; index++) {
        Point sum = held_between(values[index], -limit, limit);
        Point point = point_on(foreign->curve, sum.value);
        values[index] = (float)(foreign->offset + foreign->gain * point.value);
        if (slopes)
            slopes[index] = (float)(foreign->gain * point.slope * sum.slope);
    }
}
