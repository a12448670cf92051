/* Printing text and aligned grids without letting control characters through. */
#include "terminal.h"

#include <locale.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

enum { GRID_GAP = 2, LONGEST_LINE = 4096 };

typedef struct {
    size_t bytes, width;
    bool printable;
} Character;

void terminal_start(void) {
    /* Netling's text is UTF-8 whatever the user's locale. */
    setlocale(LC_CTYPE, "C.UTF-8");
    setvbuf(stderr, NULL, _IOLBF, BUFSIZ);
}

static Character first_character(const char *text) {
    wchar_t wide = 0;
    size_t available = strnlen(text, MB_CUR_MAX);
    size_t bytes = mbrtowc(&wide, text, available, &(mbstate_t){0});
    if (bytes > available)
        return (Character){.bytes = 1, .width = 1};
    int width = wcwidth(wide);
    return (Character){bytes, width < 0 ? 1 : (size_t)width, width >= 0};
}

size_t text_width(const char *text) {
    size_t width = 0;
    while (*text) {
        Character character = first_character(text);
        width += character.width;
        text += character.bytes;
    }
    return width;
}

void print_clipped(FILE *stream, const char *text, size_t width) {
    while (*text) {
        Character character = first_character(text);
        if (character.width > width)
            return;
        if (character.printable)
            fwrite(text, 1, character.bytes, stream);
        else
            fputc('?', stream);
        width -= character.width;
        text += character.bytes;
    }
}

void print_line(FILE *stream, const char *format, ...) {
    char line[LONGEST_LINE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    print_clipped(stream, line, SIZE_MAX);
    fputc('\n', stream);
}

void grid_row(Grid *grid) {
    if (!grid->rows)
        grid->rows = json_array();
    json_array_append_new(grid->rows, json_array());
}

void grid_cell(Grid *grid, const char *format, ...) {
    char cell[LONGEST_LINE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cell, sizeof cell, format, arguments);
    va_end(arguments);
    json_t *last_row = json_array_get(grid->rows, json_array_size(grid->rows) - 1);
    json_array_append_new(last_row, json_string_nocheck(cell));
}

/* NULL past the end of the row. */
static const char *cell_at(const Grid *grid, size_t row, size_t column) {
    return json_string_value(json_array_get(json_array_get(grid->rows, row), column));
}

static size_t *column_widths(const Grid *grid) {
    size_t rows = json_array_size(grid->rows), columns = 1;
    for (size_t row = 0; row < rows; row++)
        while (cell_at(grid, row, columns))
            columns++;
    size_t *widths = calloc(columns, sizeof *widths);
    for (size_t row = 0; widths && row < rows; row++) {
        for (size_t column = 0; column < columns && cell_at(grid, row, column); column++) {
            size_t width = text_width(cell_at(grid, row, column));
            widths[column] = width > widths[column] ? width : widths[column];
        }
    }
    return widths;
}

static void print_row(FILE *stream, const Grid *grid, size_t row, const size_t *widths,
                      const char *alignment) {
    size_t spaces = 0; /* held back until there is text, so that no line ends in blanks */
    for (size_t column = 0; cell_at(grid, row, column); column++) {
        const char *cell = cell_at(grid, row, column);
        size_t slack = widths ? widths[column] - text_width(cell) : 0;
        spaces += GRID_GAP + (*alignment == 'r' ? slack : 0);
        if (*cell) {
            fprintf(stream, "%*s", (int)spaces, "");
            print_clipped(stream, cell, SIZE_MAX);
            spaces = 0;
        }
        spaces += *alignment == 'r' ? 0 : slack;
        alignment += alignment[1] != '\0';
    }
    fputc('\n', stream);
}

void grid_print(FILE *stream, Grid *grid, const char *alignment) {
    size_t *widths = column_widths(grid);
    for (size_t row = 0; row < json_array_size(grid->rows); row++)
        print_row(stream, grid, row, widths, alignment);
    free(widths);
    json_decref(grid->rows);
    grid->rows = NULL;
}
