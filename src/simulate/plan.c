/* Reading a scenario file. */
#include "base/file.h"
#include "base/options.h"
#include "model/noise.h"
#include "model/series.h"
#include "simulate/reading.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

enum {
    TABLE_DRAWS = 100000,
    CELL_DRAWS = 200,
    SHARE_DRAWS = 1 << 15,
    MOST_KEPT_DRAWS = 1000000, /* for shares and in a cell, where all are held in memory */
    BLOCK_DRAWS = 2048,
    MOST_SCENARIOS = 1000,
    MOST_MARKS = 100, /* quantiles or thresholds */
};

bool plan_refuse(const PlanReader *reader, const char *format, ...) {
    char cause[1024];
    char scenario[128] = "";
    char input[128] = "";
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    if (reader->scenario)
        snprintf(scenario, sizeof scenario, "scenario \"%.*s\"%s ",
                 TEXT_SHOWN(text_of(reader->scenario)), reader->input ? "," : ":");
    if (reader->input)
        snprintf(input, sizeof input, "input \"%.*s\": ", TEXT_SHOWN(text_of(reader->input)));
    return fail_at(reader->error, NETLING_BAD_DATA, (Place){.file = reader->study->file}, "%s%s%s",
                   scenario, input, cause);
}

bool plan_check_keys(const PlanReader *reader, json_t *object, const char *list) {
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (object, key, value) {
        if (!list_has(list, text_of(key)))
            return plan_refuse(reader, "\"%.*s\" means nothing here; the choices are %s",
                               TEXT_SHOWN(text_of(key)), list);
    }
    return true;
}

/* Whether the input is an earlier or present value of the series' column of that name. */
static bool is_lag_of(const Model *model, size_t input, const char *name) {
    const Series *series = model->series;
    const size_t source =
        series && input < series->input_count ? series->inputs[input].source : NOT_FOUND;
    return series && source < series->sources.count &&
           strcmp(name, series->sources.columns[source].name) == 0;
}

bool plan_find_input(const PlanReader *reader, const char *name, size_t *input) {
    const Model *model = reader->study->model;
    netling_error cause;
    if (table_find(&reader->study->held.inputs, name, input, &cause))
        return true;
    for (size_t lag = 0; lag < study_inputs(reader->study); lag++) {
        if (is_lag_of(model, lag, name))
            return plan_refuse(reader, "name one lag of \"%s\", such as \"%s\"", name,
                               model->schema.columns[lag].name);
    }
    for (size_t target = 0; target < model->target_count; target++) {
        if (strcmp(name, model_target_spec(model, target)->name) == 0)
            return plan_refuse(reader, "\"%s\" is what the model predicts, not an input", name);
    }
    return plan_refuse(reader, "among the model's inputs, %s", cause.message);
}

const char *plan_path(const PlanReader *reader, const char *name) {
    Study *study = reader->study;
    if (!name || !*name || !study->file) {
        plan_refuse(reader, study->file ? "a file's name must be text"
                                        : "only scenarios that are in a file may name other files");
        return NULL;
    }
    const char *slash = *name == '/' ? NULL : strrchr(study->file, '/');
    const char *path = arena_format(&study->arena, "%.*s%s",
                                    slash ? (int)(slash + 1 - study->file) : 0, study->file, name);
    return arena_ok(&study->arena, reader->error) ? path : NULL;
}

/* "correlation" is not an input's name, unless the model has such an input. */
static bool is_correlation(const PlanReader *reader, const char *key) {
    return reader->scenario && strcmp(key, "correlation") == 0 &&
           dictionary_find(&reader->study->held.inputs.names, text_of(key)) == NOT_FOUND;
}

/* A name is that of one input, or stands for every lag of a series' column. */
static bool read_named(const PlanReader *reader, const char *name, json_t *json,
                       Setting *settings) {
    PlanReader within = *reader;
    within.input = name;
    bool is_lagged = false;
    size_t input = 0;
    for (; input < study_inputs(reader->study); input++) {
        if (!is_lag_of(reader->study->model, input, name))
            continue;
        is_lagged = true;
        if (!read_setting(&within, input, json, &settings[input]))
            return false;
    }
    return is_lagged || (plan_find_input(reader, name, &input) &&
                         read_setting(&within, input, json, &settings[input]));
}

static bool read_scenario(PlanReader *reader, json_t *json, Scenario *scenario) {
    if (json && !json_is_object(json))
        return plan_refuse(reader, "inputs are set by name, as in {\"rain\": {\"scale\": 0.8}}");
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (json, key, value) {
        if (!(is_correlation(reader, key) ? read_correlation(reader, value, &scenario->correlation)
                                          : read_named(reader, key, value, scenario->settings)))
            return false;
    }
    return true;
}

