/* Which layer of a stack of rasters gives each of a model's columns. */
#include "model/layers.h"

#include "base/arithmetic.h"
#include "base/number.h"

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
static int claim(const Matching *matching, const RasterLayer *layer, size_t input) {
    const ColumnSpec *specs = matching->specs;
    Arena arena = {0};
    int own = fitness(layer, specs[input].name, &arena);
    for (size_t other = 0; own && other < matching->count; other++) {
        int theirs = other == input ? 0 : fitness(layer, specs[other].name, &arena);
        own = theirs >= own ? 0 : own;
    }
    arena_free(&arena);
    return own;
}

bool match_layer(const Matching *matching, size_t input, netling_error *error) {
    const RasterStack *stack = matching->stack;
    const ColumnSpec *spec = &matching->specs[input];
    const RasterLayer *rival = NULL;
    Source *source = &matching->sources[input];
    int best = 0;
    for (size_t index = 0; index < stack->count; index++) {
        int own = claim(matching, &stack->layers[index], input);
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

void list_add_name(Buffer *list, const char *name) {
    buffer_add(list, ", ", list->size ? 2 : 0);
    buffer_add(list, name, strlen(name));
}

/* A model of coordinates alone still takes its grid, and its cells with data, from the first. */
static bool keep_needed_layers(const Matching *matching, netling_error *error) {
    RasterStack *stack = matching->stack;
    const size_t inputs = matching->count;
    bool any_needed = false;
    for (size_t input = 0; input < inputs; input++)
        any_needed |= matching->sources[input].kind == FEED_LAYER;
    Buffer unused = {0};
    size_t kept = 0;
    for (size_t index = 0; index < stack->count; index++) {
        RasterLayer layer = stack->layers[index];
        Source *source = matching->sources;
        while (source < matching->sources + inputs &&
               !(source->kind == FEED_LAYER && source->layer == index))
            source++;
        if (source < matching->sources + inputs) {
            layer.nearest = has_levels(&matching->specs[source - matching->sources]);
            source->layer = kept;
        } else if (layer.is_named && any_needed) {
            buffer_free(&unused);
            return fail(error, NETLING_BAD_OPTION,
                        "the model has no input \"%s\" left for %s; `netling show` lists them",
                        layer.name, layer.file->address);
        } else if (any_needed || index > 0) {
            list_add_name(&unused, layer.name);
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

bool align_matched(const Matching *matching, const Crs *crs, netling_error *error) {
    RasterStack *stack = matching->stack;
    if (!keep_needed_layers(matching, error) || !stack_align(stack, NULL, crs, error))
        return false;
    for (size_t input = 0; input < matching->count; input++) {
        Source *source = &matching->sources[input];
        if (source->kind == FEED_LAYER && has_levels(&matching->specs[input]))
            source->way =
                choose_way(&stack->layers[source->layer].band->legend, &matching->specs[input]);
    }
    return true;
}
