/* Numbers as people write them: with either decimal mark, grouped thousands, % or a currency. */
#pragma once

#include "base/text.h"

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
/* Digits that a number cannot keep: a leading zero, or more than a double holds. */
bool is_like_label(Text text);
