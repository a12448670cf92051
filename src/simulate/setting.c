/* Reading how a scenario sets one input. */
#include "base/number.h"
#include "base/order.h"
#include "simulate/reading.h"

#define DISTRIBUTIONS "normal, lognormal, uniform, triangular"
/* Thirds may be written as 0.33. */
static const double CHANCE_SLACK = 0.0101;

static const ColumnSpec *spec_of(const PlanReader *reader, size_t input) {
    return &reader->study->model->schema.columns[input];
}

static bool read_cell(const PlanReader *reader, size_t input, const char *text, double *value) {
    const ColumnSpec *spec = spec_of(reader, input);
    netling_error cause;
    if (spec->type == COLUMN_NUMBER && (*text == '+' || (*text == '-' && has_suffix(text, "%"))))
        return plan_refuse(reader,
                           "\"%.*s\" may be a value or a change; write a plain number, or a change "
                           "as {\"scale\": 1.1} or {\"shift\": -2}",
                           TEXT_SHOWN(text_of(text)));
    if (!schema_read_cell(&reader->study->model->schema, input, text, value, &cause))
        return plan_refuse(reader, "\"%.*s\" is not a %s", TEXT_SHOWN(text_of(text)),
                           column_type_name(spec->type));
    return !has_levels(spec) || *value != UNKNOWN_LEVEL ||
           plan_refuse(reader,
                       "the model has never seen \"%.*s\"; it knows %zu categories, such as \"%s\"",
                       TEXT_SHOWN(text_of(text)), spec->level_count, spec->levels[0]);
}

static bool read_value(const PlanReader *reader, size_t input, const json_t *json, double *value) {
    if (json_is_string(json))
        return read_cell(reader, input, json_string_value(json), value);
    if (!json_is_number(json))
        return plan_refuse(reader, "a value is a number or text");
    char digits[NUMBER_TEXT_SIZE + 1];
    *value = json_number_value(json);
    *number_write(digits, *value) = '\0';
    return spec_of(reader, input)->type == COLUMN_NUMBER || read_cell(reader, input, digits, value);
}

/* By name, or as a list in that order. */
static bool take_parameters(json_t *json, const char *const *names, size_t count, Law *law) {
    bool ok = (json_is_array(json) ? json_array_size(json) : json_object_size(json)) == count;
    for (size_t index = 0; ok && index < count; index++) {
        json_t *value =
            json_is_array(json) ? json_array_get(json, index) : json_object_get(json, names[index]);
        law->parameters[index] = json_number_value(value);
        ok = json_is_number(value);
    }
    return ok;
}

static const char *const MOMENTS[] = {"mean", "sd"};

static bool check_deviation(const PlanReader *reader, const Law *law) {
    return law->parameters[1] >= 0 ||
           plan_refuse(reader, "a standard deviation cannot be negative, and this is %g",
                       law->parameters[1]);
}

/* Tools disagree on what two bare numbers would mean, so they must be named. */
static bool read_lognormal(const PlanReader *reader, json_t *json, Law *law) {
    static const char *const OF_LOGARITHM[] = {"meanlog", "sdlog"};
    double *parameters = law->parameters;
    law->kind = LAW_LOGNORMAL;
    if (json_is_object(json) && take_parameters(json, OF_LOGARITHM, 2, law))
        return check_deviation(reader, law);
    if (!json_is_object(json) || !take_parameters(json, MOMENTS, 2, law))
        return plan_refuse(reader, "\"lognormal\" takes {\"mean\": M, \"sd\": S} of the values, or "
                                   "{\"meanlog\": M, \"sdlog\": S} of their logarithm");
    if (parameters[0] <= 0)
        return plan_refuse(reader, "a lognormal mean must be above 0, and this is %g",
                           parameters[0]);
    if (!check_deviation(reader, law))
        return false;
    const double variance = log1p(pow(parameters[1] / parameters[0], 2));
    parameters[0] = log(parameters[0]) - variance / 2;
    parameters[1] = sqrt(variance);
    return true;
}

