/* Any bytes as a model file: load it, describe it, and predict and score with it. */
#include "fuzzing.h"

#include "model/series.h"

#include <zlib.h>

enum { LENGTH_BYTES = 8, CHECKSUM_DIGITS = 8, ROWS = 4 };

/* Whoever crafts a model can put its length and checksum right, so the fuzzer must too. */
static void seal(char *file, size_t size) {
    static const char KEY[] = "\"crc32\":\"";
    char *key = memmem(file, size, KEY, strlen(KEY));
    size_t checked_from = key ? (size_t)(key - file) + strlen(KEY) + CHECKSUM_DIGITS : SIZE_MAX;
    if (checked_from > size)
        return;
    json_error_t stop;
    json_decref(
        json_loadb(file + LENGTH_BYTES, size - LENGTH_BYTES, JSON_DISABLE_EOF_CHECK, &stop));
    uint64_t length = (uint64_t)stop.position;
    while (LENGTH_BYTES + length < size && file[LENGTH_BYTES + length] == ' ')
        length++;
    memcpy(file, &length, LENGTH_BYTES);
    char digits[CHECKSUM_DIGITS + 1];
    snprintf(digits, sizeof digits, "%08x",
             (unsigned)crc32_z(0, (const Bytef *)file + checked_from, size - checked_from));
    memcpy(file + checked_from - CHECKSUM_DIGITS, digits, CHECKSUM_DIGITS);
}

/* Ordinary, extreme, unknown and missing values for each of the model's columns. */
static Table *table_for(const Schema *schema) {
    static const double NUMBERS[ROWS] = {0.5, -1e300, 3, NAN};
    Table *table = netling_table_new(ROWS, NULL);
    for (size_t column = 0; table && column < schema->count; column++) {
        const ColumnSpec *spec = &schema->columns[column];
        const char *texts[ROWS] = {"2020-03-04 05:06", "1800-01-01", NULL, NULL};
        if (spec->level_count) {
            texts[0] = spec->levels[0];
            texts[2] = spec->levels[spec->level_count - 1];
        }
        if (spec->type == COLUMN_NUMBER)
            netling_table_add_doubles(table, spec->name, NUMBERS, 1, NULL);
        else
            netling_table_add_text(table, spec->name, texts, NULL);
    }
    return table;
}

static void use_model(const netling_model *model) {
    netling_error error = {0};
    free(netling_model_describe(model, &error));
    Table *table = table_for(model->series ? &model->series->sources : &model->schema);
    size_t width = netling_model_outputs(model, NULL);
    double *predictions = calloc(ROWS * width, sizeof *predictions);
    require(table && predictions);
    if (explained(netling_predict(model, table, predictions, NULL, &error), &error)) {
        for (size_t row = 0; model->class_count && row < ROWS; row++) {
            double class = predictions[row * width];
            require(isnan(class) || netling_model_class(model, (size_t) class));
        }
        free(netling_score(model, table, NULL, &error));
        if (model->series && model->series->horizon < ROWS)
            free(netling_forecast(model, table, NULL, NULL, &error));
    }
    free(predictions);
    netling_table_free(table);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *file = malloc(size + 1);
    require(file);
    memcpy(file, data, size);
    seal(file, size);
    netling_error error = {0};
    netling_model *model = netling_model_load(as_file(file, size), &error);
    if (explained(model, &error))
        use_model(model);
    netling_model_free(model);
    free(file);
    return 0;
}
