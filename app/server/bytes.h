/* Terminated text that grows at the end. A zeroed Bytes is ready, and free(start) ends it. */
#pragma once

#include "../cli/terminal.h"

#include <stdbool.h>

typedef struct {
    char *start; /* NULL while empty, and once memory has run out */
    size_t size, capacity;
    bool failed;
} Bytes;

void bytes_add(Bytes *bytes, const void *more, size_t size);
void bytes_text(Bytes *bytes, const char *text);
void bytes_format(Bytes *bytes, const char *format, ...) PRINTF_LIKE(2);
