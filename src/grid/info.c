/* What rasters hold: their grids, and a summary of each layer. */
#include "base/arithmetic.h"
#include "grid/job.h"
#include "table/range.h"

enum { MOST_CODES = 64 };

typedef struct {
    size_t cells;
    double sum;
    Range range;
    size_t code_count; /* past MOST_CODES once there are too many, or one is not whole */
    struct Code {
        double value;
        size_t cells;
    } codes[MOST_CODES]; /* in rising order */
} Census;

typedef struct {
    size_t layers;
    Census *parts; /* for each worker and layer */
    Census *whole;
} Count;

static void count_code(Census *census, double value, size_t cells) {
    size_t place = 0;
    while (place < census->code_count && census->codes[place].value < value)
        place++;
    if (place == census->code_count || census->codes[place].value != value) {
        if (value != floor(value) || census->code_count == MOST_CODES) {
            census->code_count = MOST_CODES + 1;
            return;
        }
        memmove(census->codes + place + 1, census->codes + place,
                (census->code_count++ - place) * sizeof *census->codes);
        census->codes[place] = (struct Code){value, 0};
    }
    census->codes[place].cells += cells;
}

static bool count_piece(void *context, size_t worker, const Piece *piece, netling_error *error) {
    (void)error;
    const Count *count = context;
    for (size_t layer = 0; layer < count->layers; layer++) {
        Census census = {.range = range_empty()};
        for (size_t index = 0; index < window_cells(piece->window); index++) {
            double value = cell_at(piece->layers[layer], index);
            if (isnan(value))
                continue;
            census.cells++;
            census.sum += value;
            census.range = range_add(census.range, value);
            if (census.code_count <= MOST_CODES)
                count_code(&census, value, 1);
        }
        count->parts[worker * count->layers + layer] = census;
    }
    return true;
}

static void add_piece(void *context, size_t worker, const Piece *piece) {
    (void)piece;
    const Count *count = context;
    for (size_t layer = 0; layer < count->layers; layer++) {
        const Census *part = &count->parts[worker * count->layers + layer];
        Census *whole = &count->whole[layer];
        whole->range = whole->cells ? range_join(whole->range, part->range) : part->range;
        whole->cells += part->cells;
        whole->sum += part->sum;
        if (part->code_count > MOST_CODES)
            whole->code_count = part->code_count;
        for (size_t code = 0; whole->code_count <= MOST_CODES && code < part->code_count; code++)
            count_code(whole, part->codes[code].value, part->codes[code].cells);
    }
}

static json_t *layer_json(const RasterLayer *layer, const Census *census) {
    const Band *band = layer->band;
    json_t *codes = census->code_count <= MOST_CODES ? json_array() : json_null();
    for (size_t index = 0; census->code_count <= MOST_CODES && index < census->code_count;
         index++) {
        const struct Code *code = &census->codes[index];
        json_push(&codes,
                  json_pack("{sf sI ss?}", "code", code->value, "cells", (json_int_t)code->cells,
                            "name", legend_label(&band->legend, 0, code->value)));
    }
    return json_pack("{ss? sI ss so so so sI so so so so}", "name", layer->name, "band",
                     (json_int_t)band->number, "type", band->type, "no_data",
                     json_measure(band->has_no_data ? band->no_data : NAN), "scale",
                     json_measure(band->scale), "offset", json_measure(band->offset), "cells",
                     (json_int_t)census->cells, "min", json_measure(census->range.least), "max",
                     json_measure(census->range.most), "mean",
                     json_measure(census->sum / (double)census->cells), "codes", codes);
}

/* The layers of one file, on its own grid. */
static json_t *file_json(const RasterStack *all, Span span, netling_error *error) {
    static const char *const PLACEMENTS[] = {"same", "shifted", "resampled", "reprojected",
                                             "apart"};
    RasterStack stack = {
        all->gdal,          all->watch, all->pool, all->files, all->layers + span.first,
        .count = span.count};
    const RasterFacts *facts = &stack.layers->file->facts;
    Count count = {span.count, ARENA_NEW(&stack.arena, Census, span.count * pool_size(stack.pool)),
                   ARENA_NEW(&stack.arena, Census, span.count)};
    const Sweep sweep = {&stack, grid_window(&facts->grid), .work = count_piece,
                         .collect = add_piece, .context = &count};
    json_t *json = NULL;
    if (stack_align(&stack, NULL, NULL, error) && sweep_run(&sweep, error)) {
        json_t *layers = json_array();
        for (size_t layer = 0; layer < span.count; layer++)
            json_push(&layers, layer_json(&stack.layers[layer], &count.whole[layer]));
        json = grid_json(&facts->grid);
        Placement placement = all->gdal->place(&facts->grid, &all->layers->file->facts.grid);
        json_merge(&json,
                   json_pack("{ss ss s[II] ss so}", "file",
                             readable_name(text_of(stack.layers->file->address), &stack.arena),
                             "format", facts->format, "block", (json_int_t)facts->block_width,
                             (json_int_t)facts->block_height, "alignment",
                             PLACEMENTS[placement.kind], "layers", layers));
        if (!json)
            fail_memory(error);
    }
    file_release(all, stack.layers->file);
    arena_free(&stack.arena);
    return json;
}

json_t *grid_info(GridJob *job, netling_error *error) {
    const RasterStack *stack = &job->stack;
    if (!job_add_inputs(job, false, error))
        return NULL;
    json_t *files = json_array();
    for (size_t first = 0, end = 0; files && first < stack->count; first = end) {
        while (end < stack->count && stack->layers[end].file == stack->layers[first].file)
            end++;
        watch_stage(stack->watch, "reading");
        json_push(&files, file_json(stack, (Span){first, end - first}, error));
    }
    return files ? json_pack("{so}", "rasters", files) : NULL;
}
