/* A model's predictions for every cell of a stack of rasters. */
#include "base/options.h"
#include "explore/feed.h"
#include "explore/style.h"
#include "model/predictor.h"
#include "raster/extent.h"

typedef struct {
    _Alignas(64) double *predictions;
    size_t cells, outside;
    Range range; /* of the first band */
} Tally;

typedef struct {
    const Model *model;
    RasterStack stack;
    Feed feed;
    RasterOutput output;
    bool bare;
    size_t width;    /* of a prediction */
    size_t *columns; /* of a prediction, for each band */
    Classes classes; /* none unless the model names them */
    Predictor *predictors;
    Tally *tallies;
} Map;

static bool choose_bands(Map *map, const netling_options *options, netling_error *error) {
    Arena *arena = &map->stack.arena;
    const char **all = map->model->output_names[map->bare];
    const char **names = ARENA_NEW(arena, const char *, map->width);
    map->columns = ARENA_NEW(arena, size_t, map->width);
    Table table = {.column_count = map->width, .columns = ARENA_NEW(arena, Column, map->width)};
    for (size_t column = 0; !arena->failed && column < map->width; column++) {
        map->columns[column] = column;
        table.columns[column].spec.name = all[column];
        dictionary_add(&table.names, text_of(all[column]), arena);
    }
    size_t count = map->width;
    if (!arena_ok(arena, error) ||
        (option_given(options, OPTION_BANDS) &&
         !table_find_list(&table, option_text(options, OPTION_BANDS), map->columns, &count, error)))
        return false;
    for (size_t band = 0; band < count; band++)
        names[band] = all[map->columns[band]];
    map->output.target.band_names = names;
    map->output.target.band_count = count;
    return count || fail(error, NETLING_BAD_OPTION, "--bands names no band");
}

static bool prepare(Map *map, const netling_options *options, netling_error *error) {
    Arena *arena = &map->stack.arena;
    const size_t workers = pool_size(map->stack.pool);
    if (!choose_bands(map, options, error))
        return false;
    if (model_names_classes(map->model))
        map->classes = classes_of(model_target_spec(map->model, 0), arena);
    if (map->columns[0] == 0) /* only the first band gets names and colours */
        map->output.target.classes = map->classes;
    map->predictors = predictors_make(map->model, map->bare, workers, arena);
    map->tallies = ARENA_NEW(arena, Tally, workers);
    for (size_t worker = 0; map->tallies && worker < workers; worker++)
        map->tallies[worker] =
            (Tally){ARENA_NEW(arena, double, BATCH_CELLS * map->width), .range = range_empty()};
    return arena_ok(arena, error);
}

static void fill_band(const Batch *batch, Span span, const double *values, size_t width,
                      float *band) {
    if (batch->is_whole) {
        for (size_t index = 0; index < span.count; index++)
            band[span.first + index] = (float)values[index * width];
        return;
    }
    cells_blank((Cells){.floats = band + span.first}, span.count);
    for (size_t index = 0; index < batch->cases.count; index++)
        band[batch->places[index]] = (float)values[index * width];
}

static void count_cells(const Map *map, Tally *tally, size_t count) {
    const Classes *classes = &map->classes;
    const size_t width = map->width;
    double *predictions = tally->predictions;
    for (size_t index = 0; classes->count && index < count; index++)
        if (!isnan(predictions[index * width]))
            predictions[index * width] = classes->codes[(size_t)predictions[index * width]];
    size_t outside = 0;
    for (size_t index = 0; !map->bare && index < count; index++)
        outside += predictions[index * width + width - 1] == 1;
    tally->cells += count;
    tally->outside += outside;
}

