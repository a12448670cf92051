/* The activation functions of networks imported from FANN. They are computed with libm, not with
 * the kernels' approximations, whose small errors such networks' large weights would magnify. */
#pragma once

#include <stddef.h>

typedef enum {
    CURVE_LINE,
    CURVE_STEP,
    CURVE_TANH,
    CURVE_TANH_IN_PIECES,
    CURVE_BELL,
    CURVE_ELLIOT,
    CURVE_RAMP,    /* held between 0 and 1 */
    CURVE_CLIPPED, /* between -1 and 1 */
    CURVE_SINE,
    CURVE_COSINE,
    CURVE_RELU,
    CURVE_LEAKY_RELU,
    CURVE_COUNT
} ForeignCurve;

/* offset + gain * curve(sum) */
typedef struct {
    const char *name;
    ForeignCurve curve;
    float gain, offset;
} Foreign;

/* Both give NULL for one that does not exist. */
const Foreign *foreign_numbered(size_t fann_number);
const Foreign *foreign_named(const char *name);

/* Like the kernel `activate`, on sums that are first held between -limit and limit. */
void foreign_activate(const Foreign *foreign, float limit, float *values, float *slopes,
                      size_t count);
