/* Finding where each of a model's inputs comes from. */
#include "explore/feed.h"

#include "table/coordinates.h"

/* The names that the fit used for them, else the usual ones. Returns the text of their system. */
static const char *find_coordinates(Feed *feed) {
    const json_t *space = json_object_get(feed->model->report, "space");
    const Table *inputs = &feed->held.inputs;
    size_t columns[2];
    for (size_t axis = 0; space && axis < 2; axis++) {
        const char *name = json_string_value(json_array_get(json_object_get(space, "xy"), axis));
        columns[axis] = name ? dictionary_find(&inputs->names, text_of(name)) : NOT_FOUND;
    }
    const bool in_degrees = !space && find_degrees(inputs, columns);
    if (!space && !in_degrees && !find_x_and_y(inputs, columns))
        return NULL;
    bool any = false;
    for (size_t axis = 0; axis < 2; axis++) {
        if (columns[axis] == NOT_FOUND || feed->sources[columns[axis]].kind != FEED_NONE ||
            inputs->columns[columns[axis]].spec.type != COLUMN_NUMBER)
            continue;
        feed->sources[columns[axis]].kind = axis ? FEED_Y : FEED_X;
        watch_note(feed->stack->watch, "The input %s is the %s coordinate of each cell's centre.",
                   inputs->columns[columns[axis]].spec.name, axis ? "north" : "east");
        any = true;
    }
    return !any         ? NULL
           : in_degrees ? "EPSG:4326"
                        : json_string_value(json_object_get(space, "wkt"));
}

static bool check_all_fed(const Feed *feed, netling_error *error) {
    const char *first = NULL;
    Buffer lacking = {0};
    Buffer offered = {0};
    for (size_t input = 0; input < feed->model->encoding.column_count; input++) {
        const char *name = feed->model->schema.columns[input].name;
        if (feed->sources[input].kind != FEED_NONE)
            continue;
        list_add_name(&lacking, name);
        first = first ? first : name;
    }
    for (size_t index = 0; index < feed->stack->count; index++)
        list_add_name(&offered, feed->stack->layers[index].name);
    if (first && buffer_ok(&lacking, error) && buffer_ok(&offered, error))
        fail(error, NETLING_BAD_DATA,
             "no raster is given for %.*s. Name one as in %s=FILE, or hold the input still with "
             "--at %s=VALUE. The layers given are %.*s",
             (int)size_min(lacking.size, 400), lacking.bytes, first, first,
             (int)size_min(offered.size, 600), offered.bytes);
    buffer_free(&lacking);
    buffer_free(&offered);
    return !first;
}

static bool open_projections(Feed *feed, const char *wanted, netling_error *error) {
    RasterStack *stack = feed->stack;
    Crs crs;
    if (!wanted)
        return true;
    if (!stack->gdal->crs_parse(wanted, &crs, &stack->arena, error))
        return false;
    if (!stack->gdal->crs_differ(&stack->grid.crs, &crs))
        return true;
    watch_note(stack->watch, "The model takes its coordinates in %s: reprojecting.", crs.name);
    for (size_t worker = 0; worker < pool_size(stack->pool); worker++) {
        feed->batches[worker].projection =
            stack->gdal->projection_open(&stack->grid.crs, &crs, error);
        if (!feed->batches[worker].projection)
            return false;
    }
    return true;
}

bool feed_open_sparing(Feed *feed, const Model *model, RasterStack *stack, const bool *spared,
                       const netling_options *options, netling_error *error) {
    const size_t inputs = model->encoding.column_count;
    *feed = (Feed){model, stack, .sources = ARENA_NEW(&stack->arena, Source, inputs)};
    const Matching matching = {model->schema.columns, inputs, stack, feed->sources};
    if (!hold_inputs(&feed->held, model, options, &stack->arena, error))
        return false;
    for (size_t input = 0; input < inputs; input++) {
        const ColumnSpec *spec = &model->schema.columns[input];
        if (!feed->held.given[input] && !match_layer(&matching, input, error))
            return false;
        if (feed->held.given[input])
            feed->sources[input].kind = FEED_HELD;
        if (has_levels(spec) && feed->held.values[input] == UNKNOWN_LEVEL)
            watch_note(stack->watch, "The model has never seen the %s that --at gives.",
                       spec->name);
    }
    const char *wanted_crs = find_coordinates(feed);
    for (size_t input = 0; spared && input < inputs; input++) {
        if (spared[input] && feed->sources[input].kind == FEED_NONE)
            feed->sources[input].kind = FEED_HELD;
    }
    Crs crs;
    if (!check_all_fed(feed, error) || !stack_given_crs(stack, options, &crs, error) ||
        !align_matched(&matching, &crs, error))
        return false;
    return make_batches(feed, error) && open_projections(feed, wanted_crs, error);
}

bool feed_open(Feed *feed, const Model *model, RasterStack *stack, const netling_options *options,
               netling_error *error) {
    return feed_open_sparing(feed, model, stack, NULL, options, error);
}

void feed_note_unknown(const Feed *feed) {
    for (size_t input = 0; input < feed->model->encoding.column_count; input++) {
        const ColumnSpec *spec = &feed->model->schema.columns[input];
        size_t cells = 0;
        for (size_t worker = 0; worker < pool_size(feed->stack->pool); worker++)
            cells += feed->batches[worker].unknown[input];
        if (cells)
            watch_note(feed->stack->watch,
                       "In %zu %s, %s is a category that the model has never seen; it knows %zu, "
                       "such as \"%s\".",
                       cells, cells == 1 ? "cell" : "cells", spec->name, spec->level_count,
                       spec->levels[0]);
    }
}

void feed_close(Feed *feed) {
    for (size_t worker = 0; feed->batches && worker < pool_size(feed->stack->pool); worker++)
        feed->stack->gdal->projection_close(feed->batches[worker].projection);
}
