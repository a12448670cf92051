/* From a band's stored values to plain numbers, with NaN wherever there is no data. */
#include "raster/decode.h"

#include "kernel/kernel.h"

#include <float.h>
#include <string.h>

/* A no-data value this large has often been rounded in a text header, as -3.40282e+38 is. */
static const double HUGE_MARK = 1e30, MARK_TOLERANCE = 1e-5;

/* Infinities count as no data too. */
static void decode_doubles(const Band *band, double mark, double reach, double *cells,
                           size_t count) {
    const double scale = band->scale;
    const double offset = band->offset;
    for (size_t index = 0; index < count; index++) {
        bool is_void = (fabs(cells[index] - mark) <= reach) | (fabs(cells[index]) > DBL_MAX);
        cells[index] = is_void ? NAN : cells[index] * scale + offset;
    }
}

static void decode_floats(float mark, float reach, float *cells, size_t count) {
    for (size_t index = 0; index < count; index++) {
        bool is_void = (fabsf(cells[index] - mark) <= reach) | (fabsf(cells[index]) > FLT_MAX);
        cells[index] = is_void ? NAN : cells[index];
    }
}

/* Most windows have nothing to decode, and looking is quicker than rewriting. */
static bool is_plainly_full(const float *cells, size_t count, float mark) {
    const Bounds bounds = kernels_available(0)->bounds(cells, count);
    if (bounds.any_nan || bounds.least <= -HUGE_MARK || bounds.most >= HUGE_MARK)
        return false;
    int marks = 0;
    for (size_t index = 0; mark >= bounds.least && mark <= bounds.most && index < count; index++)
        marks |= -(cells[index] == mark);
    return !marks;
}

Reading cells_decode(const Band *band, Cells cells, size_t count) {
    double mark = strcmp(band->type, "Float32") == 0 ? (float)band->no_data : band->no_data;
    mark = band->has_no_data && isfinite(mark) ? mark : NAN;
    const double reach = fabs(mark) > 2 * HUGE_MARK ? fabs(mark) * MARK_TOLERANCE : 0;
    if (cells.doubles)
        decode_doubles(band, mark, reach, cells.doubles, count);
    else if (is_plainly_full(cells.floats, count, (float)mark))
        return READ_FULL;
    else
        decode_floats((float)mark, (float)reach, cells.floats, count);
    return READ_SOME;
}
