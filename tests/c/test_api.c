/* The public API on arrays: the small inputs that break other tools, and its own promises. */
#include "testing.h"

#include <jansson.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 240 };
enum { PREDICTION, LOW, HIGH, OUTSIDE, OUTPUTS }; /* the columns of a regression's answer */

/* y = sin(2a) + b * b, plus 1 on clay. */
typedef struct {
    double a[ROWS], b[ROWS], y[ROWS];
    const char *soil[ROWS];
} Plots;

typedef struct {
    double rows[ROWS][OUTPUTS];
} Answers;

static Plots plots(void) {
    Plots data;
    for (size_t row = 0; row < ROWS; row++) {
        data.a[row] = sin(12.9898 * (double)row);
        data.b[row] = cos(7.233 * (double)row);
        data.soil[row] = row % 3 ? "sand" : "clay";
        data.y[row] = sin(2 * data.a[row]) + data.b[row] * data.b[row] + (row % 3 == 0);
    }
    return data;
}

/* One letter for each column: a, b, s for soil, y; c is constant and i is a counter. */
static netling_table *table_of(const Plots *data, const char *columns) {
    static const double SEVEN = 7;
    static double counter[ROWS];
    for (size_t row = 0; row < ROWS; row++)
        counter[row] = (double)row + 1;
    netling_table *table = netling_table_new(ROWS, NULL);
    for (; *columns; columns++) {
        const double *values = *columns == 'a' ? data->a : *columns == 'b' ? data->b : data->y;
        if (*columns == 's')
            assert_true(netling_table_add_text(table, "soil", data->soil, NULL));
        else if (*columns == 'c')
            assert_true(netling_table_add_doubles(table, "seven", &SEVEN, 0, NULL));
        else if (*columns == 'i')
            assert_true(netling_table_add_doubles(table, "id", counter, 1, NULL));
        else
            assert_true(netling_table_add_doubles(table, (char[]){*columns, 0}, values, 1, NULL));
    }
    return table;
}

static void set(netling_options *options, const char *name, const char *value) {
    assert_true(netling_options_set(options, name, value, NULL));
}

/* Takes over the table. */
static netling_model *fit(netling_table *table, netling_options *options) {
    netling_error error;
    netling_model *model = netling_fit(table, options, &error);
    netling_table_free(table);
    if (!model)
        fail_msg("%s", error.message);
    return model;
}

static netling_model *fit_quickly(const Plots *data, const char *columns, void **state) {
    set(*state, "effort", "quick");
    return fit(table_of(data, columns), *state);
}

/* Takes over the table. */
static Answers predict(const netling_model *model, netling_table *table) {
    Answers answers = {0};
    assert_int_equal(netling_model_outputs(model, NULL), OUTPUTS);
    assert_true(netling_predict(model, table, (double *)&answers, NULL, NULL));
    netling_table_free(table);
    return answers;
}

static json_t *parsed(char *text) {
    assert_non_null(text);
    json_t *report = json_loads(text, 0, NULL);
    free(text);
    return report;
}

/* A number from the model's description, or from an object `within` it. */
static double described(const netling_model *model, const char *within, const char *key) {
    json_t *report = parsed(netling_model_describe(model, NULL));
    json_t *member = json_object_get(within ? json_object_get(report, within) : report, key);
    double value = json_is_array(member) ? json_array_size(member) : json_number_value(member);
    json_decref(report);
    return value;
}

typedef struct {
    char text[4096];
} Notes;

static bool keep_notes(const netling_progress *progress, void *context) {
    Notes *notes = context;
    if (progress->note)
        strncat(notes->text, progress->note, sizeof notes->text - strlen(notes->text) - 1);
    return true;
}

static void constant_and_id_columns_are_left_out_and_named(void **state) {
    Plots data = plots();
    Notes notes = {""};
    netling_options_watch(*state, keep_notes, &notes);
    netling_model *model = fit_quickly(&data, "icabsy", state);
    assert_near(described(model, NULL, "inputs"), 3, 0);
    assert_contains(notes.text, "seven");
    assert_contains(notes.text, "id");
    netling_model_free(model);
}

static void minus_one_zero_one_scales_and_unscales(void **state) {
    static const double ROWS_OF_TWO[] = {-1, -1, 0, 0, 1, 1, -1, -1, 0, 0, 1, 1};
    set(*state, "hidden", "0");
    netling_model *model = fit(netling_table_of(ROWS_OF_TWO, 6, 2, NULL), *state);
    Answers answers = predict(model, netling_table_of(ROWS_OF_TWO, 6, 2, NULL));
    for (size_t row = 0; row < 6; row++)
        assert_near(answers.rows[row][PREDICTION], ROWS_OF_TWO[2 * row], 1e-6);
    netling_model_free(model);
}

