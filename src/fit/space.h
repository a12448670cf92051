/* What a fit takes from where its rows lie: values from rasters, background cells, and blocks. */
#pragma once

#include "base/json.h"
#include "raster/sites.h"

typedef struct Space {
    const Table *points; /* the caller's table; NULL if the rows have no place */
    Sites sites; /* of each row of the fit's table, in the rasters' system if there are any */
    Crs ground;  /* that system */
    RasterStack stack;

    /* With rasters: the points' columns, each in its place unless a layer has its name, then the
     * other layers. With a background: coordinates, layers and the target. */
    Table *table;
    bool *is_layer; /* for each column */
    size_t outside; /* points left out for want of data */
    bool *is_void;  /* for each row: no layer has data there */

    size_t presences; /* the first rows, if there is a background */
    Values weights;   /* by which they count as much as the background */

    Column blocks;
    double block_size;
    Arena arena;
} Space;

/* Leaves `points` NULL if neither the options nor the table give the rows a place. */
bool space_open(Space *space, const Table *table, const netling_options *options, Watch *watch,
                netling_error *error);
json_t *space_json(const Space *space);
void space_close(Space *space);

/* Its steps, in sampling.c and blocks.c. */
bool sample_rasters(Space *space, const netling_options *options, netling_error *error);
bool lay_blocks(Space *space, const netling_options *options, netling_error *error);
