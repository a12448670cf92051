/* Spelling values as C source. */
#include "exchange/c_text.h"

#include "base/number.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

void c_format(Buffer *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const size_t size = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *room = buffer_room(out, size + 1);
    va_start(arguments, format);
    out->size += room ? (size_t)vsnprintf(room, size + 1, format, arguments) : 0;
    va_end(arguments);
}

void c_template(Buffer *out, const char *text, const char *prefix) {
    for (; *text; text++)
        buffer_add(out, *text == '@' ? prefix : text, *text == '@' ? strlen(prefix) : 1);
}

void c_number(Buffer *out, double value, bool as_float) {
    value = as_float ? (float)value : value;
    if (!isfinite(value)) {
        c_format(out, "%s%s%s", as_float ? "" : "(double)", value < 0 ? "-" : "",
                 isnan(value) ? "NAN" : "INFINITY");
        return;
    }
    char text[NUMBER_TEXT_SIZE + 1];
    *(as_float ? number_write_float(text, (float)value) : number_write(text, value)) = '\0';
    c_format(out, "%s%s%s", text, strpbrk(text, ".e") ? "" : ".0", as_float ? "f" : "");
}

void c_floats(Buffer *out, const float *values, size_t count) {
    enum { IN_A_LINE = 7 };
    c_format(out, "{");
    for (size_t index = 0; index < count; index++) {
        c_format(out, index % IN_A_LINE ? " " : "\n    ");
        c_number(out, values[index], true);
        c_format(out, ",");
    }
    c_format(out, "\n};\n");
}

/* Two question marks could start a trigraph. */
void c_string(Buffer *out, const char *text) {
    buffer_add_byte(out, '"');
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (*at < ' ' || *at > '~')
            c_format(out, "\\%03o", *at);
        else
            c_format(out, strchr("\"\\?", *at) ? "\\%c" : "%c", *at);
    }
    buffer_add_byte(out, '"');
}
