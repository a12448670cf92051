/* Finding where each of a model's inputs comes from. */
#include "explore/feed.h"

#include "base/number.h"
#include "table/coordinates.h"

/* How well a layer answers to a name: by NAME=, stem or band name; exactly, or in other case. */
static int fitness(const RasterLayer *layer, const char *name, Arena *arena) {
    const char *const names[] = {layer->name, layer->alias};
    const char *folded = text_fold(text_of(name), arena);
    for (int index = 0; index < 4; index++) {
        const char *own = names[index % 2];
        const bool loosely = index >= 2;
        if (own && loosely)
            own = text_valid_length(text_of(own)) == strlen(own) ? text_fold(text_of(own), arena)
                                                                 : NULL;
        if (own && folded && strcmp(own, loosely ? folded : name) == 0)
            return 4 - index + (layer->is_named ? 4 : 0);
    }
    return 0;
}

/* A layer that another input names better is not free: CO must not serve for Co too. */
static int claim(const Feed *feed, const RasterLayer *layer, size_t input) {
    const ColumnSpec *specs = feed->model->schema.columns;
    Arena arena = {0};
    int own = fitness(layer, specs[input].name, &arena);
    for (size_t other = 0; own && other < feed->model->encoding.column_count; other++) {
        int theirs = other == input ? 0 : fitness(layer, specs[other].name, &arena);
        own = theirs >= own ? 0 : own;
    }
    arena_free(&arena);
    return own;
}

static bool find_layer(Feed *feed, size_t input, netling_error *error) {
    const RasterStack *stack = feed->stack;
    const ColumnSpec *spec = &feed->model->schema.columns[input];
    const RasterLayer *rival = NULL;
    Source *source = &feed->sources[input];
    int best = 0;
    for (size_t index = 0; index < stack->count; index++) {
        int own = claim(feed, &stack->layers[index], input);
        if (own > best)
            *source = (Source){FEED_LAYER, index, NOT_FOUND};
        if (own && own >= best)
            rival = own == best ? &stack->layers[index] : NULL;
        best = own > best ? own : best;
    }
    if (rival)
        return fail(error, NETLING_BAD_OPTION,
                    "both %s and %s could be the input \"%s\"; say which with %s=FILE",
                    stack->layers[source->layer].file->address, rival->file->address, spec->name,
                    spec->name);
    return !best || spec->type != COLUMN_DATE ||
           fail(error, NETLING_BAD_OPTION,
                "\"%s\" is a date, which a raster cannot give; hold it with --at %s=VALUE",
                spec->name, spec->name);
}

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

static void add_name(Buffer *list, const char *name) {
    buffer_add(list, ", ", list->size ? 2 : 0);
    buffer_add(list, name, strlen(name));
}

static bool check_all_fed(const Feed *feed, netling_error *error) {
    const char *first = NULL;
    Buffer lacking = {0};
    Buffer offered = {0};
    for (size_t input = 0; input < feed->model->encoding.column_count; input++) {
        const char *name = feed->model->schema.columns[input].name;
        if (feed->sources[input].kind != FEED_NONE)
            continue;
        add_name(&lacking, name);
        first = first ? first : name;
    }
    for (size_t index = 0; index < feed->stack->count; index++)
        add_name(&offered, feed->stack->layers[index].name);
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

/* A model of coordinates alone still takes its grid, and its cells with data, from the first. */
static bool keep_needed_layers(Feed *feed, netling_error *error) {
    RasterStack *stack = feed->stack;
    const size_t inputs = feed->model->encoding.column_count;
    bool any_needed = false;
    for (size_t input = 0; input < inputs; input++)
        any_needed |= feed->sources[input].kind == FEED_LAYER;
    Buffer unused = {0};
    size_t kept = 0;
    for (size_t index = 0; index < stack->count; index++) {
        RasterLayer layer = stack->layers[index];
        Source *source = feed->sources;
        while (source < feed->sources + inputs &&
               !(source->kind == FEED_LAYER && source->layer == index))
            source++;
        if (source < feed->sources + inputs) {
            layer.nearest = has_levels(&feed->model->schema.columns[source - feed->sources]);
            source->layer = kept;
        } else if (layer.is_named && any_needed) {
            buffer_free(&unused);
            return fail(error, NETLING_BAD_OPTION,
                        "the model has no input \"%s\" left for %s; `netling show` lists them",
                        layer.name, layer.file->address);
        } else if (any_needed || index > 0) {
            add_name(&unused, layer.name);
            continue;
        }
        stack->layers[kept++] = layer;
    }
    stack->count = kept;
    if (unused.size)
        watch_note(stack->watch, "Not used by the model: %.*s.", (int)unused.size, unused.bytes);
    buffer_free(&unused);
    return true;
}

static bool is_level(const ColumnSpec *spec, Text text) {
    Arena scratch = {0};
    bool known = matcher_find(spec->matcher, text, &scratch) != NOT_FOUND;
    arena_free(&scratch);
    return known;
}

/* The model may know a layer's categories by their codes, or by any column of its legend. */
static size_t choose_way(const Legend *legend, const ColumnSpec *spec) {
    size_t best = NOT_FOUND;
    size_t most = 0;
    for (size_t entry = 0; entry < legend->count; entry++) {
        char digits[NUMBER_TEXT_SIZE];
        most += is_level(spec, text_between(digits, number_write(digits, legend->codes[entry])));
    }
    for (size_t way = 0; way < legend->ways; way++) {
        size_t known = 0;
        for (size_t entry = 0; entry < legend->count; entry++)
            known += is_level(spec, text_of(legend->labels[way * legend->count + entry]));
        best = known > most ? way : best;
        most = size_max(most, known);
    }
    return best;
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
    if (!hold_inputs(&feed->held, model, options, &stack->arena, error))
        return false;
    for (size_t input = 0; input < inputs; input++) {
        const ColumnSpec *spec = &model->schema.columns[input];
        if (!feed->held.given[input] && !find_layer(feed, input, error))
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
    if (!check_all_fed(feed, error) || !keep_needed_layers(feed, error) ||
        !stack_given_crs(stack, options, &crs, error) || !stack_align(stack, NULL, &crs, error))
        return false;
    for (size_t input = 0; input < inputs; input++) {
        Source *source = &feed->sources[input];
        if (source->kind == FEED_LAYER && has_levels(&model->schema.columns[input]))
            source->way = choose_way(&stack->layers[source->layer].band->legend,
                                     &model->schema.columns[input]);
    }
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
