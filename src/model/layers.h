/* Which layer of a stack of rasters gives each of a model's columns. */
#pragma once

#include "raster/stack.h"
#include "table/schema.h"

typedef enum { FEED_NONE, FEED_HELD, FEED_LAYER, FEED_X, FEED_Y } FeedKind;

typedef struct {
    FeedKind kind;
    size_t layer;
    size_t way; /* of the layer's legend, whose labels are the model's categories; or NOT_FOUND */
} Source;

typedef struct {
    const ColumnSpec *specs;
    size_t count;
    RasterStack *stack;
    Source *sources; /* for each of those columns */
} Matching;

/* Sets a column's source if some layer answers to its name. */
bool match_layer(const Matching *matching, size_t input, netling_error *error);
/* Then keeps only the layers that were matched, aligns them, and chooses their legends' ways. */
bool align_matched(const Matching *matching, const Crs *crs, netling_error *error);

/* For messages: names with commas between. */
void list_add_name(Buffer *list, const char *name);
