/* Setting options by name: what is accepted, what is refused, and the table's own soundness. */
#include "base/options.h"

#include "testing.h"

static void defaults_pass_their_own_checks(void **state) {
    for (size_t id = 0; netling_option_at(id); id++) {
        const netling_option *option = netling_option_at(id);
        if (option->fallback)
            assert_true(netling_options_set(*state, option->name, option->fallback, NULL));
    }
}

static void a_list_grows_and_other_values_are_replaced(void **state) {
    const char *settings[][2] = {{"ignore", "a"}, {"ignore", "b,c"}, {"seed", "4"}, {"seed", "5"}};
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++)
        assert_true(netling_options_set(*state, settings[i][0], settings[i][1], NULL));
    assert_string_equal(option_text(*state, OPTION_IGNORE), "a,b,c");
    assert_int_equal(option_size(*state, OPTION_SEED), 5);
}

static void a_bad_value_is_refused_by_name(void **state) {
    const char *settings[][2] = {{"epochs", "0"},   {"epochs", "1.5"}, {"level", "nan"},
                                 {"solver", "ada"}, {"target", ""},    {"colour", "red"}};
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++) {
        netling_error error;
        assert_false(netling_options_set(*state, settings[i][0], settings[i][1], &error));
        assert_int_equal(error.status, NETLING_BAD_OPTION);
        assert_contains(error.message, settings[i][0]);
    }
    assert_false(option_given(*state, OPTION_EPOCHS));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        test_with_options(defaults_pass_their_own_checks),
        test_with_options(a_list_grows_and_other_values_are_replaced),
        test_with_options(a_bad_value_is_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
