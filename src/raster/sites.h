/* Where the rows of a table lie on the ground. */
#pragma once

#include "raster/stack.h"
#include "table/table.h"

typedef struct {
    size_t columns[2]; /* x and y in the table */
    double *x, *y;     /* copies, NaN in both where either is missing */
    size_t count;
    Crs crs;           /* of the table's columns */
    bool has_geometry; /* they come from a vector file or a raster */
} Sites;

/* By the option `xy`, else by name. Without a stack, which brings GDAL, the system stays unknown;
 * else it is the option `crs`, the file's own, or WGS 84 for longitude and latitude. */
bool sites_find(Sites *sites, const Table *table, const netling_options *options,
                RasterStack *stack, Arena *arena, netling_error *error);
/* Changes `x` and `y`, unless either system is unknown. */
bool sites_project(Sites *sites, const RasterStack *stack, const Crs *to, netling_error *error);
/* Its first step, for points that come in runs. The projection is NULL if none is needed. */
bool sites_projection(const Sites *sites, const RasterStack *stack, const Crs *to,
                      Projection **projection, netling_error *error);
