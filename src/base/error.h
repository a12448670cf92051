/* Filling in a netling_error. Each function returns false, for `return fail(...)`. */
#pragma once

#include "netling.h"

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* Where a fault lies. Unknown parts are NULL or 0. */
typedef struct {
    const char *file;
    size_t row;
    const char *column;
} Place;

/* The message starts with the place: `soil.csv, line 7, column "clay": ...`. */
bool fail_at(netling_error *error, netling_status status, Place place, const char *format, ...)
    PRINTF_LIKE(4);
#define fail(error, status, ...) fail_at(error, status, (Place){0}, __VA_ARGS__)

/* "cannot ACTION PATH: " and the text of errno. */
bool fail_system(netling_error *error, const char *action, const char *path);
bool fail_memory(netling_error *error);
/* After a call that may hide why it failed, as Jansson's and iconv's do: makes the error one of
 * memory if errno says so. Set errno to 0 before that call. */
bool blame_memory(netling_error *error);
bool fail_cancelled(netling_error *error);
