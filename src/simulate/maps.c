/* Scenarios in every cell of a stack of rasters. All cells share their draws. */
#include "base/number.h"
#include "base/order.h"
#include "explore/feed.h"
#include "raster/extent.h"
#include "simulate/shares.h"
#include "simulate/simulate.h"

enum { MOST_BANDS = 500 };

/* One worker's cell. Its results are listed once with their names, and then for every cell. */
typedef struct {
    _Alignas(64) const Study *study;
    Crew crew;
    double *origins, *lines, *sorted;
    Shares shares;
    double values[MOST_BANDS];
    Range ranges[MOST_BANDS];
    size_t listed, cells;

    const char **names; /* NULL unless they are being listed */
    Arena *arena;
    const char *scenario, *output, *series;
} Cell;

typedef struct {
    Study *study;
    RasterStack stack;
    Feed feed;
    RasterOutput output;
    Cell *cells; /* for each worker */
} Atlas;

static void list(Cell *cell, double value, const char *measure, const char *detail) {
    const size_t band = cell->listed++;
    if (band >= MOST_BANDS)
        return;
    cell->values[band] = value;
    if (cell->names)
        cell->names[band] =
            arena_format(cell->arena, "%s%s%s%s_%s%s", cell->scenario, *cell->output ? "_" : "",
                         cell->output, cell->series, measure, detail);
}

static void list_marked(Cell *cell, double value, const char *measure, double mark) {
    char digits[NUMBER_TEXT_SIZE + 1] = "";
    if (cell->names)
        *number_write(digits, mark) = '\0';
    list(cell, value, measure, digits);
}

/* Of the values, less those of `first` unless that is NULL. */
static void list_distribution(Cell *cell, const double *values, const double *first) {
    static const double NO_CHANGE = 0;
    const Study *study = cell->study;
    double *sorted = cell->sorted;
    size_t count = 0;
    double sum = 0;
    double squares = 0;
    for (size_t draw = 0; draw < study->draws; draw++) {
        sorted[count] = values[draw] - (first ? first[draw] : 0);
        count += isfinite(sorted[count]) != 0;
    }
    sort_doubles(sorted, count);
    for (size_t index = 0; index < count; index++)
        sum += sorted[index];
    const double mean = sum / (double)count;
    for (size_t index = 0; index < count; index++)
        squares += (sorted[index] - mean) * (sorted[index] - mean);
    const double deviation = count ? sqrt(squares / (double)size_max(count - 1, 1)) : NAN;
    cell->series = first ? "_difference" : "";
    list(cell, mean, "mean", "");
    list(cell, deviation / sqrt((double)count), "mean_error", "");
    list(cell, deviation, "sd", "");
    for (const double *level = study->levels; level < study->levels + study->level_count; level++)
        list_marked(cell, count ? quantile_of_sorted(sorted, count, *level) : NAN, "q",
                    round(*level * 1e10) / 1e8);
    for (size_t mark = 0; mark < (first ? 1 : study->threshold_count); mark++) {
        const double threshold = first ? NO_CHANGE : study->thresholds[mark];
        size_t above = 0;
        for (size_t index = 0; index < count; index++)
            above += sorted[index] > threshold;
        list_marked(cell, (double)above / (double)count, "above_", threshold);
    }
    cell->series = "";
}

static void list_shares(Cell *cell, const Scenario *scenario, size_t output) {
    const Study *study = cell->study;
    for (size_t factor = 0; study->share_draws && factor <= noise_factor(study); factor++) {
        if (!factor_varies(study, scenario, factor))
            continue;
        const Share *share = share_at(&cell->shares, study, factor, output);
        list(cell, share->first.value, "first_", factor_name(study, factor));
        list(cell, share->total.value, "total_", factor_name(study, factor));
    }
}

static void simulate_cell(Cell *cell) {
    const Study *study = cell->study;
    cell->listed = 0;
    for (size_t index = 0; index < study->scenario_count; index++) {
        const Scenario *scenario = &study->scenarios[index];
        double *lines = cell->lines + (index ? trial_lines(study) * study->draws : 0);
        crew_run(cell->crew, scenario, PLAIN_MIX, study->draws, lines);
        if (study->share_draws)
            shares_find(&cell->shares, cell->crew, scenario);
        cell->scenario = scenario->name;
        for (size_t output = 0; output < study->output_count; output++, lines += study->draws) {
            cell->output = study->output_names[output];
            list_distribution(cell, lines, NULL);
            if (index)
                list_distribution(cell, lines, cell->lines + output * study->draws);
            list_shares(cell, scenario, output);
        }
        double outside = 0;
        for (size_t draw = 0; draw < study->draws; draw++)
            outside += lines[draw];
        cell->output = "";
        list(cell, outside / (double)study->draws, "outside", "");
    }
}

static bool simulate_piece(void *context, size_t worker, const Piece *piece, netling_error *error) {
    const Atlas *atlas = context;
    Cell *cell = &atlas->cells[worker];
    const size_t size = window_cells(piece->window);
    const size_t bands = atlas->output.target.band_count;
    cells_blank((Cells){.floats = piece->bands}, bands * size);
    for (size_t first = 0; first < size; first += BATCH_CELLS) {
        const Batch *batch = feed_batch(&atlas->feed, worker, piece,
                                        (Span){first, size_min(BATCH_CELLS, size - first)});
        for (size_t index = 0; index < batch->cases.count; index++, cell->cells++) {
            const size_t place = batch->is_whole ? first + index : batch->places[index];
            for (size_t input = 0; input < study_inputs(atlas->study); input++)
                cell->origins[input] =
                    value_at(&batch->cases.columns[input], case_row(batch->cases, index));
            simulate_cell(cell);
            if (cell->crew.watch->cancelled)
                return fail_cancelled(error);
            for (size_t band = 0; band < bands; band++) {
                piece->bands[band * size + place] = (float)cell->values[band];
                cell->ranges[band] = range_add(cell->ranges[band], cell->values[band]);
            }
        }
    }
    return true;
}

