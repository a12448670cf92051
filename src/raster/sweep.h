/* One pass over a stack, piece by piece on all threads, in memory that its size does not set. */
#pragma once

#include "raster/output.h"

/* Of the pieces of a sweep that has a margin, or that warps. */
enum { FIXED_PIECE_SIDE = 2 * TILE_SIDE };

typedef struct {
    Window window;
    Window padded; /* with the margin on every side */
    Cells *layers; /* over `padded`; the work may change them */
    bool *is_full; /* for each layer: every cell is known to have data */
    float *bands;  /* over `window`, one after another, for the work to fill */
} Piece;

typedef struct {
    RasterStack *stack;
    Window area;
    size_t margin;
    /* On all workers at once. */
    bool (*work)(void *context, size_t worker, const Piece *piece, netling_error *error);
    /* One piece at a time, in an order that the grid alone decides. May be NULL. */
    void (*collect)(void *context, size_t worker, const Piece *piece);
    void *context;
    RasterOutput *output; /* whose grid is the area; or NULL */
} Sweep;

bool sweep_run(const Sweep *sweep, netling_error *error);
