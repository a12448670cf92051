/* Splitting text into records and cells, with the quoting of RFC 4180. */
#pragma once

#include "base/buffer.h"
#include "base/text.h"

typedef struct {
    char separator; /* a space stands for runs of spaces and tabs */
    size_t width;   /* cells in a row, or 0 while that is not known */
    bool wraps;     /* a row runs over several lines until it has `width` cells */
} Dialect;

/* A place in text that ends with a line end, so that no loop here needs to watch for `end`. */
typedef struct {
    const char *at, *end;
    size_t line;
    size_t cells; /* taken from a wrapped record so far */
    Dialect dialect;
} Cursor;

typedef struct {
    Text text; /* without its quotes */
    bool quoted, escaped;
} Cell;

typedef enum {
    CELL_MORE, /* the record goes on */
    CELL_LAST,
    CELL_UNFINISHED, /* the text ends inside a quote or a wrapped record */
    CELL_MISQUOTED,  /* a quote closes on a later line, in the middle of a cell */
} CellEnd;

static inline bool is_line_end(char byte) {
    return byte == '\n' || byte == '\r';
}

static inline Cursor cursor_on(Text text, size_t line, Dialect dialect) {
    return (Cursor){.at = text.start, .end = text_end(text), .line = line, .dialect = dialect};
}

/* Counts LF, CR LF and CR alike. */
size_t count_lines(Text text);
/* Up to and including the last line end. */
Text whole_lines(Text text);
/* The same for records, which may hold line ends. */
Text whole_records(Text text, Dialect dialect);

/* Takes the rest of the line, and returns it without its end. */
Text cursor_line(Cursor *cursor);
bool cursor_at_comment(const Cursor *cursor);
CellEnd cursor_cell(Cursor *cursor, Cell *cell);
/* Takes what follows a cell's last byte. */
CellEnd cursor_delimiter(Cursor *cursor);

/* What a cell says: unescaped, trimmed and without a guard. It may lie in `scratch`. */
Text cell_text(Cell cell, Buffer *scratch);
/* Whether a spreadsheet would run this text unless an apostrophe guards it. Text that looks
 * guarded already needs one too, so that reading can always take one off. */
bool needs_guard(Text text);
/* The reverse of cell_text: appends a cell, quoted and guarded as needed. */
void format_cell(Text text, char separator, Buffer *rows);