static bool read_shared(PlanReader *reader, json_t *json, Scenario *shared) {
    Study *study = reader->study;
    json_t *correlation = json_object_get(json, "correlation");
    *shared = (Scenario){"all", ARENA_NEW(&study->arena, Setting, study_inputs(study)), {0}};
    for (size_t input = 0; shared->settings && input < study_inputs(study); input++) {
        shared->settings[input].within = (Range){-INFINITY, INFINITY};
        if (study->held.given[input])
            shared->settings[input].laws[PART_ORIGIN] =
                (Law){LAW_FIXED, .parameters = {study->held.values[input]}};
    }
    return arena_ok(&study->arena, reader->error) &&
           read_scenario(reader, json_object_get(json, "inputs"), shared) &&
           (!correlation || read_correlation(reader, correlation, &shared->correlation));
}

static bool read_scenarios(PlanReader *reader, json_t *json) {
    Study *study = reader->study;
    Arena *arena = &study->arena;
    json_t *scenarios = json_object_get(json, "scenarios");
    const size_t count = json_object_size(scenarios);
    if (scenarios && (!count || count > MOST_SCENARIOS))
        return plan_refuse(reader,
                           "\"scenarios\" takes 1 to %d, by name, as in {\"now\": {}, \"dry\": "
                           "{\"rain\": {\"scale\": 0.8}}}",
                           MOST_SCENARIOS);
    Scenario shared;
    if (!read_shared(reader, json, &shared))
        return false;
    study->scenarios =
        count ? ARENA_NEW(arena, Scenario, count) : arena_copy(arena, &shared, 1, sizeof shared);
    study->scenario_count = !count;
    json_t *value = NULL;
    json_object_foreach (scenarios, reader->scenario, value) {
        Scenario own = {copy_string(reader->scenario, arena),
                        arena_copy(arena, shared.settings, study_inputs(study), sizeof(Setting)),
                        shared.correlation};
        if (!arena_ok(arena, reader->error) || !read_scenario(reader, value, &own))
            return false;
        study->scenarios[study->scenario_count++] = own;
    }
    return arena_ok(arena, reader->error) && finish_correlations(reader);
}

/* One number, or a list of them. */
static bool read_marks(const PlanReader *reader, json_t *json, const char *key, double **marks,
                       size_t *count) {
    json_t *list = json_object_get(json, key);
    if (!list)
        return true;
    *count = json_is_array(list) ? json_array_size(list) : 1;
    *marks = ARENA_NEW(&reader->study->arena, double, *count + 1);
    if (!arena_ok(&reader->study->arena, reader->error))
        return false;
    for (size_t index = 0; index < *count; index++) {
        (*marks)[index] =
            json_measure_or(json_is_array(list) ? json_array_get(list, index) : list, NAN);
        if (isnan((*marks)[index]) || index >= MOST_MARKS)
            return plan_refuse(reader, "\"%s\" takes a number, or a list of up to %d", key,
                               MOST_MARKS);
    }
    return true;
}

static bool read_results(const PlanReader *reader, json_t *json, const netling_options *options) {
    static const double LEVELS[] = {0.05, 0.5, 0.95};
    Study *study = reader->study;
    json_t *noise = json_object_get(json, "model_error");
    study->level_count = COUNT_OF(LEVELS);
    study->levels = arena_copy(&study->arena, LEVELS, COUNT_OF(LEVELS), sizeof *LEVELS);
    if (!read_marks(reader, json, "quantiles", &study->levels, &study->level_count) ||
        !read_marks(reader, json, "threshold", &study->thresholds, &study->threshold_count) ||
        !arena_ok(&study->arena, reader->error))
        return false;
    for (size_t index = 0; index < study->level_count; index++) {
        if (study->levels[index] < 0 || study->levels[index] > 1)
            return plan_refuse(reader, "\"quantiles\" lie from 0 to 1, and %g does not",
                               study->levels[index]);
    }
    if (!json_is_false(noise) && !option_flag(options, OPTION_NO_MODEL_ERROR))
        study->noise_unit = noise_unit(study->model);
    return !noise || json_is_boolean(noise) ||
           plan_refuse(reader, "\"model_error\" is true or false");
}

static bool read_count(const PlanReader *reader, json_t *json, const char *key, double most,
                       size_t *count) {
    const double value = json_measure_or(json, 0);
    if (value < 2 || value > most || value != floor(value))
        return plan_refuse(reader, "\"%s\" takes a whole number from 2 to %.0f", key, most);
    *count = (size_t)value;
    return true;
}

static bool read_draws(const PlanReader *reader, json_t *json, const netling_options *options) {
    Study *study = reader->study;
    json_t *draws = json_object_get(json, "draws");
    json_t *shares = json_object_get(json, "shares");
    study->draws = study->raster_count ? CELL_DRAWS : TABLE_DRAWS;
    if (draws &&
        !read_count(reader, draws, "draws", netling_option_at(OPTION_DRAWS)->most, &study->draws))
        return false;
    study->draws = (size_t)option_number_or(options, OPTION_DRAWS, (double)study->draws);
    if (study->raster_count && study->draws > MOST_KEPT_DRAWS)
        return plan_refuse(reader, "a map takes at most %d draws in each cell", MOST_KEPT_DRAWS);
    if (shares && !json_is_boolean(shares))
        return read_count(reader, shares, "shares", MOST_KEPT_DRAWS, &study->share_draws);
    if (shares ? json_is_true(shares) : !study->raster_count)
        study->share_draws = size_min(study->draws, SHARE_DRAWS);
    return true;
}

