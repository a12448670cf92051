/* A table as a model of a series sees it. Nothing in a row depends on later rows. */
#include "model/series.h"

static double *blank_column(Values *column, size_t rows, double value, Arena *arena) {
    double *cells = ARENA_NEW(arena, double, rows + 1);
    for (size_t row = 0; cells && row < rows; row++)
        cells[row] = value;
    *column = (Values){.doubles = cells, .stride = 1};
    return cells;
}

static void lag_input(const Lagged *lagged, const Series *series, size_t targets, Lag lag,
                      double *cells) {
    const Timeline *timeline = &lagged->timeline;
    const Values *source = &lagged->sources[lag.source];
    for (size_t place = 0; place < timeline->count; place++) {
        const size_t row = timeline->rows[place];
        const size_t known = timeline_known(timeline, source, place, lag.back,
                                            lag.back ? series_patience(series) : 0);
        size_t *staleness = &lagged->staleness[row];
        if (known != NOT_FOUND)
            cells[row] = value_at(source, timeline->rows[known]);
        if (lag.source < targets && known == NOT_FOUND)
            *staleness = SIZE_MAX;
        else if (lag.source < targets && lag.back == series->horizon)
            *staleness = size_max(
                *staleness, (size_t)(timeline->steps[place] - timeline->steps[known]) - lag.back);
    }
}

bool lag_sources(Lagged *lagged, const Series *series, size_t targets, size_t rows, Arena *arena,
                 netling_error *error) {
    const size_t inputs = series->input_count + series->memory;
    lagged->columns = ARENA_NEW(arena, Values, inputs + targets);
    lagged->staleness = ARENA_NEW(arena, size_t, rows + 1);
    if (!arena_ok(arena, error))
        return false;
    for (size_t row = 0; row < rows; row++)
        lagged->staleness[row] = SIZE_MAX;
    for (size_t place = 0; place < lagged->timeline.count; place++)
        lagged->staleness[lagged->timeline.rows[place]] = 0;
    for (size_t input = 0; input < series->input_count; input++) {
        double *cells = blank_column(&lagged->columns[input], rows, NAN, arena);
        const Lag lag = series->inputs[input];
        if (cells && lag.source < series->sources.count)
            lag_input(lagged, series, targets, lag, cells);
        for (size_t row = 0; cells && lag.source == series->sources.count && row < rows; row++)
            cells[row] = time_at(lagged->times, row);
    }
    for (size_t target = 0; target < targets; target++) {
        double *cells = blank_column(&lagged->columns[inputs + target], rows, NAN, arena);
        for (size_t row = 0; cells && row < rows; row++) {
            if (lagged->staleness[row] <= MOST_STALENESS)
                cells[row] = value_at(&lagged->sources[target], row);
        }
    }
    return arena_ok(arena, error);
}

void remember(Predictor *predictor, Cases cases, double *next, size_t stride) {
    const Member *member = predictor->model->members;
    const Layer *layer = &member->net.layers[MEMORY_LAYER];
    Pass *pass = &predictor->pass;
    for (size_t done = 0; done < cases.count; done += TILE_ROWS) {
        predictor_encode(predictor, cases_tile(cases, done));
        pass->inputs = predictor->features;
        pass_forward(pass, &member->net, member->weights);
        const float *units = pass_layer(pass, layer);
        for (size_t unit = 0; unit < layer->size; unit++) {
            for (size_t lane = 0; lane < pass->rows; lane++)
                next[unit * stride + done + lane] = units[unit * pass->stride + lane];
        }
    }
}

bool recall(const Lagged *lagged, const Model *model, size_t rows, Arena *arena,
            netling_error *error) {
    const Series *series = model->series;
    const Timeline *timeline = &lagged->timeline;
    const size_t units = series->memory;
    Predictor *predictor = predictors_make(model, true, 1, arena);
    double *memory = ARENA_NEW(arena, double, (rows + 1) * units);
    if (!arena_ok(arena, error))
        return false;
    for (size_t cell = 0; cell < rows * units; cell++)
        memory[cell] = FIRST_MEMORY;
    for (size_t unit = 0; unit < units; unit++)
        lagged->columns[series->input_count + unit] =
            (Values){.doubles = memory + unit, .stride = units};
    for (size_t place = 0; place + 1 < timeline->count; place++) {
        if (lagged->staleness[timeline->rows[place]] <= MOST_STALENESS)
            remember(predictor, (Cases){lagged->columns, timeline->rows, place, 1},
                     memory + timeline->rows[place + 1] * units, 1);
    }
    return true;
}

bool lag_table(Lagged *lagged, const Model *model, const Table *table, Watch *watch, Arena *arena,
               netling_error *error) {
    const Series *series = model->series;
    Values *sources = ARENA_NEW(arena, Values, series->sources.count);
    Clock clock = series->clock;
    if (!arena_ok(arena, error) ||
        !schema_apply(&series->sources, series->sources.count, table, sources, arena, error))
        return false;
    *lagged = (Lagged){.sources = sources, .times = series_times(series, sources)};
    if (!timeline_make(&lagged->timeline, table, lagged->times, &clock, arena, error))
        return false;
    timeline_note(&lagged->timeline, table, watch);
    return lag_sources(lagged, series, model->target_count, table->rows, arena, error) &&
           (!series->memory || recall(lagged, model, table->rows, arena, error));
}

bool needs_lagging(const Model *model, const Table *table) {
    for (size_t input = 0; model->series && input < model->encoding.column_count; input++) {
        if (dictionary_find(&table->names, text_of(model->schema.columns[input].name)) == NOT_FOUND)
            return true;
    }
    return false;
}

/* Without a target's newest value there is no prediction. With an older one it is flagged. */
static void mark_stale(const Lagged *lagged, const Model *model, size_t row, bool bare,
                       double *prediction) {
    const size_t width = model_width(model, bare);
    bool is_blind = false;
    for (size_t target = 0; target < model->target_count; target++)
        is_blind |=
            isnan(value_at(&lagged->columns[newest_input(model->series, target)], row)) != 0;
    for (size_t column = 0; is_blind && column < width; column++)
        prediction[column] = NAN;
    if (!bare && lagged->staleness[row] > model->series->staleness)
        prediction[width - 1] = 1;
}

bool predict_series(const Model *model, const Table *table, bool bare, double *predictions,
                    Pool *pool, Watch *watch, netling_error *error) {
    Arena arena = {0};
    Lagged lagged;
    Predictor *predictors = predictors_make(model, bare, pool_size(pool), &arena);
    const bool ok = lag_table(&lagged, model, table, watch, &arena, error);
    if (ok)
        predictors_run(predictors, (Cases){.columns = lagged.columns, .count = table->rows},
                       predictions, pool, watch);
    for (size_t row = 0; ok && row < table->rows; row++)
        mark_stale(&lagged, model, row, bare, predictions + row * model_width(model, bare));
    arena_free(&arena);
    return ok;
}
