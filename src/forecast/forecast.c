/* A forecast as a table, and as a report with the recent past beside it. */
#include "base/options.h"
#include "forecast/outlook.h"
#include "model/predict.h"
#include "table/schema_json.h"

enum { LEAST_HISTORY = 200, MOST_HISTORY = 2000, HISTORY_PER_STEP = 4 };

/* The time columns and the step, for each row of the forecast. */
static bool label_steps(Table *labels, Outlook *outlook, netling_error *error) {
    const Series *series = outlook->model->series;
    const size_t times = series->time_count;
    double *steps = ARENA_NEW(&outlook->arena, double, outlook->steps);
    const char *name = "step";
    *labels = (Table){.source = outlook->table->source, /* which the output must not replace */
                      .rows = outlook->steps,
                      .column_count = times + 1,
                      .columns = ARENA_NEW(&outlook->arena, Column, times + 1)};
    if (!arena_ok(&outlook->arena, error))
        return false;
    for (size_t step = 0; step < outlook->steps; step++)
        steps[step] = (double)step + 1;
    for (size_t part = 0, source = series->sources.count - times; part < times; part++, source++) {
        labels->columns[part] =
            (Column){series->sources.columns[source],
                     {.doubles = outlook_values(outlook, source) + 1, .stride = 1}};
        name = strcmp(labels->columns[part].spec.name, name) == 0 ? "steps_ahead" : name;
    }
    labels->columns[times] = (Column){{.name = name}, {.doubles = steps, .stride = 1}};
    return true;
}

static json_t *cell_json(const Column *column, size_t row) {
    const double value = value_at(&column->values, row);
    return value_json(column, has_levels(&column->spec) && value < 0 ? NAN : value);
}

static json_t *table_json(const Column *columns, size_t count, Cases rows) {
    json_t *names = json_array();
    json_t *lines = json_array();
    for (size_t column = 0; column < count; column++)
        json_push(&names, json_string(columns[column].spec.name));
    for (size_t index = 0; index < rows.count; index++) {
        json_t *cells = json_array();
        for (size_t column = 0; column < count; column++)
            json_push(&cells, cell_json(&columns[column], case_row(rows, index)));
        json_push(&lines, cells);
    }
    return json_pack("{so so}", "columns", names, "rows", lines);
}

/* The same labels, with steps up to 0, and then the targets. */
static json_t *history_json(Outlook *outlook, const Table *labels) {
    const Model *model = outlook->model;
    const Lagged *lagged = &outlook->lagged;
    const size_t times = lagged->times.count;
    const size_t rows = size_min(outlook->origin + 1, size_clamp(HISTORY_PER_STEP * outlook->steps,
                                                                 LEAST_HISTORY, MOST_HISTORY));
    const Cases recent = {NULL, lagged->timeline.rows, outlook->origin + 1 - rows, rows};
    Column *columns = ARENA_NEW(&outlook->arena, Column, times + 1 + model->target_count);
    double *steps = ARENA_NEW(&outlook->arena, double, outlook->table->rows);
    if (outlook->arena.failed)
        return NULL;
    for (size_t place = recent.first; place <= outlook->origin; place++)
        steps[lagged->timeline.rows[place]] =
            (double)(lagged->timeline.steps[place] - lagged->timeline.steps[outlook->origin]);
    for (size_t column = 0; column <= times; column++)
        columns[column] = (Column){labels->columns[column].spec,
                                   column < times ? lagged->times.values[column]
                                                  : (Values){.doubles = steps, .stride = 1}};
    for (size_t target = 0; target < model->target_count; target++)
        columns[times + 1 + target] =
            (Column){model->series->sources.columns[target], lagged->sources[target]};
    return table_json(columns, times + 1 + model->target_count, recent);
}

static json_t *forecast_json(Outlook *outlook, const Table *labels, const AddedColumn *added) {
    const Model *model = outlook->model;
    const size_t width = model_width(model, false);
    const size_t count = labels->column_count + width;
    Column *columns = ARENA_NEW(&outlook->arena, Column, count);
    if (!columns)
        return NULL;
    memcpy(columns, labels->columns, labels->column_count * sizeof *columns);
    for (size_t index = 0; index < width; index++)
        columns[labels->column_count + index] =
            (Column){added[index].spec, {.doubles = outlook->predictions + index, .stride = width}};
    json_t *times = json_array();
    json_t *targets = json_array();
    for (size_t part = 0; part + 1 < labels->column_count; part++)
        json_push(&times, json_string(labels->columns[part].spec.name));
    for (size_t target = 0; target < model->target_count; target++)
        json_push(&targets, json_string(model_target_spec(model, target)->name));
    json_t *json =
        json_pack("{sI sI sO? so so}", "steps", (json_int_t)outlook->steps, "horizon",
                  (json_int_t)model->series->horizon, "level",
                  json_object_get(model->report, "level"), "time", times, "targets", targets);
    json_merge(&json, table_json(columns, count, (Cases){.count = outlook->steps}));
    json_merge(&json, json_pack("{so}", "history", history_json(outlook, labels)));
    return json;
}

static bool check_series(const Model *model, netling_error *error) {
    return model->series ||
           fail(error, NETLING_BAD_DATA,
                "the model is not of a time series; fit one with --lags N or --recurrent");
}

char *netling_forecast(const netling_model *model, const netling_table *table, const char *output,
                       const netling_options *options, netling_error *error) {
    Watch watch;
    Outlook outlook = {0};
    Table labels;
    watch_start(&watch, options, "forecasting");
    bool ok =
        check_series(model, error) &&
        outlook_open(&outlook, model, table, options, &watch, error) &&
        outlook_predict(&outlook, (uint64_t)option_number(options, OPTION_SEED), &watch, error);
    const AddedColumn *added = prediction_columns(model, false, &outlook.arena);
    ok = ok && label_steps(&labels, &outlook, error) &&
         (!output || table_write(&labels, added, model_width(model, false), outlook.predictions,
                                 output, error));
    char *report = ok ? json_finish(forecast_json(&outlook, &labels, added), error) : NULL;
    arena_free(&outlook.arena);
    return report;
}

char *netling_forecast_file(const netling_model *model, const char *path, const char *output,
                            const netling_options *options, netling_error *error) {
    Table *table = check_series(model, error)
                       ? table_read_like(path, &model->series->sources, options, error)
                       : NULL;
    char *report = table ? netling_forecast(model, table, output, options, error) : NULL;
    netling_table_free(table);
    return report;
}
