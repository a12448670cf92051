/* How a map looks: codes and colours for its classes, and a style that QGIS loads with it. */
#pragma once

#include "raster/output.h"
#include "table/range.h"
#include "table/table.h"

/* Classes whose names are all whole numbers keep those as codes; others count from 0. */
Classes classes_of(const ColumnSpec *target, Arena *arena);

/* QGIS would mix the first three bands as red, green and blue. This shows the first alone, whose
 * values have the given range. A style that the user saved is left as it is. */
bool write_style(const RasterOutput *output, Range range, netling_error *error);
