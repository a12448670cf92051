/* New rows whose inputs come from rasters, with the values that a map has in their cells. */
#include "model/points.h"

#include "base/options.h"
#include "model/layers.h"
#include "raster/output.h"
#include "raster/sample.h"

typedef struct {
    const Model *model;
    const netling_options *options;
    RasterStack stack;
    Matching matching;
    Schema rest;            /* the wanted columns that no layer gives */
    Projection *projection; /* to the rasters' system, if the points are in another */
    size_t rows, gaps;
} Points;

bool was_fitted_on_rasters(const Model *model) {
    return json_object_get(json_object_get(model->report, "space"), "points_outside") != NULL;
}

bool check_samplable(const Model *model, const netling_options *options, netling_error *error) {
    return !model->series || !option_given(options, OPTION_RASTERS) ||
           fail(error, NETLING_BAD_OPTION, "a model of a time series takes no --rasters");
}

static bool open_points(Points *points, size_t wanted, Watch *watch, netling_error *error) {
    RasterStack *stack = &points->stack;
    if (!stack_start(stack, points->options, watch, error) ||
        !stack_add_list(stack, option_text(points->options, OPTION_RASTERS), error))
        return false;
    const ColumnSpec *specs = points->model->schema.columns;
    points->matching = (Matching){specs, wanted, stack, ARENA_NEW(&stack->arena, Source, wanted)};
    points->rest.columns = ARENA_NEW(&stack->arena, ColumnSpec, wanted);
    if (!arena_ok(&stack->arena, error))
        return false;
    for (size_t column = 0; column < wanted; column++) {
        if (!match_layer(&points->matching, column, error))
            return false;
        if (points->matching.sources[column].kind != FEED_LAYER)
            points->rest.columns[points->rest.count++] = specs[column];
    }
    if (points->rest.count == wanted)
        return fail(error, NETLING_BAD_OPTION,
                    "no layer of --rasters is named after an input; name one as in %s=FILE",
                    specs->name);
    return align_matched(&points->matching, NULL, error);
}

/* Coordinates that name no system, under the names of the fit's own, are in the fit's system. */
bool model_sites(const Model *model, const Table *table, const netling_options *options,
                 RasterStack *stack, Sites *sites, netling_error *error) {
    if (!sites_find(sites, table, options, stack, &stack->arena, error))
        return false;
    const char *x = NULL;
    const char *y = NULL;
    const char *wkt = NULL;
    if (sites->crs.wkt ||
        json_unpack(model->report, "{s{s[ss] ss}}", "space", "xy", &x, &y, "wkt", &wkt) != 0 ||
        strcmp(x, table->columns[sites->columns[0]].spec.name) != 0 ||
        strcmp(y, table->columns[sites->columns[1]].spec.name) != 0)
        return true;
    return stack->gdal->crs_parse(wkt, &sites->crs, &stack->arena, error);
}

static bool find_coordinates(void *context, const Table *table, size_t xy[2],
                             netling_error *error) {
    Points *points = context;
    RasterStack *stack = &points->stack;
    Sites sites;
    if (!model_sites(points->model, table, points->options, stack, &sites, error))
        return false;
    memcpy(xy, sites.columns, sizeof sites.columns);
    for (size_t column = 0; column < points->matching.count; column++) {
        const char *name = points->matching.specs[column].name;
        if (points->matching.sources[column].kind == FEED_LAYER &&
            dictionary_find(&table->names, text_of(name)) != NOT_FOUND)
            note_from_raster(stack->watch, name);
    }
    return sites_projection(&sites, stack, &stack->grid.crs, &points->projection, error);
}

static const Cells *sample(Points *points, const Values xy[2], size_t rows, Arena *arena,
                           netling_error *error) {
    const RasterStack *stack = &points->stack;
    double *x = ARENA_NEW(arena, double, rows);
    double *y = ARENA_NEW(arena, double, rows);
    uint64_t *cells = ARENA_NEW(arena, uint64_t, rows);
    if (!arena_ok(arena, error))
        return NULL;
    for (size_t row = 0; row < rows; row++) {
        x[row] = value_at(&xy[0], row);
        y[row] = value_at(&xy[1], row);
    }
    if (points->projection)
        stack->gdal->project(points->projection, rows, x, y);
    for (size_t row = 0; row < rows; row++)
        cells[row] = cell_under(&stack->grid, x[row], y[row]);
    const Cells *sampled = stack_sample(stack, cells, rows, arena, error);
    for (size_t row = 0; sampled && row < rows; row++)
        points->gaps += !is_complete(stack, sampled, row);
    points->rows += rows;
    return sampled;
}

