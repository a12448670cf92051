/* The standard normal distribution. */
#pragma once

#include <math.h>

static inline double normal_chance(double deviate) {
    return 0.5 * erfc(-M_SQRT1_2 * deviate);
}

/* Its inverse, for a chance strictly between 0 and 1: Acklam's fractions, good to nine digits. */
static inline double normal_quantile(double chance) {
    const double q = chance - 0.5;
    if (fabs(q) <= 0.47575) {
        const double r = q * q;
        const double above =
            ((((-3.969683028665376e+01 * r + 2.209460984245205e+02) * r - 2.759285104469687e+02) *
                  r +
              1.383577518672690e+02) *
                 r -
             3.066479806614716e+01) *
                r +
            2.506628277459239e+00;
        const double below =
            ((((-5.447609879822406e+01 * r + 1.615858368580409e+02) * r - 1.556989798598866e+02) *
                  r +
              6.680131188771972e+01) *
                 r -
             1.328068155288572e+01) *
                r +
            1;
        return q * above / below;
    }
    const double r = sqrt(-2 * log(q < 0 ? chance : 1 - chance));
    const double above =
        ((((-7.784894002430293e-03 * r - 3.223964580411365e-01) * r - 2.400758277161838e+00) * r -
          2.549732539343734e+00) *
             r +
         4.374664141464968e+00) *
            r +
        2.938163982698783e+00;
    const double below =
        (((7.784695709041462e-03 * r + 3.224671290700398e-01) * r + 2.445134137142996e+00) * r +
         3.754408661907416e+00) *
            r +
        1;
    return copysign(above / below, q);
}
