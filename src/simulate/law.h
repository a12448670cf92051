/* The distributions that a scenario can draw from. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    LAW_NONE,
    LAW_FIXED,      /* value */
    LAW_NORMAL,     /* mean, sd */
    LAW_LOGNORMAL,  /* the same, of the logarithm */
    LAW_UNIFORM,    /* min, max */
    LAW_TRIANGULAR, /* min, mode, max */
    LAW_CHOICE,     /* `values`, with rising `limits` that end at 1 */
    LAW_SAMPLE,     /* sorted `values`, all equally likely */
} LawKind;

typedef struct {
    LawKind kind;
    double parameters[3];
    double *values, *limits;
    size_t count;
} Law;

static inline bool law_is_random(const Law *law) {
    return law->kind > LAW_FIXED;
}

/* Turns draws into values, in place. The draws are uniform on (0, 1), or standard normal. A higher
 * draw never gives a lower value, so that scenarios with different laws move together. */
void law_apply(const Law *law, bool are_normal, double *cells, size_t count);
