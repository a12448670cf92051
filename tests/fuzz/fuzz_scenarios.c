/* Any bytes as scenarios: read them, and run a few draws. As text, they can name no file. */
#include "fuzzing.h"

#include "simulate/simulate.h"

enum { ROWS = 4, DRAWS = 5 };

static netling_table *make_table(void) {
    static const double NUMBERS[3][ROWS] = {{1, 2, 4, 3}, {0, NAN, 5, 2}, {3, 1, 2, 9}};
    netling_table *table = netling_table_new(ROWS, NULL);
    require(table && netling_table_add_doubles(table, "a", NUMBERS[0], 1, NULL) &&
            netling_table_add_doubles(table, "b", NUMBERS[1], 1, NULL) &&
            netling_table_add_text(table, "soil", (const char *[]){"clay", "sand", "clay", "sand"},
                                   NULL) &&
            netling_table_add_doubles(table, "y", NUMBERS[2], 1, NULL));
    return table;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static netling_table *table;
    static netling_model *model;
    static netling_options *options;
    if (!model) {
        table = make_table();
        options = netling_options_new(NULL);
        require(options && netling_options_set(options, "threads", "1", NULL));
        model = netling_fit(table, options, NULL);
        require(model);
    }
    netling_error error = {0};
    Study study;
    Watch watch;
    watch_start(&watch, NULL, "simulating");
    const bool ok =
        study_read(&study, model, (Text){(const char *)data, size}, NULL, options, &error) &&
        study_load(&study, table, options, &watch, &error);
    if (explained(ok, &error)) {
        study.draws = study.block = DRAWS;
        study.share_draws = size_min(study.share_draws, DRAWS);
        json_t *report = summarise_study(&study, options, &watch, &error);
        require(report);
        json_decref(report);
    }
    study_close(&study);
    return 0;
}