static void two_equal_targets_give_that_value_or_a_reason(void **state) {
    netling_error error;
    netling_table *table = netling_table_of((double[]){1.5, 5, 2, 5}, 2, 2, NULL);
    netling_model *model = netling_fit(table, *state, &error);
    if (model) {
        assert_near(predict(model, table).rows[0][PREDICTION], 5, 1e-6);
    } else {
        assert_int_equal(error.status, NETLING_BAD_DATA);
        netling_table_free(table);
    }
    netling_model_free(model);
}

static double r2_in_units(double y_scale, double a_shift, void **state) {
    Plots data = plots();
    for (size_t row = 0; row < ROWS; row++) {
        data.y[row] *= y_scale;
        data.a[row] = 100 * data.a[row] + a_shift;
    }
    netling_model *model = fit_quickly(&data, "absy", state);
    double r2 = described(model, "control", "r2");
    netling_model_free(model);
    return r2;
}

static void units_do_not_change_the_fit(void **state) {
    double ordinary = r2_in_units(1, 0, state);
    assert_true(ordinary > 0.95);
    assert_near(r2_in_units(1e6, 0, state), ordinary, 0.005);
    assert_near(r2_in_units(1e-9, 0, state), ordinary, 0.005);
    assert_near(r2_in_units(-1, 0, state), ordinary, 0.01);
    assert_near(r2_in_units(1, 1.7e9, state), ordinary, 0.005);
}

static void a_huge_rate_gives_an_error_and_no_model(void **state) {
    Plots data = plots();
    set(*state, "solver", "sgd");
    set(*state, "rate", "1e6");
    netling_error error;
    netling_table *table = table_of(&data, "absy");
    assert_null(netling_fit(table, *state, &error));
    assert_int_equal(error.status, NETLING_DIVERGED);
    assert_null(netling_fit(table, *state, NULL));
    netling_table_free(table);
}

static void inputs_are_found_by_name(void **state) {
    Plots data = plots();
    netling_model *model = fit_quickly(&data, "absy", state);
    Answers plain = predict(model, table_of(&data, "abs"));
    Answers shuffled = predict(model, table_of(&data, "scbia"));
    assert_memory_equal(&plain, &shuffled, sizeof plain);

    netling_error error;
    netling_table *table = table_of(&data, "ab");
    assert_true(netling_table_add_text(table, "soyl", data.soil, NULL));
    assert_false(netling_predict(model, table, (double *)&plain, NULL, &error));
    assert_contains(error.message, "soil");
    assert_contains(error.message, "soyl");
    netling_table_free(table);
    netling_model_free(model);
}

static void missing_and_unknown_values_keep_their_rows(void **state) {
    Plots data = plots();
    data.a[0] = data.b[0] = data.b[1] = data.y[2] = NAN;
    data.soil[0] = NULL;
    netling_model *model = fit_quickly(&data, "absy", state);
    assert_near(described(model, NULL, "rows"), ROWS - 2, 0);

    data.soil[3] = "peat";
    Answers answers = predict(model, table_of(&data, "abs"));
    assert_true(isnan(answers.rows[0][PREDICTION]));
    assert_near(answers.rows[0][OUTSIDE], 1, 0);
    assert_near(answers.rows[1][PREDICTION], data.y[1], 1);
    assert_near(answers.rows[3][PREDICTION], data.y[3], 2);
    assert_near(answers.rows[3][OUTSIDE], 1, 0);
    netling_model_free(model);
}

static void categories_that_look_alike_or_missing_stay_distinct(void **state) {
    static const char *const LEVELS[] = {"AA", "Aa", "aa", "Na", "None"};
    Plots data;
    for (size_t row = 0; row < ROWS; row++) {
        data.soil[row] = LEVELS[row % 5];
        data.y[row] = (double)(row % 5);
    }
    netling_model *model = fit_quickly(&data, "sy", state);
    Answers answers = predict(model, table_of(&data, "s"));
    for (size_t row = 0; row < 5; row++)
        assert_near(answers.rows[row][PREDICTION], data.y[row], 0.2);
    netling_model_free(model);
}

static void sorted_classes_and_a_class_of_one_row_are_learnt(void **state) {
    Plots data = plots();
    for (size_t row = 0; row < ROWS; row++) {
        data.soil[row] = row < ROWS / 2 ? "clay" : "sand";
        data.a[row] += row < ROWS / 2 ? -2 : 2;
    }
    data.soil[ROWS - 1] = "silt";
    netling_model *model = fit_quickly(&data, "abs", state);
    assert_true(described(model, "control", "accuracy") > 0.95);
    assert_string_equal(netling_model_class(model, 2), "silt");
    assert_null(netling_model_class(model, 3));
    assert_string_equal(netling_model_output(model, NULL, 1), "p_clay");
    netling_model_free(model);
}

