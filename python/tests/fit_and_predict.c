/* Fits the doubles on standard input, with options as NAME VALUE, and writes its predictions. */
#include <netling.h>
#include <stdio.h>

enum { MOST_ROWS = 1000, COLUMNS = 4, OUTPUTS = 4 };

int main(int count, char **words) {
    static double rows[MOST_ROWS][COLUMNS];
    static double predictions[MOST_ROWS][OUTPUTS];
    const size_t row_count = fread(rows, sizeof *rows, MOST_ROWS, stdin);
    netling_options *options = netling_options_new(NULL);
    bool ok = options != NULL;
    for (int index = 1; ok && index + 1 < count; index += 2)
        ok = netling_options_set(options, words[index], words[index + 1], NULL);
    netling_table *table = ok ? netling_table_of(rows[0], row_count, COLUMNS, NULL) : NULL;
    netling_model *model = table ? netling_fit(table, options, NULL) : NULL;
    ok = model && netling_predict(model, table, predictions[0], NULL, NULL) &&
         fwrite(predictions, sizeof *predictions, row_count, stdout) == row_count;
    netling_model_free(model);
    netling_table_free(table);
    netling_options_free(options);
    return !ok;
}
