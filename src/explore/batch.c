/* A piece's cells as cases for a model, read as `predict` reads the cells of a table. */
#include "base/random.h"
#include "explore/feed.h"
#include "table/category.h"
#include "table/cell.h"

enum { KNOWN_CODES = 1024 };

struct KnownCode {
    double code, level;
};

bool make_batches(Feed *feed, netling_error *error) {
    Arena *arena = &feed->stack->arena;
    const size_t inputs = feed->model->encoding.column_count;
    feed->batches = ARENA_NEW(arena, Batch, pool_size(feed->stack->pool));
    for (size_t worker = 0; !arena->failed && worker < pool_size(feed->stack->pool); worker++) {
        Batch *batch = &feed->batches[worker];
        batch->places = ARENA_NEW(arena, uint32_t, BATCH_CELLS);
        batch->columns = ARENA_NEW(arena, Values, inputs);
        batch->rooms = ARENA_NEW(arena, double *, inputs + 2);
        batch->known = ARENA_NEW(arena, struct KnownCode *, inputs);
        batch->unknown = ARENA_NEW(arena, size_t, inputs);
        for (size_t room = 0; !arena->failed && room < inputs + 2; room++)
            batch->rooms[room] = ARENA_NEW(arena, double, BATCH_CELLS);
        for (size_t input = 0; !arena->failed && input < inputs; input++) {
            size_t count = has_levels(&feed->model->schema.columns[input]) ? KNOWN_CODES : 0;
            batch->known[input] = ARENA_NEW(arena, struct KnownCode, count);
            for (size_t index = 0; !arena->failed && index < count; index++)
                batch->known[input][index].code = NAN;
        }
    }
    return arena_ok(arena, error);
}

/* Sets `places`, and returns how many cells have data in every layer. */
static size_t find_complete(const Feed *feed, const Piece *piece, Span span, uint32_t *places) {
    size_t layer = 0;
    while (layer < feed->stack->count && piece->is_full[layer])
        layer++;
    if (layer == feed->stack->count)
        return span.count;
    uint32_t voids[BATCH_CELLS] = {0};
    for (; layer < feed->stack->count; layer++) {
        if (piece->is_full[layer])
            continue;
        const Cells cells = cells_from(piece->layers[layer], span.first);
        for (size_t index = 0; cells.floats && index < span.count; index++)
            voids[index] |= -(uint32_t)(cells.floats[index] != cells.floats[index]);
        for (size_t index = 0; cells.doubles && index < span.count; index++)
            voids[index] |= cells.doubles[index] != cells.doubles[index];
    }
    uint32_t any = 0;
    for (size_t index = 0; index < span.count; index++)
        any |= voids[index];
    size_t count = 0;
    for (size_t index = 0; any && index < span.count; index++) {
        places[count] = (uint32_t)(span.first + index);
        count += !voids[index];
    }
    return any ? count : span.count;
}

/* Moves the batch's cells to the front of their span. */
static Cells pack(const Batch *batch, Cells cells, Span span) {
    const size_t count = batch->is_whole ? 0 : batch->cases.count;
    for (size_t index = 0; index < count; index++)
        cell_set(cells, span.first + index, cell_at(cells, batch->places[index]));
    return cells_from(cells, span.first);
}

static double level_of(const Feed *feed, size_t input, const Column *codes, double code) {
    const Source *source = &feed->sources[input];
    const Legend *legend = &feed->stack->layers[source->layer].band->legend;
    const char *label = source->way == NOT_FOUND ? NULL : legend_label(legend, source->way, code);
    char room[VALUE_TEXT_SIZE];
    Arena scratch = {0};
    double level = UNKNOWN_LEVEL;
    cell_read(&feed->model->schema.columns[input],
              label ? text_trim(text_of(label)) : value_text(codes, code, room), &scratch, &level);
    arena_free(&scratch);
    return level;
}

static void translate(const Feed *feed, Batch *batch, size_t input, const Column *codes) {
    double *levels = batch->rooms[input];
    size_t unknown = 0;
    for (size_t index = 0; index < batch->cases.count; index++) {
        double code = value_at(&codes->values, index);
        size_t slot =
            code >= 0 && code < KNOWN_CODES ? (size_t)code : scramble(bits_of(code)) % KNOWN_CODES;
        struct KnownCode *known = &batch->known[input][slot];
        if (known->code != code)
            *known = (struct KnownCode){code, level_of(feed, input, codes, code)};
        levels[index] = known->level;
        unknown += known->level == UNKNOWN_LEVEL;
    }
    batch->unknown[input] += unknown;
}

static Values from_layer(const Feed *feed, Batch *batch, size_t input, Cells cells) {
    const ColumnSpec *spec = &feed->model->schema.columns[input];
    const Column column = {.values = {cells.doubles, cells.floats, 1}};
    double *room = batch->rooms[input];
    if (has_levels(spec)) {
        translate(feed, batch, input, &column);
    } else if (spec->code_count) {
        for (size_t index = 0; index < batch->cases.count; index++)
            room[index] = cell_at(cells, index);
        blank_codes(spec, room, batch->cases.count);
    } else {
        return column.values;
    }
    return (Values){.doubles = room, .stride = 1};
}

static void find_centres(const Feed *feed, const Batch *batch, const Piece *piece, Span span,
                         double *x, double *y) {
    const Window window = piece->padded;
    for (size_t index = 0; index < batch->cases.count; index++) {
        uint32_t place = batch->is_whole ? (uint32_t)(span.first + index) : batch->places[index];
        uint32_t column = place % (uint32_t)window.width;
        uint32_t row = place / (uint32_t)window.width;
        grid_point(&feed->stack->grid, (double)(window.column + column) + 0.5,
                   (double)(window.row + row) + 0.5, &x[index], &y[index]);
    }
    if (batch->projection)
        feed->stack->gdal->project(batch->projection, batch->cases.count, x, y);
}

const Batch *feed_batch(const Feed *feed, size_t worker, const Piece *piece, Span span) {
    const size_t inputs = feed->model->encoding.column_count;
    Batch *batch = &feed->batches[worker];
    batch->cases =
        (Cases){batch->columns, .count = find_complete(feed, piece, span, batch->places)};
    batch->is_whole = batch->cases.count == span.count;
    double *const *centres = batch->rooms + inputs;
    bool has_centres = false;
    for (size_t input = 0; batch->cases.count && input < inputs; input++) {
        const Source *source = &feed->sources[input];
        if (source->kind == FEED_HELD) {
            batch->columns[input] = feed->held.inputs.columns[input].values;
        } else if (source->kind == FEED_LAYER) {
            Cells cells = pack(batch, piece->layers[source->layer], span);
            batch->columns[input] = from_layer(feed, batch, input, cells);
        } else {
            if (!has_centres)
                find_centres(feed, batch, piece, span, centres[0], centres[1]);
            has_centres = true;
            batch->columns[input] =
                (Values){.doubles = centres[source->kind == FEED_Y], .stride = 1};
        }
    }
    return batch;
}
