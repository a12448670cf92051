/* From a table's columns to the lagged inputs of a series. */
#include "fit/lags.h"

#include "fit/scorer.h"

#include <stdlib.h>

static bool name_inputs(Fit *fit, const Column *sources, netling_error *error) {
    Model *model = fit->model;
    const Series *series = model->series;
    const size_t count = series->input_count + model->target_count;
    Column *columns = ARENA_NEW(&fit->arena, Column, count);
    Dictionary names = {0};
    for (size_t index = 0; columns && index < count; index++) {
        const Lag lag = index < series->input_count ? series->inputs[index]
                                                    : (Lag){index - series->input_count, 0};
        const char **name = &columns[index].spec.name;
        columns[index] = (Column){lag.source < series->sources.count ? sources[lag.source].spec
                                                                     : series_date_spec(series),
                                  fit->columns[index]};
        if (lag.back)
            *name = arena_format(&fit->arena, "%s_lag%zu", *name, lag.back);
        if (!arena_ok(&fit->arena, error))
            return false;
        if (dictionary_add(&names, text_of(*name), &fit->arena) < index)
            return fail_at(error, NETLING_BAD_DATA, (Place){fit->table->source, 0, *name},
                           "a lagged input needs this name; rename the column");
    }
    model->encoding.column_count = series->input_count;
    return arena_ok(&fit->arena, error) &&
           schema_make(&model->schema, fit->table, columns, count, &model->arena, error);
}

static bool check_history(Fit *fit, netling_error *error) {
    enum { LEAST_ROWS = 3 };
    const Lagged *lagged = fit->lagged;
    Series *series = fit->model->series;
    bool *is_void = ARENA_NEW(&fit->arena, bool, fit->table->rows + 1);
    size_t usable = 0;
    size_t early = 0;
    for (size_t row = 0; is_void && row < fit->table->rows; row++) {
        const bool has_target = !isnan(value_at(lagged->sources, row));
        is_void[row] = lagged->staleness[row] > MOST_STALENESS;
        early += has_target && is_void[row];
        usable += has_target && !is_void[row];
        if (has_target && !is_void[row])
            series->staleness = size_max(series->staleness, lagged->staleness[row]);
    }
    fit->is_void = is_void;
    if (early > series->lags + series->horizon - 1)
        watch_note(fit->watch,
                   "%zu rows, at the start and after long gaps, have too little past to be learnt.",
                   early);
    return arena_ok(&fit->arena, error) &&
           (usable >= LEAST_ROWS ||
            fail_at(error, NETLING_BAD_DATA, (Place){.file = fit->table->source},
                    "too few rows: %zu have the %zu earlier steps that --lags and --horizon ask "
                    "for, and a fit needs %d",
                    usable, series->lags + series->horizon - 1, LEAST_ROWS));
}

bool plan_series(Fit *fit, Series series, Column *sources, netling_error *error) {
    Model *model = fit->model;
    const size_t count = series.sources.count;
    Values *values = ARENA_NEW(&fit->arena, Values, count);
    Lagged *lagged = fit->lagged = ARENA_NEW(&fit->arena, Lagged, 1);
    series.lags = (size_t)option_number_or(fit->options, OPTION_LAGS, 1);
    series.horizon = option_size(fit->options, OPTION_HORIZON);
    if (!arena_ok(&fit->arena, error) ||
        !schema_make(&series.sources, fit->table, sources, count, &model->arena, error))
        return false;
    series.dated &= times_are_dates(series_times(&series, values));
    if (!series_finish(&series, &model->arena, error))
        return false;
    for (size_t source = 0; source < count; source++)
        values[source] = sources[source].values;
    *lagged = (Lagged){.sources = values, .times = series_times(&series, values)};
    if (!timeline_make(&lagged->timeline, fit->table, lagged->times, &series.clock, &fit->arena,
                       error) ||
        !lag_sources(lagged, &series, model->target_count, fit->table->rows, &fit->arena, error))
        return false;
    timeline_note(&lagged->timeline, fit->table, fit->watch);
    fit->columns = lagged->columns;
    model->series = arena_copy(&model->arena, &series, 1, sizeof series);
    return arena_ok(&model->arena, error) && check_history(fit, error) &&
           name_inputs(fit, sources, error);
}

static int compare_rows(const void *first, const void *second) {
    const uint32_t a = *(const uint32_t *)first;
    const uint32_t b = *(const uint32_t *)second;
    return (a > b) - (a < b);
}

void order_rows(Fit *fit) {
    const Timeline *timeline = &fit->lagged->timeline;
    Rows ordered = {ARENA_NEW(&fit->arena, uint32_t, fit->rows.count), 0};
    for (size_t place = 0; ordered.items && place < timeline->count; place++) {
        if (bsearch(&timeline->rows[place], fit->rows.items, fit->rows.count, sizeof(uint32_t),
                    compare_rows))
            ordered.items[ordered.count++] = timeline->rows[place];
    }
    fit->rows = ordered;
}

json_t *persistence_json(const Fit *fit, const Model *model, Cases cases, Arena *arena) {
    Scorer scorer;
    double *guess = ARENA_NEW(arena, double, model_width(model, true));
    if (!scorer_start(&scorer, model, true, arena, NULL))
        return NULL;
    for (size_t index = 0; index < cases.count; index++) {
        for (size_t target = 0; target < model->target_count; target++)
            guess[target] = value_at(&cases.columns[newest_input(model->series, target)],
                                     case_row(cases, index));
        scorer_add(&scorer, fit, cases_within(cases, (Span){index, 1}), guess);
    }
    json_t *json = scorer_json(&scorer);
    if (!model->class_count)
        return json;
    /* It names a class, but gives no probabilities. */
    json_t *brief = json_pack("{sO sO}", "rows", json_object_get(json, "rows"), "accuracy",
                              json_object_get(json, "accuracy"));
    json_decref(json);
    return brief;
}
