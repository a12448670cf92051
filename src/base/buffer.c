/* Bytes that grow at the end. */
#include "base/buffer.h"

#include "base/arithmetic.h"

#include <stdint.h>
#include <stdlib.h>

enum { LEAST_CAPACITY = 64 };

bool buffer_grow(Buffer *buffer, size_t extra) {
    size_t capacity = size_max(2 * buffer->capacity, buffer->size + extra + LEAST_CAPACITY);
    char *grown = extra < PTRDIFF_MAX / 2 ? realloc(buffer->bytes, capacity) : NULL;
    if (!grown) {
        buffer->failed = true;
        return false;
    }
    buffer->bytes = grown;
    buffer->capacity = capacity;
    return true;
}

void buffer_free(Buffer *buffer) {
    free(buffer->bytes);
    *buffer = (Buffer){0};
}
