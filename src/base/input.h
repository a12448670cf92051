/* A file or standard input as UTF-8 bytes: unpacked if it is gzip, and decoded by name. */
#pragma once

#include "base/buffer.h"

typedef struct Input Input;

/* `encoding` is a name that iconv knows, or NULL to pass the bytes on as they are. */
Input *input_open(const char *path, const char *encoding, netling_error *error);
/* Appends `size` bytes or a few more to `buffer`; fewer only at the end. Bytes that are wrong for
 * the encoding end the input with a NUL, which no text holds. */
bool input_read(Input *input, Buffer *buffer, size_t size, netling_error *error);
/* How much of the file has been read; NaN for a pipe. */
double input_fraction(const Input *input);
void input_close(Input *input);
