/* Numbers to and from text: exact, and free of the locale. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { NUMBER_TEXT_SIZE = 32 };

/* Reads a finite number from the start of [text, end); returns where it stops, or NULL. */
const char *number_scan(const char *text, const char *end, double *value);
/* True if the whole string is a finite number. */
bool number_parse(const char *text, double *value);

/* The shortest text that reads back as `value`. Writes no terminator; returns the end. */
char *number_write(char *text, double value);
char *number_write_float(char *text, float value);

#ifdef __cplusplus
}
#endif
