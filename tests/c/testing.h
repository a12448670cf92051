/* cmocka, the headers that it needs first, and what the tests add to it. */
#pragma once

#include "netling.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <string.h>

#undef fail /* base/error.h has one too; tests use fail_msg */
#include <cmocka.h>

/* In double, and false for NaN, unlike assert_float_equal. */
#define assert_near(value, expected, tolerance)                                                    \
    do {                                                                                           \
        double found_ = (value), wanted_ = (expected);                                             \
        if (!(fabs(found_ - wanted_) <= (tolerance)))                                              \
            fail_msg("%s is %.17g, not %.17g", #value, found_, wanted_);                           \
    } while (0)

#define assert_contains(text, part)                                                                \
    do {                                                                                           \
        if (!strstr(text, part))                                                                   \
            fail_msg("\"%s\" lacks \"%s\"", text, part);                                           \
    } while (0)

static inline int options_set_up(void **state) {
    *state = netling_options_new(NULL);
    return *state ? 0 : -1;
}

static inline int options_tear_down(void **state) {
    netling_options_free(*state);
    return 0;
}

/* A test whose `*state` is a fresh netling_options. */
#define test_with_options(test)                                                                    \
    cmocka_unit_test_setup_teardown(test, options_set_up, options_tear_down)
