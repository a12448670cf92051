/* A raster file that appears whole or not at all. */
#pragma once

#include "base/output.h"
#include "raster/stack.h"

typedef struct {
    /* The caller sets `grid`, `band_names`, `band_count` and any `classes`, and zeroes the rest. */
    RasterTarget target;
    const RasterStack *stack;
    Output place; /* its temporary name is the target's folder */
    RasterWriter *writer;
} RasterOutput;

/* Refuses to replace any file of the stack. */
bool raster_output_open(RasterOutput *output, const char *path, RasterStack *stack,
                        const netling_options *options, netling_error *error);
/* Always closes, even if it was never opened. Says whether the file was kept. */
bool raster_output_finish(RasterOutput *output, bool keep, netling_error *error);

/* Passes GDAL's progress on to a watch. */
Reporter reporter_for(Watch *watch);
/* Fails if `path` is one of the stack's files. */
bool check_not_an_input(const RasterStack *stack, const char *path, netling_error *error);
