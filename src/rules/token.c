/* The words, numbers and marks of the Fuzzy Control Language. */
#include "rules/token.h"

#include "base/number.h"

#include <stdarg.h>
#include <stdio.h>

bool fail_in_rules(netling_error *error, const char *path, Spot spot, const char *format, ...) {
    char cause[768];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    fail(error, NETLING_BAD_DATA, "%.500s%sline %zu, column %zu: %s", path ? path : "",
         path ? ", " : "", spot.line, spot.column, cause);
    if (error) {
        error->row = spot.line;
        snprintf(error->file, sizeof error->file, "%s", path ? path : "");
    }
    return false;
}

static bool starts(Text text, const char *prefix) {
    return text_skip(&text, prefix);
}

/* A line ends in LF, CRLF or CR. */
static bool ends_line(Text text, const char *byte) {
    return *byte == '\n' || (*byte == '\r' && !starts(text_between(byte, text_end(text)), "\r\n"));
}

static void advance(Lexer *lexer, size_t length) {
    for (const char *byte = lexer->rest.start; byte < lexer->rest.start + length; byte++) {
        if (ends_line(lexer->rest, byte))
            lexer->spot = (Spot){lexer->spot.line + 1, 1};
        else
            lexer->spot.column += (*byte & 0xc0) != 0x80;
    }
    lexer->rest = (Text){lexer->rest.start + length, lexer->rest.length - length};
}

Spot spot_after(Text text) {
    Lexer lexer = {text, {1, 1}};
    advance(&lexer, text.length);
    return lexer.spot;
}

/* Up to and with `ending`, or 0 if that never comes. */
static size_t length_through(Text text, size_t from, const char *ending) {
    for (size_t at = from; at < text.length; at++) {
        if (starts((Text){text.start + at, text.length - at}, ending))
            return at + strlen(ending);
    }
    return 0;
}

/* False at a comment that is never closed. */
static bool skip_blanks(Lexer *lexer) {
    while (lexer->rest.length) {
        const Text rest = lexer->rest;
        size_t length = 0;
        if (strchr(" \t\r\n\f", *rest.start)) {
            length = 1;
        } else if (starts(rest, NO_BREAK_SPACE)) {
            length = strlen(NO_BREAK_SPACE);
        } else if (starts(rest, "//") || starts(rest, "#")) {
            while (length < rest.length && !ends_line(rest, rest.start + length))
                length++;
        } else if (starts(rest, "(*") || starts(rest, "/*")) {
            length = length_through(rest, 2, *rest.start == '(' ? "*)" : "*/");
            if (!length)
                return false;
        } else {
            break;
        }
        advance(lexer, length);
    }
    return true;
}

static bool is_in_word(Text text, size_t at) {
    const char byte = text.start[at];
    return is_letter(byte) || is_digit(byte) || byte == '_' ||
           ((byte & 0x80) && !starts((Text){text.start + at, text.length - at}, NO_BREAK_SPACE));
}

/* In 0..10, the first dot is not part of the 0. */
static size_t scan_number(Text text, double *number) {
    const char *start = text.start + (*text.start == '+');
    const char *digits = start + (start < text_end(text) && *start == '-');
    digits += digits < text_end(text) && *digits == '.';
    const char *end = digits < text_end(text) && is_digit(*digits)
                          ? number_scan(start, text_end(text), number)
                          : NULL;
    if (!end)
        return 0;
    end -= end < text_end(text) && *end == '.' && end[-1] == '.';
    return (size_t)(end - text.start);
}

Token next_token(Lexer *lexer) {
    const bool is_sound = skip_blanks(lexer);
    const Text rest = lexer->rest;
    Token token = {is_sound ? TOKEN_END : TOKEN_OPEN_COMMENT, {rest.start, 0}, 0, lexer->spot};
    if (!is_sound || !rest.length)
        return token;
    size_t length = scan_number(rest, &token.number);
    token.kind = length ? TOKEN_NUMBER : is_in_word(rest, 0) ? TOKEN_WORD : TOKEN_MARK;
    while (token.kind == TOKEN_WORD && length < rest.length && is_in_word(rest, length))
        length++;
    if (token.kind == TOKEN_MARK)
        length = starts(rest, ":=") || starts(rest, "..") ? 2 : 1;
    token.text.length = length;
    advance(lexer, length);
    return token;
}
