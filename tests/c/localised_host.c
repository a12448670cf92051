/* A program that adopts its user's locale, then fits, saves, loads and predicts train.csv. */
#include <locale.h>
#include <netling.h>
#include <stdio.h>
#include <stdlib.h>

int main(void) {
    setlocale(LC_ALL, "");
    printf("%.1f\n", 0.5); /* shows that the locale is in force */

    netling_error error;
    netling_options *options = netling_options_new(&error);
    bool ok = options && netling_options_set(options, "effort", "quick", &error) &&
              netling_options_set(options, "level", "0.9", &error);
    netling_table *table = ok ? netling_table_read("train.csv", options, &error) : NULL;
    netling_model *fitted = table ? netling_fit(table, options, &error) : NULL;
    ok = fitted && netling_model_save(fitted, "host.netling", &error);
    netling_model *loaded = ok ? netling_model_load("host.netling", &error) : NULL;
    char *counts =
        loaded ? netling_predict_file(loaded, "train.csv", "host.csv", NULL, &error) : NULL;
    ok = counts != NULL;
    if (!ok)
        fprintf(stderr, "%s\n", error.message);

    free(counts);
    netling_model_free(loaded);
    netling_model_free(fitted);
    netling_table_free(table);
    netling_options_free(options);
    return !ok;
}
