/* Gathering a model's predictions for a table, beside what the table holds. */
#include "figure/figure.h"
#include "model/points.h"
#include "model/series.h"

#include <stdlib.h>

void evidence_note(Evidence *evidence, const char *sentence) {
    watch_note(&evidence->watch, "%s", sentence);
    json_push(&evidence->notes, json_string(sentence));
}

void name_likeliest(const Model *model, double *prediction) {
    const double *chances = prediction + 1;
    size_t likeliest = 0;
    for (size_t class = 1; class < model->class_count; class ++)
        likeliest = chances[class] > chances[likeliest] ? class : likeliest;
    *prediction = isnan(*chances) ? NAN : (double)likeliest;
}

static bool is_of_the_report(OptionId id) {
    return id == OPTION_MAP || id == OPTION_HELD_OUT_FROM;
}

static bool recall_options(Evidence *evidence, netling_error *error) {
    const json_t *stored = json_object_get(evidence->model->report, "options");
    netling_options *options = evidence->options = netling_options_new(error);
    if (!options)
        return false;
    /* An option from a later version is passed over. */
    for (OptionId id = 0; id < OPTION_COUNT; id++) {
        const char *name = netling_option_at(id)->name;
        const char *text = json_string_value(json_object_get(stored, name));
        if (text && !option_given(evidence->given, id))
            netling_options_set(options, name, text, NULL);
    }
    /* A model that someone else made must not name files to read or write. */
    json_t *harmless = settings_json(options);
    bool ok = harmless || fail_memory(error);
    for (OptionId id = 0; ok && id < OPTION_COUNT; id++) {
        const char *name = netling_option_at(id)->name;
        if (!json_object_get(harmless, name))
            option_unset(options, id);
        if (option_given(evidence->given, id) && !is_of_the_report(id))
            ok = netling_options_set(options, name, option_text(evidence->given, id), error);
    }
    json_decref(harmless);
    return ok;
}

static bool predict_with_model(Evidence *evidence, netling_error *error) {
    const Model *model = evidence->model;
    netling_options options = evidence->given ? *evidence->given : (netling_options){0};
    options.given[OPTION_BARE] = options.given[OPTION_RASTERS] = NULL; /* which have been sampled */
    char *score = netling_score(model, evidence->table, &options, error);
    if (!score)
        return false;
    evidence->score = json_loads(score, 0, NULL);
    free(score);
    evidence->kind = json_string_value(json_object_get(evidence->score, "kind"));
    return (evidence->kind || fail_memory(error)) &&
           netling_predict(model, evidence->table, evidence->own, &options, error);
}

/* A table of sample points need hold no input, since the map has a prediction at each. */
static bool predict_with_map(Evidence *evidence, netling_error *error) {
    static const double PRESENT = 1;
    const Model *model = evidence->model;
    const size_t inputs = model->encoding.column_count;
    const Schema targets = {model->schema.columns + inputs, model->target_count};
    evidence->kind = "mapped";
    evidence_note(evidence, "The table lacks the model's inputs, so its predictions are read off "
                            "the map, and flatter the model if it trained on these points. Give "
                            "--rasters to see the held-out ones.");
    if (model->of_presences)
        evidence->columns[inputs] = (Values){.doubles = &PRESENT};
    else if (!schema_apply(&targets, targets.count, evidence->table, evidence->columns + inputs,
                           &evidence->arena, error))
        return false;
    return map_view_predict(evidence, error);
}

static bool find_columns(Evidence *evidence, netling_error *error) {
    const Model *model = evidence->model;
    Lagged lagged;
    if (!needs_lagging(model, evidence->table))
        return schema_apply(&model->schema, model->schema.count, evidence->table, evidence->columns,
                            &evidence->arena, error);
    if (!lag_table(&lagged, model, evidence->table, &(Watch){0}, &evidence->arena, error))
        return false;
    evidence->columns = lagged.columns;
    return true;
}

static bool predict(Evidence *evidence, netling_error *error) {
    const Model *model = evidence->model;
    const bool lacks_rasters = was_fitted_on_rasters(model) && !evidence->space.table;
    netling_error cause;
    evidence->own = ARENA_NEW(&evidence->arena, double, evidence->table->rows * evidence->width);
    evidence->columns = ARENA_NEW(&evidence->arena, Values, model->schema.count);
    if (!arena_ok(&evidence->arena, error))
        return false;
    evidence->has_inputs = find_columns(evidence, &cause);
    if (!evidence->has_inputs && lacks_rasters && evidence->map)
        return predict_with_map(evidence, error);
    if (!evidence->has_inputs)
        return fail(error, cause.status, "%s%s", cause.message,
                    lacks_rasters ? "; the model was fitted on rasters, so give --rasters" : "");
    if (!predict_with_model(evidence, error))
        return false;
    if (strcmp(evidence->kind, "test") == 0) {
        evidence->held = evidence->own;
        if (lacks_rasters)
            evidence_note(evidence, MAY_KNOW_THE_POINTS);
    }
    return strcmp(evidence->kind, "held-out") != 0 || find_held_out(evidence, error);
}

static bool is_usable(const Evidence *evidence, size_t row) {
    bool usable = !isnan(evidence->own[row * evidence->width]) &&
                  !(evidence->space.is_void && evidence->space.is_void[row]);
    for (size_t target = 0; target < evidence->model->target_count; target++)
        usable &= !isnan(observed(evidence, target, row));
    return usable;
}

static bool sort_rows(Evidence *evidence, netling_error *error) {
    Rows *usable = &evidence->usable, *judged = &evidence->judged;
    usable->items = ARENA_NEW(&evidence->arena, uint32_t, evidence->table->rows);
    judged->items = ARENA_NEW(&evidence->arena, uint32_t, evidence->table->rows);
    if (!arena_ok(&evidence->arena, error))
        return false;
    for (uint32_t row = 0; row < evidence->table->rows; row++) {
        if (!is_usable(evidence, row))
            continue;
        usable->items[usable->count++] = row;
        if (!evidence->held || is_held(evidence, row))
            judged->items[judged->count++] = row;
    }
    if (!evidence->held && evidence->has_inputs)
        evidence->kind = "training";
    return judged->count ||
           fail_at(error, NETLING_BAD_DATA, (Place){.file = evidence->source->source},
                   "no row has both a target and a prediction");
}

bool evidence_open(Evidence *evidence, const Model *model, const Table *table,
                   const netling_options *options, netling_error *error) {
    *evidence = (Evidence){.model = model,
                           .given = options,
                           .notes = json_array(),
                           .source = table,
                           .table = table,
                           .width = model_width(model, false)};
    watch_start(&evidence->watch, options, "checking");
    if (!recall_options(evidence, error))
        return false;
    if (table && option_given(options, OPTION_RASTERS)) {
        if (!space_open(&evidence->space, table, evidence->options, &evidence->watch, error))
            return false;
        evidence->table = evidence->space.table;
    }
    return (!option_given(options, OPTION_MAP) || map_view_open(evidence, error)) &&
           (!evidence->table || (predict(evidence, error) && sort_rows(evidence, error) &&
                                 choose_points(evidence, error)));
}

void evidence_close(Evidence *evidence) {
    if (evidence->map)
        stack_close(&evidence->map->stack);
    space_close(&evidence->space);
    netling_options_free(evidence->options);
    json_decref(evidence->notes);
    json_decref(evidence->score);
    arena_free(&evidence->arena);
}
