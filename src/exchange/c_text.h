/* Spelling values as C source. */
#pragma once

#include "base/buffer.h"

/* Not for %f or %g, which depend on the locale. */
void c_format(Buffer *out, const char *format, ...) PRINTF_LIKE(2);
/* Copies `text`, with `prefix` for each @. */
void c_template(Buffer *out, const char *text, const char *prefix);
void c_number(Buffer *out, double value, bool as_float);
/* An initialiser, with its braces and the semicolon. */
void c_floats(Buffer *out, const float *values, size_t count);
/* A literal in plain ASCII, whatever `text` holds. */
void c_string(Buffer *out, const char *text);
