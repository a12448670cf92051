/* The standard normal distribution. */
#pragma once

#include <math.h>
#include <stddef.h>

static inline double normal_chance(double deviate) {
    return 0.5 * erfc(-M_SQRT1_2 * deviate);
}

/* Its inverse, for a chance strictly between 0 and 1, good to nine digits. */
double normal_quantile(double chance);
/* The same in place, and faster. */
void normal_quantiles(double *chances, size_t count);
