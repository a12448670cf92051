/* Rasters as named layers on one grid, which any number of threads may read. */
#pragma once

#include "base/buffer.h"
#include "base/pool.h"
#include "base/text.h"
#include "raster/decode.h"

typedef struct {
    Raster *raster; /* opened on first use */
    pthread_mutex_t lock;
} RasterHandle;

typedef struct {
    const char *address;
    RasterFacts facts;
    /* Set by stack_align, for the files whose layers are kept. */
    Placement placement;
    RasterHandle *handles;
    size_t handle_count;
} RasterFile;

typedef struct {
    RasterFile *file;
    const Band *band;
    const char *name;  /* as given, else the band's among several, else the file's stem */
    const char *alias; /* another name that it answers to; or NULL */
    bool is_named;     /* by NAME= */
    bool nearest;      /* its values are codes, which resampling must not blend */
} RasterLayer;

typedef struct {
    const GeoRasters *gdal;
    Watch *watch;
    Pool *pool;
    Buffer files;        /* of pointers */
    RasterLayer *layers; /* the caller may drop or reorder them until stack_align */
    size_t count;
    Grid grid;
    Arena arena;
} RasterStack;

/* Loads GDAL and makes the pool. Close the stack even if this fails. */
bool stack_start(RasterStack *stack, const netling_options *options, Watch *watch,
                 netling_error *error);
/* Adds the layers of each [NAME=]FILE[:BAND]. */
bool stack_add(RasterStack *stack, const char *const *rasters, size_t count, netling_error *error);
/* The same for a list with commas. */
bool stack_add_list(RasterStack *stack, const char *list, netling_error *error);
/* Puts the layers on `grid`, or on the first one's if that is NULL, with a note on each file that
 * needs it. Layers without a coordinate system take that of the others, else `crs` if not NULL. */
bool stack_align(RasterStack *stack, const Grid *grid, const Crs *crs, netling_error *error);
Reading stack_read(const RasterStack *stack, const RasterLayer *layer, size_t worker, Window window,
                   Cells cells, netling_error *error);
/* Undoes stack_align for one file. */
void file_release(const RasterStack *stack, RasterFile *file);
void stack_close(RasterStack *stack);

/* The option `crs`, or an unknown system. */
bool stack_given_crs(RasterStack *stack, const netling_options *options, Crs *crs,
                     netling_error *error);
/* Room for `count` cells of a layer, of the type that its values need. */
Cells layer_room(const RasterLayer *layer, size_t count, Arena *arena);
/* A file's name as UTF-8, with ? for each byte that is not. */
const char *readable_name(Text text, Arena *arena);
/* One way of naming a code; NULL if the legend has none. */
const char *legend_label(const Legend *legend, size_t way, double code);

static inline size_t layer_cell_size(const RasterLayer *layer) {
    return layer->band->needs_doubles ? sizeof(double) : sizeof(float);
}

static inline bool is_warped(const RasterFile *file) {
    return file->placement.kind > PLACED_SHIFTED;
}