static bool read_rasters(const PlanReader *reader, json_t *json) {
    Study *study = reader->study;
    study->rasters = ARENA_NEW(&study->arena, const char *, json_array_size(json) + 1);
    if (!json_array_size(json))
        return plan_refuse(reader,
                           "\"rasters\" takes a list, as in [\"dist.tif\", \"elev=dem.tif\"]");
    for (size_t index = 0; study->rasters && index < json_array_size(json); index++) {
        const char *text = json_string_value(json_array_get(json, index));
        const char *equals = text ? strchr(text, '=') : NULL;
        const char *path = plan_path(reader, equals ? equals + 1 : text);
        if (!path)
            return false;
        study->rasters[study->raster_count++] =
            equals ? arena_format(&study->arena, "%.*s=%s", (int)(equals - text), text, path)
                   : path;
    }
    return arena_ok(&study->arena, reader->error);
}

static bool take_given_rasters(Study *study, const char *list, netling_error *error) {
    study->rasters = ARENA_NEW(&study->arena, const char *, strlen(list) + 1);
    for (Text item; study->rasters && list_next(&list, &item);)
        study->rasters[study->raster_count++] =
            arena_format(&study->arena, "%.*s", (int)item.length, item.start);
    return arena_ok(&study->arena, error);
}

/* Either option takes the place of whatever base the file names. */
static bool read_base(const PlanReader *reader, json_t *json, const netling_options *options) {
    Study *study = reader->study;
    RowSource base = {.name = "base", .path = option_text(options, OPTION_BASE)};
    const char *given = option_text(options, OPTION_RASTERS);
    json_t *table = base.path || given ? NULL : json_object_get(json, "base");
    json_t *rasters = base.path || given ? NULL : json_object_get(json, "rasters");
    if ((base.path && given) || (table && rasters))
        return plan_refuse(reader, "give a base table or rasters, not both");
    if (table)
        base.path = plan_path(reader, json_string_value(table));
    buffer_add(&study->sources, &base, sizeof base);
    return (!table || base.path) && buffer_ok(&study->sources, reader->error) &&
           (!rasters || read_rasters(reader, rasters)) &&
           (!given || take_given_rasters(study, given, reader->error));
}

static bool name_outputs(Study *study, netling_error *error) {
    const Model *model = study->model;
    const bool classes = model_names_classes(model);
    study->output_count = classes ? model->class_count : model->target_count;
    study->output_names = arena_copy(&study->arena, model->output_names[true] + classes,
                                     study->output_count, sizeof(char *));
    for (size_t target = 0; study->output_names && model->targets && target < model->target_count;
         target++)
        study->output_names[target] = model_target_spec(model, target)->name;
    return arena_ok(&study->arena, error);
}

bool study_read(Study *study, const Model *model, Text text, const char *file,
                const netling_options *options, netling_error *error) {
    *study = (Study){.model = model,
                     .file = file,
                     .block = BLOCK_DRAWS,
                     .seed = (uint64_t)option_number(options, OPTION_SEED)};
    PlanReader reader = {.study = study, .error = error};
    json_error_t fault;
    text_skip(&text, BYTE_ORDER_MARK);
    if (text_valid_length(text) < text.length)
        return plan_refuse(&reader, "the scenarios are not UTF-8 text; save them as UTF-8");
    errno = 0;
    json_t *json = json_loadb(text.start, text.length,
                              JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, &fault);
    if (!json) {
        fail_at(error, NETLING_BAD_DATA,
                (Place){file, fault.line > 0 ? (size_t)fault.line : 0, NULL},
                "the scenarios are not valid JSON at character %d: %s", fault.column, fault.text);
        return blame_memory(error);
    }
    bool ok =
        (json_is_object(json) || plan_refuse(&reader, "the scenarios must be one JSON object")) &&
        plan_check_keys(&reader, json,
                        "scenarios, inputs, correlation, base, rasters, draws, threshold, "
                        "quantiles, shares, model_error") &&
        hold_inputs(&study->held, model, options, &study->arena, error) &&
        name_outputs(study, error) && read_base(&reader, json, options) &&
        read_draws(&reader, json, options) && read_results(&reader, json, options) &&
        read_scenarios(&reader, json);
    json_decref(json);
    return ok;
}

void study_close(Study *study) {
    for (size_t index = 0; index < study_sources(study); index++)
        netling_table_free(study_source(study, index)->table);
    buffer_free(&study->sources);
    arena_free(&study->arena);
}
