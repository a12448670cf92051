/* Terminated text that grows at the end. */
#include "bytes.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static bool make_room(Bytes *bytes, size_t extra) {
    if (bytes->failed || bytes->capacity - bytes->size > extra)
        return !bytes->failed;
    size_t capacity = bytes->size + bytes->size / 2 + extra + 256;
    char *grown = realloc(bytes->start, capacity);
    if (!grown)
        free(bytes->start);
    *bytes = grown ? (Bytes){grown, bytes->size, capacity, false} : (Bytes){.failed = true};
    return grown != NULL;
}

void bytes_add(Bytes *bytes, const void *more, size_t size) {
    if (!make_room(bytes, size))
        return;
    memcpy(bytes->start + bytes->size, more, size);
    bytes->size += size;
    bytes->start[bytes->size] = '\0';
}

void bytes_text(Bytes *bytes, const char *text) {
    bytes_add(bytes, text, strlen(text));
}

void bytes_format(Bytes *bytes, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (!make_room(bytes, size))
        return;
    va_start(arguments, format);
    vsnprintf(bytes->start + bytes->size, size + 1, format, arguments);
    va_end(arguments);
    bytes->size += size;
}