static bool stop_at_epoch_20(const netling_progress *progress, void *context) {
    (void)context;
    return progress->note || progress->epoch < 20;
}

static void a_watcher_that_stops_training_gets_the_best_so_far(void **state) {
    Plots data = plots();
    set(*state, "solver", "adam");
    set(*state, "epochs", "1000000");
    set(*state, "report-every", "1");
    netling_options_watch(*state, stop_at_epoch_20, NULL);
    netling_model *model = fit(table_of(&data, "absy"), *state);
    assert_near(described(model, NULL, "epochs"), 20, 1);
    assert_true(described(model, "train", "r2") > 0);
    netling_model_free(model);
}

typedef struct {
    const netling_model *model;
    const netling_table *table;
    Answers answers;
    pthread_t thread;
} Asker;

static void *ask(void *context) {
    Asker *asker = context;
    netling_predict(asker->model, asker->table, (double *)&asker->answers, NULL, NULL);
    return NULL;
}

static void threads_may_share_a_model_and_a_table(void **state) {
    Plots data = plots();
    netling_model *model = fit_quickly(&data, "absy", state);
    netling_table *table = table_of(&data, "abs");
    Asker askers[3];
    for (size_t i = 0; i < 3; i++) {
        askers[i] = (Asker){.model = model, .table = table};
        assert_int_equal(pthread_create(&askers[i].thread, NULL, ask, &askers[i]), 0);
    }
    for (size_t i = 0; i < 3; i++)
        pthread_join(askers[i].thread, NULL);
    Answers alone = predict(model, table);
    for (size_t i = 0; i < 3; i++)
        assert_memory_equal(&askers[i].answers, &alone, sizeof alone);
    netling_model_free(model);
}

static void a_score_from_arrays_agrees_with_the_predictions(void **state) {
    Plots data = plots();
    netling_model *model = fit_quickly(&data, "absy", state);
    Answers answers = predict(model, table_of(&data, "abs"));
    for (size_t row = 0; row < ROWS; row++)
        data.y[row] = answers.rows[row][PREDICTION] + (row % 2 ? 0.25 : -0.25);
    netling_table *table = table_of(&data, "absy");
    json_t *score = parsed(netling_score(model, table, NULL, NULL));
    assert_near(json_number_value(json_object_get(score, "rmse")), 0.25, 1e-6);
    json_decref(score);
    netling_table_free(table);
    netling_model_free(model);
}

static void a_model_in_bytes_predicts_alike_and_damage_is_noticed(void **state) {
    Plots data = plots();
    netling_model *model = fit(table_of(&data, "absy"), *state);
    size_t size = 0;
    char *bytes = netling_model_to_bytes(model, &size, NULL);
    netling_model *copy = netling_model_from_bytes(bytes, size, NULL);
    netling_table *table = table_of(&data, "abs");
    Answers before;
    Answers after;
    assert_true(netling_predict(model, table, before.rows[0], NULL, NULL));
    assert_true(netling_predict(copy, table, after.rows[0], NULL, NULL));
    assert_memory_equal(&before, &after, sizeof before);
    assert_null(netling_model_from_bytes(bytes, size - 1, NULL));
    assert_null(netling_model_from_bytes(bytes, 0, NULL));
    free(bytes);
    netling_table_free(table);
    netling_model_free(copy);
    netling_model_free(model);
}

static void check_lone_rows(netling_options *options) {
    Plots data = plots();
    netling_model *model = fit(table_of(&data, "aby"), options);
    netling_table *table = table_of(&data, "ab");
    Answers together;
    assert_true(netling_predict(model, table, together.rows[0], NULL, NULL));
    double cells[2] = {0};
    netling_table *lone = netling_table_new(1, NULL);
    assert_true(netling_table_add_doubles(lone, "a", &cells[0], 1, NULL));
    assert_true(netling_table_add_doubles(lone, "b", &cells[1], 1, NULL));
    netling_predictor *predictor = netling_predictor_new(model, NULL, NULL);
    Answers apart;
    for (size_t row = 0; row < ROWS; row++) {
        cells[0] = data.a[row];
        cells[1] = data.b[row];
        assert_true(netling_predictor_run(predictor, lone, apart.rows[row], NULL));
    }
    assert_memory_equal(&together, &apart, sizeof apart);
    assert_true(netling_predictor_run(predictor, table, apart.rows[0], NULL));
    assert_memory_equal(&together, &apart, sizeof apart);
    netling_predictor_free(predictor);
    netling_table_free(lone);
    netling_table_free(table);
    netling_model_free(model);
}

static void a_predictor_gives_a_lone_row_the_bits_of_a_batch(void **state) {
    check_lone_rows(*state);
    netling_options *odd_sizes = netling_options_new(NULL);
    set(odd_sizes, "hidden", "71,3,17");
    set(odd_sizes, "activation", "relu");
    set(odd_sizes, "epochs", "3");
    check_lone_rows(odd_sizes);
    netling_options_free(odd_sizes);
}

