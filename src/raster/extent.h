/* Boxes on the ground, and the part of a grid that the options ask for. */
#pragma once

#include "base/json.h"
#include "geo/raster.h"

typedef struct {
    double west, south, east, north;
} Extent;

Extent extent_of_grid(const Grid *grid);
/* Passes over points with a NaN. With no other, `west` is greater than `east`. */
Extent extent_of_points(const double *x, const double *y, size_t count);
/* "x 10 to 20, y 5 to 8 in WGS 84", for messages; empty when the arena fails. */
const char *extent_words(Extent extent, const Crs *crs, Arena *arena);
const char *extent_text(const Grid *grid, Arena *arena);
/* Its size, cells, extent and coordinate system. */
json_t *grid_json(const Grid *grid);

/* A list of exactly `count` numbers. */
bool read_numbers(const char *list, double *numbers, size_t count);
/* The option `extent`, which must have been given. */
bool read_extent(const netling_options *options, Extent *extent, netling_error *error);
/* What the options `window` and `extent` leave of a grid. */
bool choose_window(const Grid *grid, const netling_options *options, Window *window,
                   netling_error *error);
/* Its second step: what the option `window` leaves of `*window`. */
bool narrow_window(const Grid *grid, const netling_options *options, Window *window,
                   netling_error *error);
