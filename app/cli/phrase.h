/* Numbers and lists as people read them. A result lasts to the end of its statement:
 * print_line(stdout, "%s", counted(rows, "row").text). */
#pragma once

#include "terminal.h"

typedef struct {
    char text[512];
} Phrase;

Phrase phrase(const char *format, ...) PRINTF_LIKE(1);

/* These give "-" for NaN. */
Phrase figure(double value);       /* four significant digits: 0.01235, 4.120, 52,981 */
Phrase percentage(double share);   /* 93.8%, and never 0% or 100% through rounding */
Phrase duration(double seconds);   /* 3.5 ms, 0.42 s, 3 min 20 s */
Phrase whole_number(double value); /* 1,030 */

Phrase counted(double count, const char *noun); /* 1 row, 1,030 rows */
/* The strings of a JSON array: "a, b and c", or "a, b and 40 more". */
Phrase listed(const json_t *names);
/* "▁▃▅█": one of eight bars, for a height from 0 to 1. */
const char *bar_of_height(double height);
