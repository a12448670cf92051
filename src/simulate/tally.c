/* The distribution of any number of values. Bins widen with the distance from the median as
 * floating-point numbers do, so that no tail is cut off, and each keeps its least and most. */
#include "simulate/tally.h"

#include "base/arithmetic.h"
#include "base/order.h"
#include "table/category.h"

enum {
    WAITING = 1024,
    STEP_BITS = 8, /* each doubling of the distance has 256 bins */
    SIDE_BINS = 36 << STEP_BITS,
    BIN_COUNT = 2 * SIDE_BINS + 1,
    MANTISSA_BITS = 52,
};

typedef struct Bin {
    Range range;
    size_t count;
} Bin;

void tally_make(Tally *tally, const double *thresholds, size_t threshold_count, Arena *arena) {
    *tally = (Tally){thresholds, threshold_count, ARENA_NEW(arena, size_t, threshold_count + 1),
                     .waiting = ARENA_NEW(arena, double, WAITING),
                     .bins = ARENA_NEW(arena, Bin, BIN_COUNT)};
    for (size_t bin = 0; tally->bins && bin < BIN_COUNT; bin++)
        tally->bins[bin].range = range_empty();
}

/* The centre itself has the middle bin. */
static size_t bin_of(double units) {
    const size_t steps = size_min(
        (bits_of(fabs(units) + 1) - bits_of(1)) >> (MANTISSA_BITS - STEP_BITS), SIDE_BINS - 1);
    return SIDE_BINS + (units > 0) + (steps ^ -(size_t)(units < 0));
}

static void set_unit(Tally *tally, double middle, double whole) {
    tally->per_unit = whole > 0 ? 1 / fmax(fmax(middle, whole * 0x1p-12), 1e-300) : 0;
}

static void add_placed(Tally *tally, const double *values, size_t count) {
    /* Until the values differ, there is no telling how wide a bin should be. */
    for (size_t index = 0; tally->per_unit == 0 && index < count; index++) {
        if (isfinite(values[index]))
            set_unit(tally, 0, fabs(values[index] - tally->centre));
    }
    Tally own = *tally;
    for (size_t index = 0; index < count; index++) {
        const double value = values[index];
        const double offset = value - own.centre;
        if (!isfinite(offset))
            continue;
        Bin *bin = &own.bins[bin_of(offset * own.per_unit)];
        *bin = (Bin){range_add(bin->range, value), bin->count + 1};
        own.count++;
        own.sum += offset;
        own.squares += offset * offset;
        for (size_t mark = 0; mark < own.threshold_count; mark++)
            own.above[mark] += value > own.thresholds[mark];
    }
    *tally = own;
}

void tally_finish(Tally *tally) {
    const size_t count = tally->count;
    if (tally->is_placed || !count)
        return;
    double *sorted = tally->waiting;
    sort_doubles(sorted, count);
    tally->centre = sorted[count / 2];
    set_unit(tally, sorted[count * 3 / 4] - sorted[count / 4], sorted[count - 1] - sorted[0]);
    /* An amount that spans orders of magnitude crowds towards 0, so its bins must too. */
    const double low = sorted[count / 100];
    if (low > 0 && low < tally->centre / 16) {
        tally->centre = 0;
        set_unit(tally, low / 16, sorted[count - 1] * 0x1p-16);
    }
    tally->is_placed = true;
    tally->count = 0;
    add_placed(tally, sorted, count);
}

void tally_add(Tally *tally, const double *values, size_t count) {
    for (; count && !tally->is_placed; values++, count--) {
        tally->waiting[tally->count] = *values;
        tally->count += isfinite(*values) != 0;
        if (tally->count == WAITING)
            tally_finish(tally);
    }
    add_placed(tally, values, count);
}

double tally_mean(const Tally *tally) {
    return tally->centre + tally->sum / (double)tally->count;
}

double tally_deviation(const Tally *tally) {
    const double count = (double)tally->count;
    return sqrt(fabs(tally->squares - tally->sum * tally->sum / count) / (count - 1));
}

/* As if each bin's values were evenly spaced. */
static double value_ranked(const Tally *tally, size_t rank) {
    const Bin *bin = tally->bins;
    for (; rank >= bin->count; bin++)
        rank -= bin->count;
    if (rank + 1 == bin->count)
        return bin->range.most;
    return bin->range.least +
           (bin->range.most - bin->range.least) * (double)rank / (double)(bin->count - 1);
}

double tally_quantile(const Tally *tally, double level) {
    if (!tally->count)
        return NAN;
    const double position = fmin(fmax(level, 0), 1) * (double)(tally->count - 1);
    const double pair[] = {value_ranked(tally, (size_t)position),
                           value_ranked(tally, (size_t)ceil(position))};
    return quantile_of_sorted(pair, 2, position - floor(position));
}

size_t tally_below(const Tally *tally, double limit) {
    size_t below = 0;
    for (const Bin *bin = tally->bins; bin < tally->bins + BIN_COUNT; bin++) {
        const Range range = bin->range;
        if (range.most < limit)
            below += bin->count;
        else if (range.least < limit)
            below += (size_t)ceil((limit - range.least) / (range.most - range.least) *
                                  (double)(bin->count - 1));
    }
    return below;
}
