/* Filling in a netling_error. */
#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void append(netling_error *error, const char *format, va_list arguments) {
    size_t used = strlen(error->message);
    vsnprintf(error->message + used, sizeof error->message - used, format, arguments);
}

PRINTF_LIKE(2) static void append_part(netling_error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    append(error, format, arguments);
    va_end(arguments);
}

bool fail_at(netling_error *error, netling_status status, Place place, const char *format, ...) {
    if (!error)
        return false;
    *error = (netling_error){.status = status, .row = place.row};
    snprintf(error->file, sizeof error->file, "%s", place.file ? place.file : "");
    snprintf(error->column, sizeof error->column, "%s", place.column ? place.column : "");

    if (place.file)
        append_part(error, "%s", strcmp(place.file, "-") == 0 ? "standard input" : error->file);
    if (place.row)
        append_part(error, place.file ? ", line %zu" : "row %zu", place.row);
    if (place.column)
        append_part(error, "%scolumn \"%s\"", *error->message ? ", " : "", error->column);
    if (*error->message)
        append_part(error, ": ");

    va_list arguments;
    va_start(arguments, format);
    append(error, format, arguments);
    va_end(arguments);
    return false;
}

bool fail_system(netling_error *error, const char *action, const char *path) {
    /* A mistyped or misplaced address of a database may hold a password. */
    if (strstr(path, "://") || strstr(path, "password="))
        return fail(error, NETLING_SYSTEM,
                    "an address was given where a file is needed; a table can also come from "
                    "postgresql://... or mysql://...");
    char reason[128] = "";
    (void)strerror_r(errno, reason, sizeof reason);
    fail(error, NETLING_SYSTEM, "cannot %s %s: %s", action, path, reason);
    if (error)
        snprintf(error->file, sizeof error->file, "%s", path);
    return false;
}

bool fail_memory(netling_error *error) {
    return fail(error, NETLING_NO_MEMORY, "out of memory");
}

bool blame_memory(netling_error *error) {
    return errno == ENOMEM && fail_memory(error);
}

bool fail_cancelled(netling_error *error) {
    return fail(error, NETLING_CANCELLED, "interrupted");
}
