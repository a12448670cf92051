/* Boxes on the ground, and the part of a grid that the options ask for. */
#include "raster/extent.h"

#include "base/arithmetic.h"
#include "base/number.h"
#include "base/options.h"
#include "base/text.h"

Extent extent_of_points(const double *x, const double *y, size_t count) {
    Extent extent = {INFINITY, INFINITY, -INFINITY, -INFINITY};
    for (size_t index = 0; index < count; index++)
        if (!isunordered(x[index], y[index]))
            extent = (Extent){fmin(extent.west, x[index]), fmin(extent.south, y[index]),
                              fmax(extent.east, x[index]), fmax(extent.north, y[index])};
    return extent;
}

Extent extent_of_grid(const Grid *grid) {
    double x[4];
    double y[4];
    for (size_t corner = 0; corner < 4; corner++)
        grid_point(grid, corner % 2 ? (double)grid->width : 0,
                   corner / 2 ? (double)grid->height : 0, &x[corner], &y[corner]);
    return extent_of_points(x, y, 4);
}

const char *extent_words(Extent extent, const Crs *crs, Arena *arena) {
    const char *words =
        arena_format(arena, "x %.8g to %.8g, y %.8g to %.8g%s%s", extent.west, extent.east,
                     extent.south, extent.north, crs->wkt ? " in " : "", crs->wkt ? crs->name : "");
    return words ? words : "";
}

const char *extent_text(const Grid *grid, Arena *arena) {
    return extent_words(extent_of_grid(grid), &grid->crs, arena);
}

json_t *grid_json(const Grid *grid) {
    const double *t = grid->transform;
    const Extent extent = extent_of_grid(grid);
    return json_pack("{sI sI s[oo] s[oooo] ss?}", "width", (json_int_t)grid->width, "height",
                     (json_int_t)grid->height, "cell", json_measure(hypot(t[1], t[4])),
                     json_measure(hypot(t[2], t[5])), "extent", json_measure(extent.west),
                     json_measure(extent.south), json_measure(extent.east),
                     json_measure(extent.north), "crs", grid->crs.name);
}

bool read_numbers(const char *list, double *numbers, size_t count) {
    size_t found = 0;
    for (Text item; list_next(&list, &item); found++)
        if (found == count ||
            number_scan(item.start, text_end(item), &numbers[found]) != text_end(item))
            return false;
    return found == count;
}

bool read_extent(const netling_options *options, Extent *extent, netling_error *error) {
    const char *text = option_text(options, OPTION_EXTENT);
    double edges[4] = {0};
    bool read = read_numbers(text, edges, 4);
    *extent = (Extent){edges[0], edges[1], edges[2], edges[3]};
    return (read && extent->west < extent->east && extent->south < extent->north) ||
           fail(error, NETLING_BAD_OPTION, "--extent takes XMIN,YMIN,XMAX,YMAX, not \"%s\"", text);
}

/* The cells whose centres lie in a box of columns and rows, so that neighbours share none. */
static Window cells_within(const Grid *grid, Extent box) {
    double left = ceil(fmin(fmax(box.west, 0), (double)grid->width) - 0.5);
    double right = ceil(fmin(fmax(box.east, 0), (double)grid->width) - 0.5);
    double top = ceil(fmin(fmax(box.south, 0), (double)grid->height) - 0.5);
    double bottom = ceil(fmin(fmax(box.north, 0), (double)grid->height) - 0.5);
    return (Window){(ptrdiff_t)left, (ptrdiff_t)top, (size_t)(right - left),
                    (size_t)(bottom - top)};
}

static Window window_of_extent(const Grid *grid, Extent extent) {
    double columns[4];
    double rows[4];
    for (size_t corner = 0; corner < 4; corner++)
        grid_position(grid, corner % 2 ? extent.east : extent.west,
                      corner / 2 ? extent.north : extent.south, &columns[corner], &rows[corner]);
    return cells_within(grid, extent_of_points(columns, rows, 4));
}

static bool is_count(double number, double least) {
    return number >= least && number < 0x1p31 && number == floor(number);
}

/* Parts are runs of rows, cut between tiles if there are enough of those. */
static bool read_part(const Grid *grid, const char *text, Window *window) {
    const char *slash = strchr(text, '/');
    double part = 0;
    double parts = 0;
    if (!slash || number_scan(text, slash, &part) != slash || !number_parse(slash + 1, &parts) ||
        !is_count(part, 1) || !is_count(parts, part))
        return false;
    size_t grain = (double)grid->height >= 4 * TILE_SIDE * parts ? TILE_SIDE : 1;
    Span rows = span_part(grid->height, (size_t)parts, (size_t)part - 1, grain);
    *window = (Window){0, (ptrdiff_t)rows.first, grid->width, rows.count};
    return true;
}

static bool read_window(const Grid *grid, const char *text, Window *window, netling_error *error) {
    double n[4];
    if (read_part(grid, text, window))
        return true;
    if (!read_numbers(text, n, 4) || !is_count(n[0], 0) || !is_count(n[1], 0) ||
        !is_count(n[2], 1) || !is_count(n[3], 1))
        return fail(error, NETLING_BAD_OPTION,
                    "--window takes COLUMN,ROW,WIDTH,HEIGHT in cells from 0, or a part such as "
                    "3/16, not \"%s\"",
                    text);
    *window = cells_within(grid, (Extent){n[0], n[1], n[0] + n[2], n[1] + n[3]});
    return true;
}

bool narrow_window(const Grid *grid, const netling_options *options, Window *window,
                   netling_error *error) {
    Window part = {0};
    if (option_given(options, OPTION_WINDOW) && window_cells(*window)) {
        const Grid chosen = grid_part(grid, *window);
        if (!read_window(&chosen, option_text(options, OPTION_WINDOW), &part, error))
            return false;
        *window =
            (Window){window->column + part.column, window->row + part.row, part.width, part.height};
    }
    Arena arena = {0};
    bool chosen = window_cells(*window) ||
                  fail(error, NETLING_BAD_OPTION,
                       "that part holds no cell of the grid, which has %zu columns and %zu rows "
                       "(for --window) and covers %s (for --extent)",
                       grid->width, grid->height, extent_text(grid, &arena));
    arena_free(&arena);
    return chosen;
}

bool choose_window(const Grid *grid, const netling_options *options, Window *window,
                   netling_error *error) {
    *window = grid_window(grid);
    Extent extent;
    if (option_given(options, OPTION_EXTENT)) {
        if (!read_extent(options, &extent, error))
            return false;
        *window = window_of_extent(grid, extent);
    }
    return narrow_window(grid, options, window, error);
}
