/* Text for people. All of it goes through here, so that no name can control the terminal. */
#pragma once

#include <jansson.h>
#include <stdio.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* Call once, before anything is printed. */
void terminal_start(void);

/* The columns that UTF-8 text takes up once it is printed. */
size_t text_width(const char *text);
/* Prints what fits in `width` columns, with ? for each control character or stray byte. */
void print_clipped(FILE *stream, const char *text, size_t width);
/* The same for one whole line, to which it adds the line's end. */
void print_line(FILE *stream, const char *format, ...) PRINTF_LIKE(2);
/* Starts a paragraph: an empty line, then this one. */
#define print_heading(stream, ...) (fputc('\n', stream), print_line(stream, __VA_ARGS__))

/* Cells that are printed in aligned columns. A zeroed Grid is ready. */
typedef struct {
    json_t *rows;
} Grid;

void grid_row(Grid *grid);
void grid_cell(Grid *grid, const char *format, ...) PRINTF_LIKE(2);
/* `alignment` has l or r for each column; its last letter serves the rest. Empties the grid. */
void grid_print(FILE *stream, Grid *grid, const char *alignment);
