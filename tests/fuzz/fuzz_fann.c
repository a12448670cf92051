/* Any bytes as a file to import. What is imported must save, load again and predict. */
#include "fuzzing.h"

static void use_model(const netling_model *imported) {
    netling_model *model = netling_model_copy(imported, NULL);
    require(model);
    const size_t inputs = netling_model_inputs(model);
    double *cells = calloc(inputs + netling_model_outputs(model, NULL), sizeof *cells);
    netling_table *table = cells ? netling_model_table(model, cells, 1, inputs, NULL) : NULL;
    require(table && netling_predict(model, table, cells + inputs, NULL, NULL));
    netling_table_free(table);
    free(cells);
    netling_model_free(model);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    netling_error error = {0};
    netling_model *model = netling_import(as_file(data, size), NULL, &error);
    if (explained(model, &error))
        use_model(model);
    netling_model_free(model);
    return 0;
}
