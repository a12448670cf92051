/* The table of a fit with rasters: their values at the points, and at background cells. */
#include "base/options.h"
#include "fit/space.h"
#include "raster/extent.h"
#include "raster/sample.h"
#include "table/category.h"
#include "table/roles.h"

#include <stdlib.h>

enum { MOST_CODES = 20, LEAST_ROWS_PER_CODE = 3, BACKGROUND_STREAM = 1 << 30 };

typedef struct {
    Space *space;
    RasterStack *stack;
    const netling_options *options;
    uint64_t *cells; /* for each row */
    size_t rows;
    size_t *columns; /* for each layer */
} Sampler;

static bool check_names(const RasterStack *stack, netling_error *error) {
    const RasterLayer *end = stack->layers + stack->count;
    for (const RasterLayer *layer = stack->layers; layer < end; layer++)
        for (const RasterLayer *other = layer + 1; other < end; other++)
            if (strcmp(layer->name, other->name) == 0)
                return fail(error, NETLING_BAD_OPTION,
                            "both %s and %s are called \"%s\"; name them as in NAME=FILE",
                            layer->file->address, other->file->address, layer->name);
    return true;
}

/* A layer takes the place of the column of its name. Its values come later. */
static bool add_layer_columns(Sampler *sampler, netling_error *error) {
    Space *space = sampler->space;
    Table *table = space->table;
    const size_t own = table->column_count;
    space->is_layer = ARENA_NEW(&space->arena, bool, own + sampler->stack->count + 1);
    sampler->columns = ARENA_NEW(&space->arena, size_t, sampler->stack->count);
    if (!arena_ok(&space->arena, error))
        return false;
    for (size_t index = 0; index < sampler->stack->count; index++) {
        const char *name = sampler->stack->layers[index].name;
        size_t column = dictionary_find(&table->names, text_of(name));
        if (column == NOT_FOUND && !netling_table_add_doubles(table, name, NULL, 1, error))
            return false;
        if (column != NOT_FOUND)
            note_from_raster(sampler->stack->watch, name);
        sampler->columns[index] = column == NOT_FOUND ? table->column_count - 1 : column;
        space->is_layer[sampler->columns[index]] = true;
    }
    return true;
}

static bool copy_points(Space *space, netling_error *error) {
    const Table *points = space->points;
    Table *table = space->table;
    table->origin = points->origin;
    buffer_add(&table->line_marks, points->line_marks.bytes, points->line_marks.size);
    for (size_t index = 0; index < points->column_count; index++) {
        Column *column = table_add_column(table, text_of(points->columns[index].spec.name), error);
        if (!column)
            return false;
        *column = points->columns[index];
    }
    return buffer_ok(&table->line_marks, error);
}

static bool is_listed(const Sampler *sampler, OptionId id, size_t column) {
    const Table *table = sampler->space->table;
    size_t *columns = ARENA_NEW(&sampler->space->arena, size_t, table->column_count + 1);
    size_t count = 0;
    if (columns && option_given(sampler->options, id))
        table_find_list(table, option_text(sampler->options, id), columns, &count, NULL);
    while (count && columns[count - 1] != column)
        count--;
    return count > 0;
}

/* How many different values there are, if they are few and whole; else 0. */
static size_t count_codes(Cells cells, size_t rows, Arena *arena) {
    double *sorted = ARENA_NEW(arena, double, rows);
    size_t count =
        sorted ? distinct_values(&(Values){cells.doubles, cells.floats, 1}, rows, sorted) : 0;
    for (size_t index = 0; index < count; index++)
        if (sorted[index] != floor(sorted[index]))
            return 0;
    return count <= MOST_CODES && count * LEAST_ROWS_PER_CODE <= rows ? count : 0;
}

/* `values` are from the nearest cells. Says whether the layer keeps to those. */
static bool judge_layer(const Sampler *sampler, size_t index, Cells values) {
    const RasterLayer *layer = &sampler->stack->layers[index];
    if (layer->band->legend.count ||
        is_listed(sampler, OPTION_CATEGORICAL, sampler->columns[index]))
        return true;
    Arena arena = {0};
    const size_t codes = count_codes(values, sampler->rows, &arena);
    arena_free(&arena);
    const bool is_target = is_listed(sampler, OPTION_TARGET, sampler->columns[index]);
    if (codes > 2)
        watch_note(sampler->stack->watch,
                   "%s holds just %zu whole numbers, and is likely a layer of categories; if so, "
                   "add --categorical %s.",
                   layer->name, codes, layer->name);
    return is_target && (codes || option_is(sampler->options, OPTION_TASK, "classification"));
}

