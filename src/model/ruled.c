/* A model that is a set of fuzzy rules. */
#include "model/ruled.h"

#include "base/number.h"

_Static_assert((int)RULE_ROWS >= (int)TILE_ROWS, "rules take a whole tile at once");

static bool name_columns(Model *model, const Rules *rules, netling_error *error) {
    static const double NONE = 0;
    Table *table = netling_table_new(0, error);
    bool ok = table;
    for (int outputs = 0; outputs < 2; outputs++) {
        for (size_t index = 0; ok && index < rules->variable_count; index++) {
            const Variable *variable = &rules->variables[index];
            if (variable->is_output == outputs)
                ok = netling_table_add_doubles(table, variable->name, &NONE, 1, error);
        }
    }
    ok = ok && schema_make(&model->schema, table, table->columns, table->column_count,
                           &model->arena, error);
    netling_table_free(table);
    return ok;
}

static json_t *rules_json(const Rules *rules) {
    json_t *list = json_array();
    for (const Rule *rule = rules->rules; rule < rules->rules + rules->rule_count; rule++)
        json_push(&list, json_pack("{ss ss}", "name", rule->name, "text", rule->text));
    return list;
}

bool model_of_rules(Model *model, Text text, const char *path, netling_error *error) {
    const Rules *rules = model->rules = rules_parse(text, path, &model->arena, error);
    if (!rules || !name_columns(model, rules, error))
        return false;
    model->encoding = (Encoding){ARENA_NEW(&model->arena, Seen, rules->input_count),
                                 .column_count = rules->input_count};
    model->targets = ARENA_NEW(&model->arena, Target, model->target_count = rules->output_count);
    if (!arena_ok(&model->arena, error))
        return false;
    for (const Variable *variable = rules->variables;
         variable < rules->variables + rules->variable_count; variable++) {
        const Range range = variable->range;
        const double middle = (range.least + range.most) / 2;
        if (variable->is_output)
            model->targets[variable->place] =
                (Target){middle, range.most - range.least, .least = -INFINITY, .most = INFINITY,
                         .reach = NAN};
        else
            model->encoding.seen[variable->place] =
                (Seen){range.least, range.most, .margin = NAN, .typical = middle};
    }
    model->report = json_pack("{ss ss s{} so}", "method", "rules", "version", netling_version(),
                              "options", "rules", rules_json(rules));
    return (model->report || fail_memory(error)) && model_finish(model, error);
}

static void start_tile(const Model *model, Inference *inference, Cases tile) {
    size_t missing = 0;
    for (size_t input = 0; input < inference->rules->input_count; input++)
        missing += read_cells(model->kernels, &tile.columns[input], tile, inference->inputs[input]);
    inference_start(inference, tile.count, missing > 0);
}

static size_t missing_inputs(const Inference *inference, size_t row) {
    size_t missing = 0;
    for (size_t input = 0; inference->any_missing && input < inference->rules->input_count; input++)
        missing += isnan(inference->inputs[input][row]) != 0;
    return missing;
}

static void write_output(const Predictor *predictor, const Variable *output, double *predictions) {
    const Inference *inference = predictor->inference;
    const size_t width = model_width(predictor->model, predictor->bare);
    for (size_t row = 0; row < inference->rows; row++, predictions += width) {
        const double value = inference->outputs[output->place][row];
        const size_t missing = missing_inputs(inference, row);
        double *cells = predictions + (predictor->bare ? 1 : 3) * output->place;
        cells[0] =
            isnan(value) && missing < inference->rules->input_count ? output->fallback : value;
        if (predictor->bare)
            continue;
        cells[1] = cells[2] = NAN;
        predictions[width - 1] =
            isnan(value) || missing || (output->place && predictions[width - 1] > 0);
    }
}

void predict_by_rules(Predictor *predictor, Cases cases, double *predictions) {
    const Rules *rules = predictor->model->rules;
    for (size_t done = 0; done < cases.count; done += TILE_ROWS) {
        start_tile(predictor->model, predictor->inference, cases_tile(cases, done));
        inference_conclude(predictor->inference);
        for (const Variable *variable = rules->variables;
             variable < rules->variables + rules->variable_count; variable++) {
            if (variable->is_output)
                write_output(predictor, variable,
                             predictions + done * model_width(predictor->model, predictor->bare));
        }
    }
}

static double weight_of(const Rules *rules, const Rule *rule) {
    double weight = 0;
    for (size_t index = 0; index < rule->conclusions.count; index++)
        weight = fmax(weight, rules->conclusions[rule->conclusions.first + index].weight);
    return weight;
}

static void add_strength(Buffer *text, double strength) {
    char digits[NUMBER_TEXT_SIZE];
    const double scale = pow(10, 2 - floor(log10(fmax(strength, 1e-30))));
    buffer_add(
        text, digits,
        (size_t)(number_write_float(digits, (float)(round(strength * scale) / scale)) - digits));
}

void explain_row(Predictor *predictor, const Values *columns, size_t row, Buffer *text) {
    const Rules *rules = predictor->model->rules;
    const size_t start = text->size;
    start_tile(predictor->model, predictor->inference,
               (Cases){.columns = columns, .first = row, .count = 1});
    for (const Rule *rule = rules->rules; rule < rules->rules + rules->rule_count; rule++) {
        const double strength =
            weight_of(rules, rule) * *inference_condition(predictor->inference, rule);
        if (strength <= 0)
            continue;
        buffer_add(text, "; ", text->size > start ? 2 : 0);
        buffer_add(text, rule->name, strlen(rule->name));
        buffer_add(text, " (", 2);
        add_strength(text, strength);
        buffer_add_byte(text, ')');
    }
}

bool check_explainable(const Model *model, netling_error *error) {
    return model->rules || fail(error, NETLING_BAD_OPTION,
                                "--explain is for a model of fuzzy rules; for a network, see "
                                "`netling curve` and `netling show`");
}

bool netling_explain(const netling_model *model, const netling_table *table, double *strengths,
                     netling_error *error) {
    if (!check_explainable(model, error))
        return false;
    const Rules *rules = model->rules;
    Arena arena = {0};
    Values *columns = ARENA_NEW(&arena, Values, rules->input_count);
    Inference *inference = inference_make(rules, &arena);
    const bool ok = arena_ok(&arena, error) &&
                    schema_apply(&model->schema, rules->input_count, table, columns, &arena, error);
    for (size_t done = 0; ok && done < table->rows; done += TILE_ROWS) {
        start_tile(model, inference,
                   cases_tile((Cases){.columns = columns, .count = table->rows}, done));
        for (size_t index = 0; index < rules->rule_count; index++) {
            const double weight = weight_of(rules, &rules->rules[index]);
            const double *degrees = inference_condition(inference, &rules->rules[index]);
            for (size_t row = 0; row < inference->rows; row++)
                strengths[(done + row) * rules->rule_count + index] = weight * degrees[row];
        }
    }
    arena_free(&arena);
    return ok;
}
