/* Gathering the past and the future values that a forecast needs. */
#include "forecast/outlook.h"

#include "base/options.h"

static bool has_any_target(const Outlook *outlook, size_t place) {
    bool any = false;
    for (size_t target = 0; target < outlook->model->target_count; target++)
        any |= !isnan(
            value_at(&outlook->lagged.sources[target], outlook->lagged.timeline.rows[place]));
    return any;
}

static bool gather_past(const Outlook *outlook, size_t source, netling_error *error) {
    const Series *series = outlook->model->series;
    const Timeline *timeline = &outlook->lagged.timeline;
    const Values *values = &outlook->lagged.sources[source];
    for (size_t back = 0; back < outlook->depth; back++) {
        const size_t known =
            timeline_known(timeline, values, outlook->origin, back, series_patience(series));
        *(outlook_values(outlook, source) - back) =
            known == NOT_FOUND ? NAN : value_at(values, timeline->rows[known]);
        if (known == NOT_FOUND && source < outlook->model->target_count)
            return fail_at(
                error, NETLING_BAD_DATA,
                (Place){outlook->table->source, 0, series->sources.columns[source].name},
                "the model looks back %zu steps, and only the last %zu are known; add earlier rows",
                outlook->depth, back);
    }
    return true;
}

/* Returns the first step ahead at which the source is needed and missing, or 0. */
static size_t gather_future(const Outlook *outlook, size_t source) {
    const Series *series = outlook->model->series;
    const Timeline *timeline = &outlook->lagged.timeline;
    const size_t needed =
        outlook->steps -
        size_min(outlook->steps, source < series->past_count ? series->horizon : 0);
    for (size_t step = 1, place = outlook->origin + 1; step <= needed; step++, place++) {
        if (place == timeline->count ||
            timeline->steps[place] - timeline->steps[outlook->origin] != (int64_t)step)
            return step;
        outlook_values(outlook, source)[step] =
            value_at(&outlook->lagged.sources[source], timeline->rows[place]);
        if (isnan(outlook_values(outlook, source)[step]))
            return step;
    }
    return 0;
}

static bool gather_drivers(const Outlook *outlook, netling_error *error) {
    const Series *series = outlook->model->series;
    Buffer names = {0};
    size_t first = SIZE_MAX;
    size_t possible = SIZE_MAX;
    for (size_t source = outlook->model->target_count;
         source < series->sources.count - series->time_count; source++) {
        const char *name = series->sources.columns[source].name;
        const size_t step = gather_future(outlook, source);
        if (!step)
            continue;
        buffer_add(&names, ", ", names.size ? 2 : 0);
        buffer_add(&names, name, strlen(name));
        first = size_min(first, step);
        possible =
            size_min(possible, step - 1 + (source < series->past_count ? series->horizon : 0));
    }
    if (first != SIZE_MAX && buffer_ok(&names, error))
        fail_at(error, NETLING_BAD_DATA, (Place){.file = outlook->table->source},
                "a forecast of %zu %s needs future values of %.*s, which are missing from step %zu "
                "on. Add rows that hold them and leave %s empty. As it is, the table allows %zu %s",
                outlook->steps, outlook->steps == 1 ? "step" : "steps",
                (int)text_clip((Text){names.bytes, names.size}, 600).length, names.bytes, first,
                series->sources.columns->name, possible, possible == 1 ? "step" : "steps");
    buffer_free(&names);
    return first == SIZE_MAX;
}

static void gather_times(const Outlook *outlook) {
    const Series *series = outlook->model->series;
    const Lagged *lagged = &outlook->lagged;
    for (size_t step = 1; step <= outlook->steps; step++) {
        const double time =
            time_after(lagged->times, series->clock, lagged->timeline.rows[outlook->origin], step);
        double parts[MOST_TIME_PARTS];
        time_split(lagged->times, time, parts);
        outlook_values(outlook, series->sources.count)[step] = time;
        for (size_t part = 0; part < series->time_count; part++)
            outlook_values(outlook, series->sources.count - series->time_count + part)[step] =
                parts[part];
    }
}

bool outlook_open(Outlook *outlook, const Model *model, const Table *table,
                  const netling_options *options, Watch *watch, netling_error *error) {
    const Series *series = model->series;
    const Timeline *timeline = &outlook->lagged.timeline;
    *outlook =
        (Outlook){.model = model, .table = table, .depth = series->lags + series->horizon - 1};
    if (!lag_table(&outlook->lagged, model, table, watch, &outlook->arena, error))
        return false;
    size_t known = timeline->count;
    while (known && !has_any_target(outlook, known - 1))
        known--;
    if (!known)
        return fail_at(error, NETLING_BAD_DATA,
                       (Place){table->source, 0, series->sources.columns->name},
                       "there is no value to go on from");
    outlook->origin = known - 1;
    const double rows_ahead =
        fmin((double)(timeline->count - known), netling_option_at(OPTION_STEPS)->most);
    outlook->steps = (size_t)option_number_or(
        options, OPTION_STEPS, rows_ahead > 0 ? rows_ahead : (double)series->horizon);
    outlook->values = ARENA_NEW(&outlook->arena, double,
                                (series->sources.count + 1) * (outlook->depth + outlook->steps));
    outlook->predictions =
        ARENA_NEW(&outlook->arena, double, outlook->steps *model_width(model, false));
    bool ok = arena_ok(&outlook->arena, error);
    for (size_t source = 0; ok && source < series->sources.count; source++)
        ok = gather_past(outlook, source, error);
    if (ok)
        gather_times(outlook);
    return ok && gather_drivers(outlook, error);
}
