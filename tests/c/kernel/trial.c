/* One call of a kernel, on random arrays whose every cell is watched. */
#include "trial.h"

#include "base/random.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Margins hold NaN, which also spoils any result that is computed from them. */
enum { MARGIN = 2 * MOST_LANES, MOST_ARRAYS = 8 };

typedef struct {
    double value, tolerance;
} Expected;

typedef struct {
    void *cells; /* the margins too */
    size_t count, cell_size;
    Expected *expected;
} Array;

static struct {
    Random random;
    Array arrays[MOST_ARRAYS];
    size_t array_count;
    bool failed;
} now;

size_t pick(size_t least, size_t most) {
    return least + random_below(&now.random, (uint32_t)(most - least + 1));
}

bool toss(void) {
    return pick(0, 1);
}

double uniform(double least, double most) {
    return least + (most - least) * random_uniform(&now.random);
}

size_t pick_stride(const Kernels *set) {
    return round_up(pick(1, TILE_ROWS), set->lanes);
}

static double cell_at(const Array *array, size_t index) {
    return array->cell_size == sizeof(float) ? ((float *)array->cells)[index]
                                             : ((double *)array->cells)[index];
}

static void *make_array(size_t count, size_t cell_size, double size) {
    const size_t total = count + 2 * MARGIN;
    Array array = {calloc(total, cell_size), total, cell_size, calloc(total, sizeof(Expected))};
    if (!array.cells || !array.expected || now.array_count == MOST_ARRAYS)
        abort();
    for (size_t index = 0; index < total; index++) {
        double value = index < MARGIN || index >= MARGIN + count ? NAN : uniform(-size, size);
        if (cell_size == sizeof(float))
            ((float *)array.cells)[index] = (float)value;
        else
            ((double *)array.cells)[index] = value;
    }
    now.arrays[now.array_count++] = array;
    return (char *)array.cells + MARGIN * cell_size;
}

float *floats(size_t count, double size) {
    return make_array(count, sizeof(float), size);
}

double *doubles(size_t count, double size) {
    return make_array(count, sizeof(double), size);
}

void remember(void) {
    for (Array *array = now.arrays; array < now.arrays + now.array_count; array++) {
        for (size_t index = 0; index < array->count; index++)
            array->expected[index] = (Expected){cell_at(array, index), 0};
    }
}

void expect(const void *cell, double value, double tolerance) {
    for (Array *array = now.arrays; array < now.arrays + now.array_count; array++) {
        size_t index = ((uintptr_t)cell - (uintptr_t)array->cells) / array->cell_size;
        if (index < array->count) {
            array->expected[index] = (Expected){value, tolerance * fmax(fabs(value), 1)};
            return;
        }
    }
    require(false, "an expected cell lies in an array");
}

void require(bool holds, const char *what) {
    if (!holds)
        printf("# not so: %s\n", what);
    now.failed |= !holds;
}

static bool is_as_expected(const Array *array) {
    for (size_t index = 0; index < array->count; index++) {
        Expected expected = array->expected[index];
        double found = cell_at(array, index);
        if (expected.tolerance == ANY_VALUE || (isnan(expected.value) && isnan(found)) ||
            found == expected.value || fabs(found - expected.value) <= expected.tolerance)
            continue;
        printf("# cell %td of array %td is %.9g, not %.9g\n", (ptrdiff_t)index - MARGIN,
               array - now.arrays, found, expected.value);
        return false;
    }
    return true;
}

bool trial_passes(Trial *trial, const Kernels *set, uint64_t seed) {
    now.random = random_stream(seed, 0);
    now.array_count = 0;
    now.failed = false;
    trial(set);
    for (Array *array = now.arrays; array < now.arrays + now.array_count; array++) {
        now.failed |= !is_as_expected(array);
        free(array->cells);
        free(array->expected);
    }
    return !now.failed;
}