static bool read_distribution(const PlanReader *reader, const char *name, json_t *json, Law *law) {
    static const char *const ENDS[] = {"min", "max"};
    static const char *const CORNERS[] = {"min", "mode", "max"};
    const double *parameters = law->parameters;
    if (strcmp(name, "lognormal") == 0)
        return read_lognormal(reader, json, law);
    if (strcmp(name, "normal") == 0) {
        law->kind = LAW_NORMAL;
        return take_parameters(json, MOMENTS, 2, law)
                   ? check_deviation(reader, law)
                   : plan_refuse(reader, "\"normal\" takes {\"mean\": M, \"sd\": S}");
    }
    if (strcmp(name, "uniform") == 0) {
        law->kind = LAW_UNIFORM;
        return (take_parameters(json, ENDS, 2, law) && parameters[0] < parameters[1]) ||
               plan_refuse(reader, "\"uniform\" takes {\"min\": A, \"max\": B}, with A below B");
    }
    law->kind = LAW_TRIANGULAR;
    return (take_parameters(json, CORNERS, 3, law) && parameters[0] < parameters[2] &&
            parameters[0] <= parameters[1] && parameters[1] <= parameters[2]) ||
           plan_refuse(reader, "\"triangular\" takes {\"min\": A, \"mode\": M, \"max\": B}, with A "
                               "below B and M between them");
}

static bool read_choice(const PlanReader *reader, size_t input, json_t *json, Law *law) {
    Arena *arena = &reader->study->arena;
    *law = (Law){LAW_CHOICE, .values = ARENA_NEW(arena, double, json_object_size(json) + 1),
                 .limits = ARENA_NEW(arena, double, json_object_size(json) + 1)};
    if (!json_object_size(json))
        return plan_refuse(
            reader, "\"categories\" takes chances by name, as in {\"clay\": 0.3, \"sand\": 0.7}");
    double total = 0;
    const char *key = NULL;
    json_t *chance = NULL;
    json_object_foreach (json, key, chance) {
        if (!arena_ok(arena, reader->error) ||
            !read_cell(reader, input, key, &law->values[law->count]))
            return false;
        if (json_measure_or(chance, -1) < 0)
            return plan_refuse(reader, "the chance of \"%.*s\" must be a number from 0 to 1",
                               TEXT_SHOWN(text_of(key)));
        total += json_number_value(chance);
        law->limits[law->count++] = total;
    }
    for (size_t index = 0; index < law->count; index++)
        law->limits[index] /= total;
    return fabs(total - 1) <= CHANCE_SLACK ||
           plan_refuse(reader, "the chances add up to %g, not 1", total);
}

static bool read_sample(const PlanReader *reader, size_t input, const json_t *json, Law *law) {
    const size_t count = json_array_size(json);
    *law = (Law){LAW_SAMPLE, .values = ARENA_NEW(&reader->study->arena, double, count),
                 .count = count};
    if (!arena_ok(&reader->study->arena, reader->error))
        return false;
    for (size_t index = 0; index < count; index++) {
        if (!read_value(reader, input, json_array_get(json, index), &law->values[index]))
            return false;
        if (isnan(law->values[index]))
            return plan_refuse(reader, "value %zu to resample is missing", index + 1);
    }
    sort_doubles(law->values, count);
    return true;
}

static bool read_resample(const PlanReader *reader, size_t input, const json_t *json,
                          Setting *setting) {
    Study *study = reader->study;
    if (json_is_true(json)) {
        setting->laws[PART_ORIGIN].kind = LAW_SAMPLE;
        return true;
    }
    if (json_array_size(json))
        return read_sample(reader, input, json, &setting->laws[PART_ORIGIN]);
    if (!json_is_string(json))
        return plan_refuse(
            reader, "\"resample\" takes a file, a list of values, or true for the base table");
    const RowSource source = {.name = copy_string(json_string_value(json), &study->arena),
                              .path = plan_path(reader, json_string_value(json))};
    if (!source.path)
        return false;
    setting->source = BASE_SOURCE + 1;
    while (setting->source < study_sources(study) &&
           strcmp(study_source(study, setting->source)->path, source.path) != 0)
        setting->source++;
    if (setting->source == study_sources(study))
        buffer_add(&study->sources, &source, sizeof source);
    return buffer_ok(&study->sources, reader->error);
}