static bool anything_varies(const Study *study) {
    bool varies = false;
    for (size_t index = 0; index < study->scenario_count; index++) {
        for (size_t factor = 0; factor <= noise_factor(study); factor++)
            varies |= factor_varies(study, &study->scenarios[index], factor);
    }
    return varies;
}

static bool make_cells(Atlas *atlas, netling_error *error) {
    const Study *study = atlas->study;
    Arena *arena = &atlas->stack.arena;
    const size_t workers = pool_size(atlas->stack.pool);
    Trial *trials = trials_make(study, workers, arena);
    atlas->cells = ARENA_NEW(arena, Cell, workers);
    for (size_t worker = 0; !arena->failed && worker < workers; worker++) {
        Cell *cell = &atlas->cells[worker];
        cell->study = study;
        cell->crew = (Crew){&trials[worker], NULL, atlas->stack.watch};
        cell->origins = arena_copy(arena, study->held.values, study_inputs(study), sizeof(double));
        cell->lines = ARENA_NEW(arena, double, 2 * trial_lines(study) * study->draws);
        cell->sorted = ARENA_NEW(arena, double, study->draws);
        shares_make(&cell->shares, study, arena);
        trials[worker].origins = cell->origins;
        for (size_t band = 0; band < MOST_BANDS; band++)
            cell->ranges[band] = range_empty();
    }
    return arena_ok(arena, error);
}

static bool name_bands(Atlas *atlas, netling_error *error) {
    Cell *cell = atlas->cells;
    cell->arena = &atlas->stack.arena;
    cell->names = ARENA_NEW(cell->arena, const char *, MOST_BANDS);
    simulate_cell(cell);
    atlas->output.target.band_names = cell->names;
    atlas->output.target.band_count = cell->listed;
    cell->names = NULL;
    return arena_ok(cell->arena, error) &&
           (cell->listed <= MOST_BANDS || fail(error, NETLING_BAD_OPTION,
                                               "the map would have %zu bands, and the limit is %d; "
                                               "ask for fewer scenarios, quantiles or shares",
                                               cell->listed, MOST_BANDS));
}

static size_t cells_done(const Atlas *atlas) {
    size_t cells = 0;
    for (size_t worker = 0; worker < pool_size(atlas->stack.pool); worker++)
        cells += atlas->cells[worker].cells;
    return cells;
}

/* The files that the scenarios name are inputs too. */
static bool check_output(const Study *study, const char *path, netling_error *error) {
    for (size_t index = 0; index < study_sources(study); index++) {
        const char *const *input = &study_source(study, index)->path;
        if (*input && !netling_check_output(path, input, 1, error))
            return false;
    }
    return true;
}

static bool draw(Atlas *atlas, const char *path, const netling_options *options,
                 netling_error *error) {
    Study *study = atlas->study;
    Sweep sweep = {&atlas->stack, .work = simulate_piece, .context = atlas,
                   .output = &atlas->output};
    bool *spared = ARENA_NEW(&atlas->stack.arena, bool, study_inputs(study));
    for (size_t input = 0; spared && input < study_inputs(study); input++)
        spared[input] = !study_needs(study, BASE_SOURCE, input);
    if (!anything_varies(study))
        study->draws = 1;
    if (!check_output(study, path, error) || !make_cells(atlas, error) ||
        !name_bands(atlas, error) ||
        !feed_open_sparing(&atlas->feed, study->model, &atlas->stack, spared, options, error) ||
        !choose_window(&atlas->stack.grid, options, &sweep.area, error))
        return false;
    atlas->output.target.grid = grid_part(&atlas->stack.grid, sweep.area);
    if (!raster_output_open(&atlas->output, path, &atlas->stack, options, error) ||
        !sweep_run(&sweep, error))
        return false;
    feed_note_unknown(&atlas->feed);
    return cells_done(atlas) ||
           window_cells(sweep.area) < atlas->stack.grid.width * atlas->stack.grid.height ||
           fail(error, NETLING_BAD_DATA,
                "no cell has data in every layer; `netling grid info` shows what each holds");
}

static json_t *atlas_json(const Atlas *atlas) {
    const RasterTarget *target = &atlas->output.target;
    json_t *bands = json_array();
    for (size_t band = 0; band < target->band_count; band++) {
        Range range = range_empty();
        for (size_t worker = 0; worker < pool_size(atlas->stack.pool); worker++)
            range = range_join(range, atlas->cells[worker].ranges[band]);
        json_push(&bands, json_pack("{ss so so}", "name", target->band_names[band], "min",
                                    json_measure(range.least), "max", json_measure(range.most)));
    }
    json_t *report = grid_json(&target->grid);
    json_merge(&report,
               json_pack("{sI so}", "cells", (json_int_t)cells_done(atlas), "bands", bands));
    return report;
}

json_t *map_study(Study *study, const char *output, const netling_options *options, Watch *watch,
                  netling_error *error) {
    Atlas atlas = {.study = study};
    const bool ok = stack_start(&atlas.stack, options, watch, error) &&
                    stack_add(&atlas.stack, study->rasters, study->raster_count, error) &&
                    draw(&atlas, output, options, error);
    const bool kept = raster_output_finish(&atlas.output, ok, error);
    json_t *report = kept ? atlas_json(&atlas) : NULL;
    if (kept && !report)
        fail_memory(error);
    feed_close(&atlas.feed);
    stack_close(&atlas.stack);
    return report;
}
