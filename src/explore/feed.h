/* Feeding a model from rasters: where each input comes from, and a piece's cells as cases. */
#pragma once

#include "explore/held.h"
#include "model/layers.h"
#include "raster/sweep.h"

enum { BATCH_CELLS = 2048 };

/* One worker's cells that have data in every layer, out of up to BATCH_CELLS. */
typedef struct {
    _Alignas(64) Cases cases;
    uint32_t *places; /* of each case in its piece, unless `is_whole` */
    bool is_whole;    /* every cell has data */
    Values *columns;
    double **rooms;           /* for inputs that are not a layer's own values */
    struct KnownCode **known; /* for categories */
    size_t *unknown;          /* cells so far, for each input, of a category never seen */
    Projection *projection;
} Batch;

typedef struct {
    const Model *model;
    RasterStack *stack;
    Held held;
    Source *sources; /* for each input */
    Batch *batches;  /* for each worker */
} Feed;

/* Keeps only the layers that the model needs, and aligns them. Close the feed even if this fails.
 */
bool feed_open(Feed *feed, const Model *model, RasterStack *stack, const netling_options *options,
               netling_error *error);
/* The same, but the inputs that `spared` marks are held if no layer gives them. */
bool feed_open_sparing(Feed *feed, const Model *model, RasterStack *stack, const bool *spared,
                       const netling_options *options, netling_error *error);
/* A step of feed_open. */
bool make_batches(Feed *feed, netling_error *error);
/* Gathers a span of a piece's cells, and disorders that part of the piece. */
const Batch *feed_batch(const Feed *feed, size_t worker, const Piece *piece, Span span);
/* Says which layers held categories that the model has never seen. */
void feed_note_unknown(const Feed *feed);
void feed_close(Feed *feed);
