/* A model as a report. */
#include "base/arithmetic.h"
#include "model/series.h"

static json_t *names_json(const ColumnSpec *columns, size_t count) {
    json_t *names = json_array();
    for (size_t index = 0; index < count; index++)
        json_push(&names, json_string(columns[index].name));
    return names;
}

static json_t *column_json(const Model *model, size_t column) {
    const ColumnSpec *spec = &model->schema.columns[column];
    const Seen *seen = &model->encoding.seen[column];
    json_t *importance = json_array_get(json_object_get(model->report, "importance"), column);
    json_t *json = json_pack("{ss ss so}", "name", spec->name, "type", column_type_name(spec->type),
                             "importance", json_measure(json_measure_or(importance, NAN)));
    if (has_levels(spec))
        json_merge(&json, json_pack("{ss so}", "typical", spec->levels[(size_t)seen->typical],
                                    "levels", json_strings(spec->levels, spec->level_count)));
    else
        json_merge(&json, json_pack("{sf sf sf}", "min", seen->least, "max", seen->most, "typical",
                                    seen->typical));
    return json;
}

/* A recurrent net's last layer is its memory, which is no step of the chain. */
static json_t *shape_json(const Net *net, bool is_recurrent) {
    json_t *layers = json_array();
    size_t knots = 0;
    for (size_t index = 0; index + is_recurrent < net->layer_count; index++)
        json_push(&layers, json_integer((json_int_t)net->layers[index].size));
    for (size_t index = 0; index < net->lookup_count; index++)
        knots = size_max(knots, net->lookups[index].entries);
    return json_pack("{so ss sI sI}", "layers", layers, "activation",
                     layer_function_name(&net->layers[net->order[0]]), "knots", (json_int_t)knots,
                     "weights", (json_int_t)net->weight_count);
}

/* Members of one shape and share stand together, and are listed once. */
static json_t *networks_json(const Model *model) {
    const Member *members = model->members;
    double total = 0;
    for (size_t index = 0; index < model->member_count; index++)
        total += members[index].share;
    json_t *networks = json_array();
    for (size_t first = 0, end = 0; first < model->member_count; first = end) {
        while (++end < model->member_count && members[end].share == members[first].share &&
               members[end].net.weight_count == members[first].net.weight_count)
            continue;
        json_t *network =
            json_pack("{sI so}", "count", (json_int_t)(end - first), "share",
                      json_measure((double)(end - first) * members[first].share / total));
        json_merge(&network, shape_json(&members[first].net,
                                        !first && model->series && model->series->memory));
        json_push(&networks, network);
    }
    return networks;
}

static json_t *timing_json(const Model *model) {
    const Series *series = model->series;
    const ColumnSpec *sources = series->sources.columns;
    const size_t untimed = series->sources.count - series->time_count;
    const char *unit = series->clock.pace == PACE_MONTHS             ? "months"
                       : series->clock.pace == PACE_WEEKDAYS         ? "weekdays"
                       : !series->time_count                         ? "rows"
                       : times_are_dates(series_times(series, NULL)) ? "seconds"
                                                                     : NULL;
    return json_pack(
        "{so sf ss? sI sI sI so so}", "time", names_json(sources + untimed, series->time_count),
        "step", series->clock.step, "unit", unit, "lags", (json_int_t)series->lags, "horizon",
        (json_int_t)series->horizon, "memory", (json_int_t)series->memory, "drivers",
        names_json(sources + model->target_count, series->past_count - model->target_count),
        "known_ahead", names_json(sources + series->past_count, untimed - series->past_count));
}

const double *netling_model_history(const netling_model *model, size_t *epochs) {
    *epochs = BUFFER_COUNT(&model->history, double) / 2;
    return BUFFER_ITEMS(&model->history, double);
}

char *netling_model_describe(const netling_model *model, netling_error *error) {
    const size_t inputs = model->encoding.column_count;
    const ColumnSpec *target = model_target_spec(model, 0);
    json_t *columns = json_array();
    for (size_t column = 0; column < inputs; column++)
        json_push(&columns, column_json(model, column));

    json_t *json =
        json_pack("{ss so so}", "task", model->class_count ? "classification" : "regression",
                  "targets", names_json(target, model->target_count), "inputs",
                  names_json(model->schema.columns, inputs));
    if (model->class_count)
        json_merge(&json,
                   json_pack("{so}", "classes", json_strings(target->levels, target->level_count)));
    json_merge(&json, json_deep_copy(model->report));
    json_object_del(json, "importance");
    json_merge(&json, json_pack("{so so}", "networks", networks_json(model), "columns", columns));
    if (model->series)
        json_merge(&json, json_pack("{so}", "series", timing_json(model)));
    if (model->run)
        json_merge(&json, json_deep_copy(model->run));
    return json_finish(json, error);
}