/* Blending would hide that a layer holds codes, so a first look is at the nearest cells. */
static bool fill_layer_columns(const Sampler *sampler, netling_error *error) {
    RasterStack *stack = sampler->stack;
    Table *table = sampler->space->table;
    for (size_t index = 0; index < stack->count; index++)
        stack->layers[index].nearest = true;
    const Cells *values = stack_sample(stack, sampler->cells, table->rows, &table->arena, error);
    bool blends = false;
    for (size_t index = 0; values && index < stack->count; index++) {
        RasterLayer *layer = &stack->layers[index];
        layer->nearest = judge_layer(sampler, index, values[index]);
        blends |= !layer->nearest && is_warped(layer->file);
    }
    if (blends)
        values = stack_sample(stack, sampler->cells, table->rows, &table->arena, error);
    for (size_t index = 0; values && index < stack->count; index++)
        if (!layer_column(&stack->layers[index], 0, values[index], table->rows,
                          &table->columns[sampler->columns[index]], &table->arena, error))
            return false;
    return values != NULL;
}

static bool fail_none_inside(const Sampler *sampler, netling_error *error) {
    Space *space = sampler->space;
    const Sites *sites = &space->sites;
    return fail_at(
        error, NETLING_BAD_DATA, (Place){.file = space->points->source},
        "every point falls outside the rasters, or where they have no data. The points "
        "cover %s, and the rasters %s; check the order of --xy, and give the points' "
        "system with --crs",
        extent_words(extent_of_points(sites->x, sites->y, sites->count), &(Crs){0}, &space->arena),
        extent_text(&sampler->stack->grid, &space->arena));
}

static size_t count_gaps(const Sampler *sampler, size_t row) {
    const Column *columns = sampler->space->table->columns;
    size_t gaps = 0;
    for (size_t index = 0; index < sampler->stack->count; index++)
        gaps += isnan(value_at(&columns[sampler->columns[index]].values, row)) != 0;
    return gaps;
}

static bool mark_voids(const Sampler *sampler, netling_error *error) {
    Space *space = sampler->space;
    size_t voids = 0;
    size_t partial = 0;
    space->is_void = ARENA_NEW(&space->arena, bool, sampler->rows);
    if (!arena_ok(&space->arena, error))
        return false;
    for (size_t row = 0; row < sampler->rows; row++) {
        size_t gaps = count_gaps(sampler, row);
        voids += space->is_void[row] = gaps == sampler->stack->count;
        partial += gaps && !space->is_void[row];
    }
    space->outside = voids;
    if (voids == sampler->rows)
        return fail_none_inside(sampler, error);
    if (voids)
        watch_note(sampler->stack->watch,
                   "Left out %zu of %zu points, which fall outside the rasters or on no data.",
                   voids, sampler->rows);
    if (partial)
        watch_note(sampler->stack->watch,
                   "At %zu %s some layers have no data; those inputs count as missing.", partial,
                   partial == 1 ? "point" : "points");
    return true;
}

static bool sample_points(Sampler *sampler, netling_error *error) {
    Space *space = sampler->space;
    const Table *points = space->points;
    const size_t *xy = space->sites.columns;
    const size_t last = points->column_count - 1;
    if (!option_given(sampler->options, OPTION_TARGET) && (last == xy[0] || last == xy[1]))
        return fail_at(error, NETLING_BAD_OPTION, (Place){.file = points->source},
                       "say what to predict with --target, or add --background 10000 if these are "
                       "records of presence");
    space->table = netling_table_new(sampler->rows, error);
    if (!space->table)
        return false;
    space->table->source = points->source;
    return copy_points(space, error) && add_layer_columns(sampler, error) &&
           fill_layer_columns(sampler, error) && mark_voids(sampler, error);
}

