/* The response curves and surfaces that a page carries, for the inputs that matter most. */
#include "figure/figure.h"

#include <stdlib.h>

enum {
    MOST_INPUTS = 24,
    MOST_LEVELS = 60,
    MOST_SURFACE_INPUTS = 4,
    /* Numbers in all the curves, and again in all the surfaces. */
    MOST_VALUES = 80000,
};

Rows choose_inputs_to_draw(const Model *model, Arena *arena) {
    const json_t *shares = json_object_get(model->report, "importance");
    Rows best = {ARENA_NEW(arena, uint32_t, MOST_INPUTS + 1), 0};
    for (uint32_t column = 0; best.items && column < model->encoding.column_count; column++) {
        if (model->schema.columns[column].level_count > MOST_LEVELS)
            continue;
        const double share = json_number_value(json_array_get(shares, column));
        size_t place = best.count;
        for (; place && share > json_number_value(json_array_get(shares, best.items[place - 1]));
             place--)
            best.items[place] = best.items[place - 1];
        best.items[place] = column;
        best.count = size_min(best.count + 1, MOST_INPUTS);
    }
    return best;
}

static void round_column(json_t *rows, size_t column) {
    Range range = range_empty();
    size_t index = 0;
    json_t *row = NULL;
    json_array_foreach (rows, index, row)
        range = range_add(range, json_measure_or(json_array_get(row, column), NAN));
    json_array_foreach (rows, index, row) {
        const json_t *cell = json_array_get(row, column);
        if (json_is_real(cell))
            json_array_set_new(row, column, json_rounded(json_real_value(cell), range));
    }
}

typedef struct {
    const Model *model;
    json_t *list;
    size_t values;
} Responses;

/* Passes over one that would make the page too large. */
static bool add_response(Responses *responses, const char *input, const char *second_input,
                         netling_error *error) {
    if (responses->values > MOST_VALUES)
        return true;
    char *text = netling_curve_json(responses->model, input, second_input, NULL, error);
    if (!text)
        return false;
    json_t *curve = json_loads(text, 0, NULL), *rows = json_object_get(curve, "rows");
    free(text);
    const size_t width = json_array_size(json_object_get(curve, "columns"));
    responses->values += width * json_array_size(rows);
    if (responses->values > 2 * (size_t)MOST_VALUES) {
        json_decref(curve);
        return true;
    }
    for (size_t column = 0; column < width; column++)
        round_column(rows, column);
    json_push(&responses->list, curve);
    return responses->list || fail_memory(error);
}

json_t *responses_json(const Model *model, Rows inputs, netling_error *error) {
    Responses curves = {model, json_array(), 0}, surfaces = {model, json_array(), 0};
    const char *numbers[MOST_SURFACE_INPUTS];
    size_t number_count = 0;
    bool ok = true;
    for (size_t index = 0; ok && index < inputs.count; index++) {
        const ColumnSpec *spec = &model->schema.columns[inputs.items[index]];
        ok = add_response(&curves, spec->name, NULL, error);
        if (has_levels(spec) || number_count == MOST_SURFACE_INPUTS)
            continue;
        for (size_t earlier = 0; ok && earlier < number_count; earlier++)
            ok = add_response(&surfaces, numbers[earlier], spec->name, error);
        numbers[number_count++] = spec->name;
    }
    json_t *json = json_pack("{so so}", "curves", curves.list, "surfaces", surfaces.list);
    if (ok && (json || fail_memory(error)))
        return json;
    json_decref(json);
    return NULL;
}