static bool map_piece(void *context, size_t worker, const Piece *piece, netling_error *error) {
    (void)error;
    const Map *map = context;
    Tally *tally = &map->tallies[worker];
    const size_t cells = window_cells(piece->window);
    for (size_t first = 0; first < cells; first += BATCH_CELLS) {
        const Span span = {first, size_min(BATCH_CELLS, cells - first)};
        const Batch *batch = feed_batch(&map->feed, worker, piece, span);
        predictor_run(&map->predictors[worker], batch->cases, tally->predictions);
        count_cells(map, tally, batch->cases.count);
        for (size_t band = 0; band < map->output.target.band_count; band++)
            fill_band(batch, span, tally->predictions + map->columns[band], map->width,
                      piece->bands + band * cells);
    }
    const Bounds bounds = map->model->kernels->bounds(piece->bands, cells);
    tally->range = range_join(tally->range, (Range){bounds.least, bounds.most});
    return true;
}

static Tally total(const Map *map) {
    Tally sum = {.range = range_empty()};
    for (size_t worker = 0; worker < pool_size(map->stack.pool); worker++) {
        sum.cells += map->tallies[worker].cells;
        sum.outside += map->tallies[worker].outside;
        sum.range = range_join(sum.range, map->tallies[worker].range);
    }
    return sum;
}

static json_t *map_json(const Map *map) {
    const RasterTarget *target = &map->output.target;
    const Tally sum = total(map);
    json_t *report = grid_json(&target->grid);
    json_merge(&report,
               json_pack("{so sI sI so so so}", "bands",
                         json_strings(target->band_names, target->band_count), "cells",
                         (json_int_t)sum.cells, "empty",
                         (json_int_t)(target->grid.width * target->grid.height - sum.cells),
                         "outside", map->bare ? json_null() : json_integer((json_int_t)sum.outside),
                         "min", json_measure(sum.range.least), "max",
                         json_measure(sum.range.most)));
    json_t *codes = json_array();
    for (size_t index = 0; index < target->classes.count; index++)
        json_push(&codes, json_pack("{sI ss}", "code", (json_int_t)target->classes.codes[index],
                                    "name", target->classes.names[index]));
    json_merge(&report, json_pack("{so}", "classes", codes));
    json_merge_text(&report, "kind", model_kind(map->model));
    return report;
}

static bool draw(Map *map, const char *path, const netling_options *options, netling_error *error) {
    Sweep sweep = {&map->stack, .work = map_piece, .context = map, .output = &map->output};
    if (!prepare(map, options, error) ||
        !feed_open(&map->feed, map->model, &map->stack, options, error) ||
        !choose_window(&map->stack.grid, options, &sweep.area, error))
        return false;
    map->output.target.grid = grid_part(&map->stack.grid, sweep.area);
    if (!raster_output_open(&map->output, path, &map->stack, options, error) ||
        !sweep_run(&sweep, error))
        return false;
    feed_note_unknown(&map->feed);
    /* A part of a large area may well be all sea. */
    bool is_part = option_given(options, OPTION_WINDOW) || option_given(options, OPTION_EXTENT);
    if (!total(map).cells && !is_part)
        return fail(error, NETLING_BAD_DATA,
                    "no cell has data in every layer; `netling grid info` shows what each holds");
    return write_style(&map->output, total(map).range, error);
}

char *netling_map(const netling_model *model, const char *const *rasters, size_t count,
                  const char *output, const netling_options *options, netling_error *error) {
    Watch watch;
    watch_start(&watch, options, "mapping");
    Map map = {.model = model, .bare = option_flag(options, OPTION_BARE)};
    map.width = model_width(model, map.bare);
    bool ok = stack_start(&map.stack, options, &watch, error) &&
              (count || fail(error, NETLING_BAD_OPTION, "a map needs at least one raster")) &&
              stack_add(&map.stack, rasters, count, error) && draw(&map, output, options, error);
    char *report =
        raster_output_finish(&map.output, ok, error) ? json_finish(map_json(&map), error) : NULL;
    feed_close(&map.feed);
    stack_close(&map.stack);
    return report;
}