static int compare_cells(const void *a, const void *b) {
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

/* One for each cell, and only where the background could be drawn too: a gap in a layer must not
 * give a presence away. */
static bool thin_presences(Sampler *sampler, netling_error *error) {
    uint64_t *cells = sampler->cells;
    qsort(cells, sampler->rows, sizeof *cells, compare_cells);
    const Cells *values =
        stack_sample(sampler->stack, cells, sampler->rows, &sampler->space->arena, error);
    size_t kept = 0;
    size_t outside = 0;
    for (size_t row = 0; values && row < sampler->rows; row++) {
        if (!is_complete(sampler->stack, values, row))
            outside++;
        else if (!kept || cells[row] != cells[kept - 1])
            cells[kept++] = cells[row];
    }
    if (!values || (!kept && !fail_none_inside(sampler, error)))
        return false;
    watch_note(sampler->stack->watch,
               "Of %zu records, %zu fall outside the rasters or on no data, and %zu in the cell of "
               "another; %zu presences remain.",
               sampler->rows, outside, sampler->rows - outside - kept, kept);
    sampler->space->presences = kept;
    sampler->space->outside = outside;
    return true;
}

static bool check_presence_only(const Table *points, const char *target, netling_error *error) {
    size_t column = 0;
    if (!target || !table_find(points, target, &column, NULL))
        return true;
    ColumnWorth worth = column_worth(points, column);
    return worth == COLUMN_CONSTANT || worth == COLUMN_EMPTY ||
           fail_at(error, NETLING_BAD_DATA, (Place){points->source, 0, target},
                   "its values differ, but --background takes every row as a presence; keep one "
                   "species' records, or leave out --background if there are absences");
}

static bool add_presence_column(Space *space, const char *name, netling_error *error) {
    static const char *const LEVELS[] = {"background", "presence"};
    Table *table = space->table;
    double *classes = ARENA_NEW(&table->arena, double, table->rows);
    double *weights = ARENA_NEW(&table->arena, double, table->rows);
    const char **levels = arena_copy(&table->arena, LEVELS, 2, sizeof *LEVELS);
    if (!arena_ok(&table->arena, error) ||
        !netling_table_add_doubles(table, name, classes, 1, error))
        return false;
    for (size_t row = 0; row < table->rows; row++) {
        size_t alike = row < space->presences ? space->presences : table->rows - space->presences;
        classes[row] = row < space->presences;
        weights[row] = (double)table->rows / (double)(2 * alike);
    }
    ColumnSpec *spec = &table->columns[table->column_count - 1].spec;
    *spec = (ColumnSpec){spec->name, COLUMN_CATEGORY, levels, .level_count = 2};
    space->weights = (Values){.doubles = weights, .stride = 1};
    return true;
}

static bool sample_with_background(Sampler *sampler, netling_error *error) {
    Space *space = sampler->space;
    const Table *points = space->points;
    const char *target = option_text(sampler->options, OPTION_TARGET);
    const size_t wanted = option_size(sampler->options, OPTION_BACKGROUND);
    size_t drawn = wanted;
    Random random =
        random_stream((uint64_t)option_number(sampler->options, OPTION_SEED), BACKGROUND_STREAM);
    if (!check_presence_only(points, target, error) || !thin_presences(sampler, error) ||
        !stack_draw(sampler->stack, random, sampler->cells + space->presences, &drawn, error))
        return false;
    if (drawn < wanted)
        watch_note(sampler->stack->watch, "The background is all %zu cells with data.", drawn);
    sampler->rows = space->presences + drawn;
    Table *table = space->table = netling_table_new(sampler->rows, error);
    const char *const names[] = {points->columns[space->sites.columns[0]].spec.name,
                                 points->columns[space->sites.columns[1]].spec.name};
    if (!table || !add_centres(table, &sampler->stack->grid, sampler->cells, names, error))
        return false;
    space->sites =
        (Sites){.columns = {0, 1}, .count = table->rows, .crs = sampler->stack->grid.crs};
    space->sites.x =
        arena_copy(&space->arena, table->columns[0].values.doubles, table->rows, sizeof(double));
    space->sites.y =
        arena_copy(&space->arena, table->columns[1].values.doubles, table->rows, sizeof(double));
    return add_layer_columns(sampler, error) &&
           add_presence_column(space, target ? target : "presence", error) &&
           fill_layer_columns(sampler, error);
}

bool sample_rasters(Space *space, const netling_options *options, netling_error *error) {
    RasterStack *stack = &space->stack;
    Sites *sites = &space->sites;
    if (!stack_add_list(stack, option_text(options, OPTION_RASTERS), error) ||
        !check_names(stack, error))
        return false;
    for (RasterLayer *layer = stack->layers; layer < stack->layers + stack->count; layer++)
        layer->nearest =
            layer->band->legend.count ||
            list_has_any_case(option_text(options, OPTION_CATEGORICAL), text_of(layer->name));
    if (!stack_align(stack, NULL, NULL, error) ||
        !sites_project(sites, stack, &stack->grid.crs, error))
        return false;
    space->ground = stack->grid.crs;
    sites->crs = sites->crs.wkt ? sites->crs : space->ground;
    Sampler sampler = {space, stack, options, .rows = sites->count};
    sampler.cells =
        ARENA_NEW(&space->arena, uint64_t, sites->count + option_size(options, OPTION_BACKGROUND));
    if (!arena_ok(&space->arena, error))
        return false;
    for (size_t row = 0; row < sites->count; row++)
        sampler.cells[row] = cell_under(&stack->grid, sites->x[row], sites->y[row]);
    return option_given(options, OPTION_BACKGROUND) ? sample_with_background(&sampler, error)
                                                    : sample_points(&sampler, error);
}
