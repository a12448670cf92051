/* From a band's stored values to plain numbers, with NaN wherever there is no data. */
#pragma once

#include "geo/raster.h"

typedef enum {
    READ_FAILED,
    READ_SOME, /* there may be cells without data */
    READ_FULL,
} Reading;

/* Applies the no-data value, scale and offset in place. */
Reading cells_decode(const Band *band, Cells cells, size_t count);
