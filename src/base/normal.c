/* The inverse of the standard normal distribution, by Acklam's two fractions. */
#include "base/normal.h"

#include "base/arithmetic.h"

static const double MIDDLE = 0.47575; /* how far from one half the first fraction holds */

static double in_middle(double chance) {
    const double q = chance - 0.5;
    const double r = q * q;
    const double above =
        ((((-3.969683028665376e+01 * r + 2.209460984245205e+02) * r - 2.759285104469687e+02) * r +
          1.383577518672690e+02) *
             r -
         3.066479806614716e+01) *
            r +
        2.506628277459239e+00;
    const double below =
        ((((-5.447609879822406e+01 * r + 1.615858368580409e+02) * r - 1.556989798598866e+02) * r +
          6.680131188771972e+01) *
             r -
         1.328068155288572e+01) *
            r +
        1;
    return q * above / below;
}

static double in_tail(double chance) {
    const double r = sqrt(-2 * log(chance < 1 - chance ? chance : 1 - chance));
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
    return copysign(above / below, chance - 0.5);
}

double normal_quantile(double chance) {
    return fabs(chance - 0.5) > MIDDLE ? in_tail(chance) : in_middle(chance);
}

/* The few in the tails are set aside first, so that no loop has a branch to guess. */
void normal_quantiles(double *chances, size_t count) {
    enum { RUN = 512 };
    double tails[RUN];
    unsigned places[RUN] = {0};
    for (size_t length = 0; count; chances += length, count -= length) {
        size_t found = 0;
        length = size_min(count, RUN);
        for (unsigned index = 0; index < length; index++) {
            places[found] = index;
            found += fabs(chances[index] - 0.5) > MIDDLE;
        }
        for (size_t tail = 0; tail < found; tail++)
            tails[tail] = in_tail(chances[places[tail]]);
        for (size_t index = 0; index < length; index++)
            chances[index] = in_middle(chances[index]);
        for (size_t tail = 0; tail < found; tail++)
            chances[places[tail]] = tails[tail];
    }
}
