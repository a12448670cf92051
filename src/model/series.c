/* Which earlier values a model of a series takes, and how its file says so. */
#include "model/series.h"

#include "base/options.h"
#include "table/capacity.h"

enum { MOST_PACED_STEP = 1000000 }; /* in months or weekdays */

bool series_finish(Series *series, Arena *arena, netling_error *error) {
    const size_t untimed = series->sources.count - series->time_count;
    const size_t count = untimed * series->lags + (untimed - series->past_count) + series->dated;
    if (count > MOST_COLUMNS)
        return fail(
            error, NETLING_BAD_OPTION,
            "the lags would make %zu inputs, and the limit is %d; give fewer --lags or --inputs",
            count, MOST_COLUMNS);
    Lag *lag = series->inputs = ARENA_NEW(arena, Lag, count);
    series->input_count = count;
    for (size_t source = 0; lag && source < untimed; source++) {
        const bool is_past = source < series->past_count;
        for (size_t older = 0; older < series->lags + !is_past; older++)
            *lag++ = (Lag){source, (is_past ? series->horizon : 0) + older};
    }
    if (lag && series->dated)
        *lag = (Lag){series->sources.count, 0};
    return arena_ok(arena, error);
}

json_t *series_json(const Series *series) {
    return json_pack("{so sI sI sb sf sb sb sI sI sI sI}", "sources",
                     schema_to_json(&series->sources), "past", (json_int_t)series->past_count,
                     "times", (json_int_t)series->time_count, "dated", series->dated, "step",
                     series->clock.step, "in_months", series->clock.pace == PACE_MONTHS,
                     "in_weekdays", series->clock.pace == PACE_WEEKDAYS, "lags",
                     (json_int_t)series->lags, "horizon", (json_int_t)series->horizon, "staleness",
                     (json_int_t)series->staleness, "memory", (json_int_t)series->memory);
}

static bool read_size(const json_t *json, const char *key, double least, double most,
                      size_t *size) {
    const double value = json_measure_or(json_object_get(json, key), -1);
    *size = value >= least && value <= most ? (size_t)value : 0;
    return (double)*size == value && value >= least;
}

static bool are_alike(const ColumnSpec *a, const ColumnSpec *b) {
    return a->type == b->type && a->level_count == b->level_count;
}

static bool fits_model(const Series *series, const Model *model) {
    const ColumnSpec *sources = series->sources.columns;
    const Net *net = &model->members->net;
    bool ok = series->input_count + series->memory == model->encoding.column_count &&
              !model->of_presences &&
              (!series->memory ||
               (net->layer_count > MEMORY_LAYER && layer_computes(&net->layers[MEMORY_LAYER]) &&
                net->layers[MEMORY_LAYER].size == series->memory));
    for (size_t input = 0; ok && input < model->encoding.column_count; input++) {
        const ColumnSpec *spec = &model->schema.columns[input];
        const size_t source =
            input < series->input_count ? series->inputs[input].source : NOT_FOUND;
        ok = source < series->sources.count
                 ? are_alike(spec, &sources[source])
                 : spec->type == (source == NOT_FOUND ? COLUMN_NUMBER : COLUMN_DATE);
    }
    for (size_t target = 0; ok && target < model->target_count; target++)
        ok = are_alike(model_target_spec(model, target), &sources[target]) &&
             has_levels(&sources[target]) == (model->class_count > 0);
    const Times times = series_times(series, NULL);
    return ok && times_misfit(times) == NOT_FOUND &&
           (times_are_dates(times) || (!series->dated && series->clock.pace == PACE_EVEN));
}

bool series_from_json(Model *model, json_t *json) {
    Series *series = ARENA_NEW(&model->arena, Series, 1);
    if (!series ||
        !schema_from_json(&series->sources, json_object_get(json, "sources"), &model->arena, NULL))
        return false;
    const double sources = (double)series->sources.count;
    series->dated = json_is_true(json_object_get(json, "dated"));
    series->clock = (Clock){json_number_value(json_object_get(json, "step")),
                            json_is_true(json_object_get(json, "in_months"))     ? PACE_MONTHS
                            : json_is_true(json_object_get(json, "in_weekdays")) ? PACE_WEEKDAYS
                                                                                 : PACE_EVEN};
    model->series = series;
    return series->clock.step > 0 &&
           (series->clock.pace == PACE_EVEN || series->clock.step <= MOST_PACED_STEP) &&
           read_size(json, "times", series->dated, MOST_TIME_PARTS, &series->time_count) &&
           read_size(json, "past", (double)model->target_count,
                     sources - (double)series->time_count, &series->past_count) &&
           read_size(json, "lags", 1, netling_option_at(OPTION_LAGS)->most, &series->lags) &&
           read_size(json, "horizon", 1, netling_option_at(OPTION_HORIZON)->most,
                     &series->horizon) &&
           read_size(json, "staleness", 0, MOST_STALENESS, &series->staleness) &&
           read_size(json, "memory", 0, MOST_COLUMNS, &series->memory) &&
           series_finish(series, &model->arena, NULL) && fits_model(series, model);
}
