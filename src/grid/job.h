/* What the operations of netling_grid share. */
#pragma once

#include "base/options.h"
#include "raster/extent.h"
#include "raster/sweep.h"

typedef struct GridJob GridJob;

/* Fills the piece's one band. */
typedef bool GridWork(const GridJob *job, size_t worker, const Piece *piece, netling_error *error);

struct GridJob {
    const char *operation;
    const char *const *inputs;
    size_t input_count;
    const char *path;
    const netling_options *options;

    RasterStack stack;
    size_t operands; /* the first layers; after them come those of --like and --mask */
    Window area;
    const char *band_name;
    RasterOutput output;

    GridWork *work;
    const void *plan; /* the operation's own */
    size_t margin;
};

/* Adds the inputs as layers. With `just_one`, they must come to one layer. */
bool job_add_inputs(GridJob *job, bool just_one, netling_error *error);
/* Chooses the grid and opens the output. Without layers or --like, the grid covers `extent`. */
bool job_open(GridJob *job, const Extent *extent, const Crs *crs, netling_error *error);
bool job_check_upright(const GridJob *job, netling_error *error);
/* For each worker, room for so many bytes in each cell of a piece with its margin, which is set. */
void **job_scratch(GridJob *job, size_t bytes);
/* Runs `work` over the grid, and gives the report. */
json_t *job_sweep(GridJob *job, GridWork *work, const void *plan, netling_error *error);

json_t *grid_distance(GridJob *job, netling_error *error);
json_t *grid_interpolate(GridJob *job, netling_error *error);
json_t *grid_terrain(GridJob *job, netling_error *error);
json_t *grid_focal(GridJob *job, netling_error *error);
json_t *grid_reclass(GridJob *job, netling_error *error);
json_t *grid_blend(GridJob *job, netling_error *error);
json_t *grid_info(GridJob *job, netling_error *error);