static bool check_numeric(const PlanReader *reader, size_t input, const char *key) {
    const ColumnType type = spec_of(reader, input)->type;
    return type == COLUMN_NUMBER ||
           plan_refuse(
               reader,
               "\"%s\" needs numbers, and this input is a %s; use fixed, categories or resample",
               key, column_type_name(type));
}

static bool read_origin(const PlanReader *reader, size_t input, const char *key, json_t *json,
                        Setting *setting) {
    Law *law = &setting->laws[PART_ORIGIN];
    *setting = (Setting){.within = {-INFINITY, INFINITY}};
    if (strcmp(key, "resample") == 0)
        return read_resample(reader, input, json, setting);
    if (strcmp(key, "categories") == 0)
        return read_choice(reader, input, json, law);
    if (strcmp(key, "fixed") != 0)
        return check_numeric(reader, input, key) && read_distribution(reader, key, json, law);
    law->kind = LAW_FIXED;
    return read_value(reader, input, json, law->parameters);
}

static bool read_change(const PlanReader *reader, json_t *setting, const char *key, Law *law) {
    json_t *json = json_object_get(setting, key);
    if (!json)
        return true;
    *law = (Law){LAW_FIXED, .parameters = {json_number_value(json)}};
    if (json_object_size(json) != 1)
        return json_is_number(json) ||
               plan_refuse(reader, "\"%s\" takes a number or one distribution", key);
    void *only = json_object_iter(json);
    return plan_check_keys(reader, json, DISTRIBUTIONS) &&
           read_distribution(reader, json_object_iter_key(only), json_object_iter_value(only), law);
}

/* A date can be shifted too, by days. */
static bool check_changes(const PlanReader *reader, size_t input, const json_t *setting) {
    const ColumnSpec *spec = spec_of(reader, input);
    return (!json_object_get(setting, "scale") || check_numeric(reader, input, "scale")) &&
           (!json_object_get(setting, "shift") || (spec->type == COLUMN_DATE && spec->has_day) ||
            check_numeric(reader, input, "shift"));
}

static bool read_within(const PlanReader *reader, size_t input, const json_t *json, Range *within) {
    const json_t *least = json_array_get(json, 0);
    const json_t *most = json_array_get(json, 1);
    *within = (Range){json_measure_or(least, -INFINITY), json_measure_or(most, INFINITY)};
    return check_numeric(reader, input, "within") &&
           ((json_array_size(json) == 2 && (json_is_number(least) || json_is_null(least)) &&
             (json_is_number(most) || json_is_null(most)) && within->least <= within->most) ||
            plan_refuse(reader, "\"within\" takes [LOW, HIGH], of which either may be null"));
}

bool read_setting(const PlanReader *reader, size_t input, json_t *json, Setting *setting) {
    if (!json_is_object(json))
        return read_origin(reader, input, "fixed", json, setting);
    if (!plan_check_keys(reader, json,
                         "fixed, " DISTRIBUTIONS ", categories, resample, scale, shift, within"))
        return false;
    const char *origin = NULL;
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (json, key, value) {
        if (list_has("scale, shift, within", text_of(key)))
            continue;
        if (origin)
            return plan_refuse(reader, "it cannot be both \"%s\" and \"%s\"", origin, key);
        origin = key;
        if (!read_origin(reader, input, key, value, setting))
            return false;
    }
    value = json_object_get(json, "within");
    return check_changes(reader, input, json) &&
           read_change(reader, json, "scale", &setting->laws[PART_SCALE]) &&
           read_change(reader, json, "shift", &setting->laws[PART_SHIFT]) &&
           (!value || read_within(reader, input, value, &setting->within));
}
