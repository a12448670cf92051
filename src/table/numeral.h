/* Numbers as people write them: with either decimal mark, grouped thousands, % or a currency. */
#pragma once

#include "base/number.h"
#include "base/text.h"

#include <stdint.h>

/* What a text means under each decimal mark; NaN where it is no number. */
typedef struct {
    double with_point, with_comma;
} Numeral;

Numeral numeral_of(Text text);
bool is_numeral(Numeral numeral);
/* Both marks give a number, but not the same one: 1,234 or 1.234. */
bool numeral_is_ambiguous(Numeral numeral);
/* The only mark that gives a number, or 0. */
char numeral_mark(Numeral numeral);
/* With a mark of 0, the value if there is only one. */
double numeral_value(Numeral numeral, char mark);
/* A number with a qualifier that has no single value: <0.5, (12), 3.1*, 7-. */
bool is_qualified_numeral(Text text);

static inline const char *scan_digits(const char *at, uint64_t *digits) {
    for (; is_digit(*at); at++)
        *digits = *digits * 10 + (uint64_t)(*at - '0');
    return at;
}

/* The reader's inner loop: a plain number at the start of text that has a line end before `end`.
 * Returns where it stops, or NULL. Up to 15 digits and their power of ten are both exact doubles,
 * so one division rounds correctly (Clinger, 1990). */
static inline const char *numeral_scan(const char *start, const char *end, char mark,
                                       double *value) {
    static const double POWERS[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    static const double SIGNS[] = {1, -1};
    bool negative = *start == '-';
    uint64_t digits = 0;
    const char *at = scan_digits(start + negative, &digits);
    size_t count = (size_t)(at - start) - negative;
    size_t decimals = 0;
    if (*at == mark) {
        const char *fraction = at + 1;
        at = scan_digits(fraction, &digits);
        decimals = (size_t)(at - fraction);
    }
    if (count + decimals == 0)
        return NULL;
    if (count + decimals > 15 || *at == 'e' || *at == 'E')
        return mark == '.' ? number_scan(start, end, value) : NULL;
    *value = (double)(int64_t)digits / POWERS[decimals] * SIGNS[negative];
    return at;
}