/* A layer's values are read as a table's column would be. */
static bool read_layer(Points *points, size_t column, const Cells *sampled, size_t rows,
                       Values *values, Arena *arena, netling_error *error) {
    const Source *source = &points->matching.sources[column];
    const RasterLayer *layer = &points->stack.layers[source->layer];
    const Schema schema = {&points->model->schema.columns[column], 1};
    Table *table = netling_table_new(rows, error);
    if (table)
        table->source = layer->file->address;
    bool read = table && netling_table_add_doubles(table, schema.columns->name, NULL, 1, error) &&
                layer_column(layer, source->way, sampled[source->layer], rows, table->columns,
                             arena, error) &&
                schema_apply(&schema, 1, table, values, arena, error);
    netling_table_free(table);
    return read;
}

static Values *add_layers(void *context, const Values *given, size_t rows, Arena *arena,
                          netling_error *error) {
    Points *points = context;
    Values *values = ARENA_NEW(arena, Values, points->matching.count);
    const Cells *sampled = sample(points, given + points->rest.count, rows, arena, error);
    for (size_t column = 0; sampled && column < points->matching.count; column++) {
        if (points->matching.sources[column].kind != FEED_LAYER)
            values[column] = *given++;
        else if (!read_layer(points, column, sampled, rows, &values[column], arena, error))
            return NULL;
    }
    return sampled ? values : NULL;
}

static bool close_points(Points *points, bool ok) {
    if (ok && points->gaps)
        watch_note(points->stack.watch,
                   "At %zu of %zu points a layer has no data or does not reach; its value counts "
                   "as missing.%s",
                   points->gaps, points->rows,
                   points->gaps == points->rows
                       ? " Check the order of --xy, and give the points' system with --crs."
                       : "");
    if (points->projection)
        points->stack.gdal->projection_close(points->projection);
    stack_close(&points->stack);
    return ok;
}

bool points_apply(const Model *model, size_t wanted, const Table *table, Values *values,
                  const netling_options *options, Watch *watch, Arena *arena,
                  netling_error *error) {
    if (!option_given(options, OPTION_RASTERS))
        return schema_apply(&model->schema, wanted, table, values, arena, error);
    Points points = {.model = model, .options = options};
    Values *given = ARENA_NEW(arena, Values, wanted + 2);
    size_t xy[2];
    if (!arena_ok(arena, error) || !open_points(&points, wanted, watch, error) ||
        !schema_apply(&points.rest, points.rest.count, table, given, arena, error) ||
        !find_coordinates(&points, table, xy, error))
        return close_points(&points, false);
    for (size_t axis = 0; axis < 2; axis++)
        given[points.rest.count + axis] = table->columns[xy[axis]].values;
    const Values *all = add_layers(&points, given, table->rows, arena, error);
    if (all)
        memcpy(values, all, wanted * sizeof *values);
    return close_points(&points, all != NULL);
}

bool points_stream(const Model *model, const char *path, const Stream *stream,
                   const netling_options *options, Pool *pool, Watch *watch, netling_error *error) {
    if (!option_given(options, OPTION_RASTERS))
        return table_stream(path, stream, options, pool, watch, error);
    Points points = {.model = model, .options = options};
    if (!open_points(&points, stream->wanted, watch, error) ||
        (stream->output && !check_not_an_input(&points.stack, stream->output, error)))
        return close_points(&points, false);
    Stream joined = *stream;
    joined.schema = &points.rest;
    joined.wanted = points.rest.count;
    joined.join = &(Join){find_coordinates, add_layers, &points};
    return close_points(&points, table_stream(path, &joined, options, pool, watch, error));
}
