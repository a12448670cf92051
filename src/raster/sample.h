/* A stack's values at chosen cells, and cells chosen at random. */
#pragma once

#include "base/random.h"
#include "raster/stack.h"
#include "table/table.h"

/* Cells are numbered row after row. */
#define NO_CELL UINT64_MAX

uint64_t cell_under(const Grid *grid, double x, double y);
void cell_centre(const Grid *grid, uint64_t cell, double *x, double *y);

/* For each layer, its value at each of the cells; NULL on failure. */
Cells *stack_sample(const RasterStack *stack, const uint64_t *cells, size_t count, Arena *arena,
                    netling_error *error);
/* Whether every layer has data at one of the sampled cells. */
bool is_complete(const RasterStack *stack, const Cells *values, size_t index);
/* Up to `count` different cells that have data in every layer, all equally likely. */
bool stack_draw(const RasterStack *stack, Random random, uint64_t *cells, size_t *count,
                netling_error *error);

/* For a layer that has the name of a table's column. */
void note_from_raster(Watch *watch, const char *name);
/* Makes sampled values a table's column: of categories, if the layer has a legend and `way` is not
 * NOT_FOUND. */
bool layer_column(const RasterLayer *layer, size_t way, Cells values, size_t rows, Column *column,
                  Arena *arena, netling_error *error);
/* Appends the centres of cells to a table, as two columns. */
bool add_centres(Table *table, const Grid *grid, const uint64_t *cells, const char *const names[2],
                 netling_error *error);
