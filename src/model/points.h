/* New rows whose inputs come from rasters: the option `rasters` of predict and score. */
#pragma once

#include "model/model.h"
#include "raster/sites.h"
#include "table/stream.h"

/* As sites_find, with what the model remembers of its own points' coordinate system. */
bool model_sites(const Model *model, const Table *table, const netling_options *options,
                 RasterStack *stack, Sites *sites, netling_error *error);

/* Such a model knows its training rows only by the values that were sampled for them. */
bool was_fitted_on_rasters(const Model *model);
#define MAY_KNOW_THE_POINTS                                                                        \
    "The model was fitted on rasters. If it trained on these points, they are not new to it: "     \
    "give the same --rasters."

/* Refuses the option for a model of a time series. */
bool check_samplable(const Model *model, const netling_options *options, netling_error *error);

/* As schema_apply and table_stream, which is all they are without the option. With it, each of the
 * schema's columns that a layer is named after is sampled at the rows' points. */
bool points_apply(const Model *model, size_t wanted, const Table *table, Values *values,
                  const netling_options *options, Watch *watch, Arena *arena, netling_error *error);
bool points_stream(const Model *model, const char *path, const Stream *stream,
                   const netling_options *options, Pool *pool, Watch *watch, netling_error *error);
