/* Tallies against sorting, and simulations against their block size. */
#include "base/normal.h"
#include "base/order.h"
#include "base/random.h"
#include "simulate/simulate.h"
#include "simulate/tally.h"

#include <stdlib.h>

#include "testing.h"

static void test_the_normal_quantile_inverts_the_chance(void **state) {
    (void)state;
    for (int step = -700; step <= 500; step++)
        assert_near(normal_quantile(normal_chance(step / 100.0)), step / 100.0, 1e-8);
}

/* Plain, heavy-tailed, far from 0, and nearly always the same. */
static double value_of_kind(int kind, Random *random) {
    const double normal = random_normal(random);
    const double values[] = {normal, exp(3 * normal), 1.7e9 + normal, normal > 3.5 ? normal : 0};
    return values[kind];
}

static void test_a_tally_is_within_a_quarter_of_the_monte_carlo_error(void **state) {
    (void)state;
    static const double LEVELS[] = {0, 0.001, 0.05, 0.5, 0.9, 0.9999, 1};
    enum { COUNT = 200000 };
    for (int kind = 0; kind < 4; kind++) {
        Arena arena = {0};
        Tally tally;
        Random random = {(uint64_t)kind};
        double *values = ARENA_NEW(&arena, double, COUNT);
        for (size_t index = 0; index < COUNT; index++)
            values[index] = value_of_kind(kind, &random);
        tally_make(&tally, NULL, 0, &arena);
        tally_add(&tally, (double[]){NAN}, 1);
        tally_add(&tally, values, COUNT);
        tally_finish(&tally);
        sort_doubles(values, COUNT);
        assert_int_equal(tally.count, COUNT);
        for (size_t index = 0; index < COUNT_OF(LEVELS); index++) {
            const double level = LEVELS[index];
            const double slack = sqrt(level * (1 - level) / COUNT) / 4;
            const double found = tally_quantile(&tally, level);
            assert_true(found >= quantile_of_sorted(values, COUNT, level - slack));
            assert_true(found <= quantile_of_sorted(values, COUNT, level + slack));
        }
        arena_free(&arena);
    }
}

static char *report_in_blocks(const Model *model, size_t block) {
    static const char PLAN[] =
        "{\"inputs\": {\"a\": {\"normal\": [0, 1]}, \"b\": {\"uniform\": [0, 1]}}, \"draws\": 3001,"
        "\"correlation\": [[\"a\", \"b\", 0.5]], \"scenarios\": {\"x\": {}, \"y\": {\"a\": 1}}}";
    Study study;
    Watch watch;
    watch_start(&watch, NULL, "simulating");
    assert_true(study_read(&study, model, text_of(PLAN), NULL, NULL, NULL));
    assert_true(study_load(&study, NULL, NULL, &watch, NULL));
    study.block = block;
    char *report = json_finish(summarise_study(&study, NULL, &watch, NULL), NULL);
    study_close(&study);
    assert_non_null(report);
    return report;
}

static void test_no_result_depends_on_the_block(void **state) {
    enum { ROWS = 60 };
    double cells[ROWS][3];
    Random random = {1};
    for (size_t row = 0; row < ROWS; row++) {
        for (size_t column = 0; column < 3; column++)
            cells[row][column] = random_normal(&random);
    }
    netling_table *table = netling_table_new(ROWS, NULL);
    for (size_t column = 0; column < 3; column++)
        assert_true(netling_table_add_doubles(table, (const char *[]){"a", "b", "y"}[column],
                                              &cells[0][column], 3, NULL));
    assert_true(netling_options_set(*state, "hidden", "3", NULL));
    netling_model *model = netling_fit(table, *state, NULL);
    assert_non_null(model);
    char *usual = report_in_blocks(model, 2048);
    for (size_t block = 1; block < 10000; block *= 77) {
        char *other = report_in_blocks(model, block);
        assert_string_equal(other, usual);
        free(other);
    }
    free(usual);
    netling_model_free(model);
    netling_table_free(table);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_normal_quantile_inverts_the_chance),
        cmocka_unit_test(test_a_tally_is_within_a_quarter_of_the_monte_carlo_error),
        test_with_options(test_no_result_depends_on_the_block),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
