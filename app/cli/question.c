/* One case of `netling label`, shown beside its nearest real row: as values, or as pictures. */
#include "question.h"

#include "phrase.h"
#include "report.h"

enum { PICTURE_GAP = 4, LEAST_PICTURE_WIDTH = 12 };

static void print_values(const json_t *queue, const json_t *asked, const json_t *nearest) {
    const json_t *names = json_object_get(queue, "columns");
    Grid grid = {0};
    grid_row(&grid);
    grid_cell(&grid, "%s", "");
    grid_cell(&grid, "this case");
    if (nearest)
        grid_cell(&grid, "row %.0f", number_in(nearest, "row"));
    for (size_t column = 0; column < json_array_size(names); column++) {
        grid_row(&grid);
        grid_cell(&grid, "%s", text_of(json_array_get(names, column)));
        grid_cell(&grid, "%s", text_of(json_array_get(json_object_get(asked, "values"), column)));
        grid_cell(&grid, "%s", text_of(json_array_get(json_object_get(nearest, "values"), column)));
    }
    grid_print(stderr, &grid, "lr");
}

/* Two characters make a pixel about square. */
static void print_pixels(const json_t *of, size_t first, size_t width) {
    static const char *const SHADES[] = {"  ", "░░", "▒▒", "▓▓", "██"};
    const json_t *picture = json_object_get(of, "picture");
    fputs("│", stderr);
    for (size_t pixel = first; pixel < first + width; pixel++)
        fputs(SHADES[lround(4 * json_number_value(json_array_get(picture, pixel)))], stderr);
    fputs("│", stderr);
}

static void print_pictures(const json_t *shape, const json_t *asked, const json_t *nearest) {
    const size_t width = (size_t)number_of(json_array_get(shape, 0));
    const size_t height = (size_t)number_of(json_array_get(shape, 1));
    const int used = 2 * (int)width + 2;
    const int column = (used > LEAST_PICTURE_WIDTH ? used : LEAST_PICTURE_WIDTH) + PICTURE_GAP;
    print_line(stderr, "  %-*s%s", nearest ? column : 0, "this case",
               nearest ? phrase("row %.0f", number_in(nearest, "row")).text : "");
    for (size_t line = 0; line < height; line++) {
        fputs("  ", stderr);
        print_pixels(asked, line * width, width);
        if (nearest) {
            fprintf(stderr, "%*s", column - used, "");
            print_pixels(nearest, line * width, width);
        }
        fputc('\n', stderr);
    }
}

void print_question(const json_t *queue, size_t index) {
    const json_t *cases = json_object_get(queue, "cases");
    const json_t *asked = json_array_get(cases, index);
    const json_t *nearest = object_in(asked, "nearest");
    const json_t *shape = json_object_get(queue, "shape");
    print_heading(stderr, "Case %zu of %zu%s%s", index + 1, json_array_size(cases),
                  *text_in(asked, "why") ? ": " : "", text_in(asked, "why"));
    if (json_is_array(shape))
        print_pictures(shape, asked, nearest);
    else
        print_values(queue, asked, nearest);
    if (nearest)
        print_line(stderr, "Row %.0f, the nearest real one, is labelled %s.",
                   number_in(nearest, "row"), listed(json_object_get(nearest, "labels")).text);
}
