/* Writing the fields of a Protocol Buffers message. */
#pragma once

#include "base/buffer.h"

#include <stdint.h>

void put_integer(Buffer *message, unsigned field, int64_t value);
void put_bytes(Buffer *message, unsigned field, const void *bytes, size_t size);
void put_text(Buffer *message, unsigned field, const char *text);
/* Empties and frees `inner`. */
void put_message(Buffer *message, unsigned field, Buffer *inner);
