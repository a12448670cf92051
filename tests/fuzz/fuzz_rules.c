/* Any bytes as fuzzy rules: import them, predict with them, and load their model again. */
#include "fuzzing.h"

#include "model/ruled.h"

enum { ROWS = 8 };

static void use_rules(const Model *model) {
    static const double NUMBERS[ROWS] = {0, 14, 18, 25, -1e300, 0.5, 11, NAN};
    Table *table = netling_table_new(ROWS, NULL);
    for (size_t input = 0; table && input < model->encoding.column_count; input++)
        require(
            netling_table_add_doubles(table, model->schema.columns[input].name, NUMBERS, 1, NULL));
    double *predictions = calloc(ROWS * model_width(model, false), sizeof *predictions);
    double *strengths = calloc(ROWS * model->rules->rule_count, sizeof *strengths);
    require(table && predictions && strengths);
    require(netling_predict(model, table, predictions, NULL, NULL));
    require(netling_explain(model, table, strengths, NULL));
    for (size_t index = 0; index < ROWS * model->rules->rule_count; index++)
        require(strengths[index] >= 0 && strengths[index] <= 1 + 1e-9);
    free(strengths);
    free(predictions);
    netling_table_free(table);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    netling_error error = {0};
    netling_model *model = netling_import(as_file(data, size), NULL, &error);
    if (explained(model, &error) && model->rules) {
        char *bytes = netling_model_to_bytes(model, &size, NULL);
        netling_model *again = bytes ? netling_model_from_bytes(bytes, size, NULL) : NULL;
        require(again);
        use_rules(again);
        netling_model_free(again);
        free(bytes);
    }
    netling_model_free(model);
    return 0;
}