static void coded_categories_and_dates_are_read_back(void **state) {
    (void)state;
    const char *const names[] = {"sand", "peat", " clay"};
    const int codes[] = {0, -1, 2};
    const int bad_codes[] = {0, 3, 2};
    const double seconds[] = {0, NAN, 90000};
    netling_error error;
    netling_table *table = netling_table_new(3, NULL);
    assert_true(netling_table_add_categories(table, "soil", codes, names, 3, NULL));
    assert_true(netling_table_add_dates(table, "when", seconds, true, NULL));
    assert_false(netling_table_add_dates(table, "clock", seconds, false, &error));
    assert_int_equal(error.row, 3);
    assert_false(netling_table_add_categories(table, "bad", bad_codes, names, 3, &error));
    assert_int_equal(error.row, 2);

    netling_column column;
    double values[3];
    assert_true(netling_table_column(table, 0, &column, values));
    assert_int_equal(column.level_count, 3);
    assert_string_equal(column.levels[(size_t)values[0]], "sand");
    assert_true(isnan(values[1]));
    assert_string_equal(column.levels[(size_t)values[2]], "clay");
    assert_true(netling_table_column(table, 1, &column, values));
    assert_string_equal(column.type, "date");
    assert_near(values[2], 90000, 0);
    assert_false(netling_table_column(table, 2, &column, NULL));
    netling_table_free(table);
}

static double rmse_on(const netling_model *model, const netling_table *table) {
    json_t *score = parsed(netling_score(model, table, NULL, NULL));
    double rmse = json_number_value(json_object_get(score, "rmse"));
    json_decref(score);
    return rmse;
}

static void a_further_fit_learns_new_rows_in_a_copy(void **state) {
    Plots data = plots();
    netling_model *model = fit(table_of(&data, "absy"), *state);
    size_t epochs = 0;
    const double *history = netling_model_history(model, &epochs);
    assert_true(epochs > 1 && history[2 * epochs - 2] < history[0]);

    for (size_t row = 0; row < ROWS; row++)
        data.y[row] += 0.5;
    netling_table *table = table_of(&data, "ysba");
    set(*state, "epochs", "20");
    netling_model *further = netling_fit_further(model, table, *state, NULL);
    assert_true(rmse_on(further, table) < 0.15);
    assert_near(rmse_on(model, table), 0.5, 0.05);

    netling_error error;
    data.b[6] = INFINITY;
    assert_null(netling_fit_further(model, table, NULL, &error));
    assert_int_equal(error.row, 7);
    assert_string_equal(error.column, "b");
    netling_table_free(table);
    netling_model_free(further);
    netling_model_free(model);
}

static void a_forecast_does_not_replace_its_own_series(void **state) {
    char path[] = "series-XXXXXX";
    FILE *file = fdopen(mkstemp(path), "w");
    assert_non_null(file);
    fputs("y\n", file);
    for (int row = 0; row < ROWS; row++)
        fprintf(file, "%d.5\n", row * row % 17);
    assert_int_equal(fclose(file), 0);
    set(*state, "lags", "2");
    set(*state, "hidden", "0");
    netling_model *model = fit(netling_table_read(path, NULL, NULL), *state);
    netling_error error;
    char *report = netling_forecast_file(model, path, path, NULL, &error);
    assert_int_equal(remove(path), 0);
    assert_null(report);
    assert_contains(error.message, "replace the input");
    netling_model_free(model);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        test_with_options(constant_and_id_columns_are_left_out_and_named),
        test_with_options(minus_one_zero_one_scales_and_unscales),
        test_with_options(two_equal_targets_give_that_value_or_a_reason),
        test_with_options(units_do_not_change_the_fit),
        test_with_options(a_huge_rate_gives_an_error_and_no_model),
        test_with_options(inputs_are_found_by_name),
        test_with_options(missing_and_unknown_values_keep_their_rows),
        test_with_options(categories_that_look_alike_or_missing_stay_distinct),
        test_with_options(sorted_classes_and_a_class_of_one_row_are_learnt),
        test_with_options(a_watcher_that_stops_training_gets_the_best_so_far),
        test_with_options(threads_may_share_a_model_and_a_table),
        test_with_options(a_score_from_arrays_agrees_with_the_predictions),
        test_with_options(a_model_in_bytes_predicts_alike_and_damage_is_noticed),
        test_with_options(a_predictor_gives_a_lone_row_the_bits_of_a_batch),
        test_with_options(coded_categories_and_dates_are_read_back),
        test_with_options(a_further_fit_learns_new_rows_in_a_copy),
        test_with_options(a_forecast_does_not_replace_its_own_series),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
