/* A stack's values at chosen cells, and cells chosen at random. */
#include "raster/sample.h"

#include "base/arithmetic.h"
#include "base/options.h"
#include "base/pipeline.h"
#include "table/category.h"

#include <stdlib.h>

enum { LARGEST_BATCH = 1 << 20 };

uint64_t cell_under(const Grid *grid, double x, double y) {
    double column, row;
    grid_position(grid, x, y, &column, &row);
    bool inside =
        column >= 0 && column < (double)grid->width && row >= 0 && row < (double)grid->height;
    return inside ? (uint64_t)row * grid->width + (uint64_t)column : NO_CELL;
}

static Window window_of_cell(const Grid *grid, uint64_t cell) {
    return (Window){(ptrdiff_t)(cell % grid->width), (ptrdiff_t)(cell / grid->width), 1, 1};
}

void cell_centre(const Grid *grid, uint64_t cell, double *x, double *y) {
    Window window = window_of_cell(grid, cell);
    grid_point(grid, (double)window.column + 0.5, (double)window.row + 0.5, x, y);
}

typedef struct {
    uint64_t block;
    size_t index;
} Visit;

typedef struct {
    const RasterStack *stack;
    const uint64_t *cells;
    size_t count;
    Cells *values;
    size_t taken;
    size_t *files; /* that each worker holds */
} Sampling;

static int compare_visits(const void *a, const void *b) {
    const Visit *left = a;
    const Visit *right = b;
    return (left->block > right->block) - (left->block < right->block);
}

static bool take_file(void *context, size_t worker, bool *got, netling_error *error) {
    (void)error;
    Sampling *sampling = context;
    sampling->files[worker] = sampling->taken++;
    *got = sampling->files[worker] < BUFFER_COUNT(&sampling->stack->files, RasterFile *);
    return true;
}

static bool visit_cell(const Sampling *sampling, const RasterFile *file, size_t index,
                       netling_error *error) {
    const RasterStack *stack = sampling->stack;
    for (size_t layer = 0; layer < stack->count; layer++) {
        Cells value = cells_from(sampling->values[layer], index);
        if (stack->layers[layer].file != file)
            continue;
        if (sampling->cells[index] == NO_CELL)
            cells_blank(value, 1);
        else if (!stack_read(stack, &stack->layers[layer], 0,
                             window_of_cell(&stack->grid, sampling->cells[index]), value, error))
            return false;
    }
    return true;
}

/* In the order of the file's blocks, so that each is unpacked once. */
static bool sample_file(void *context, size_t worker, netling_error *error) {
    const Sampling *sampling = context;
    const RasterStack *stack = sampling->stack;
    const RasterFile *file = BUFFER_ITEMS(&stack->files, RasterFile *)[sampling->files[worker]];
    if (!file->handles)
        return true;
    Arena arena = {0};
    Visit *visits = ARENA_NEW(&arena, Visit, sampling->count);
    if (!arena_ok(&arena, error))
        return false;
    for (size_t index = 0; index < sampling->count; index++) {
        uint64_t column = sampling->cells[index] % stack->grid.width / file->facts.block_width;
        uint64_t row = sampling->cells[index] / stack->grid.width / file->facts.block_height;
        visits[index] = (Visit){row << 32 | column, index};
    }
    qsort(visits, sampling->count, sizeof *visits, compare_visits);
    const size_t files = BUFFER_COUNT(&stack->files, RasterFile *);
    bool ok = true;
    for (size_t done = 0; ok && done < sampling->count; done++) {
        double place = (double)sampling->files[worker] + (double)done / (double)sampling->count;
        ok = visit_cell(sampling, file, visits[done].index, error) &&
             (watch_fraction(stack->watch, place / (double)files) || fail_cancelled(error));
    }
    arena_free(&arena);
    return ok;
}

Cells *stack_sample(const RasterStack *stack, const uint64_t *cells, size_t count, Arena *arena,
                    netling_error *error) {
    Sampling sampling = {stack, cells, count, ARENA_NEW(arena, Cells, stack->count),
                         .files = ARENA_NEW(arena, size_t, pool_size(stack->pool))};
    for (size_t layer = 0; sampling.values && layer < stack->count; layer++)
        sampling.values[layer] = layer_room(&stack->layers[layer], count, arena);
    bool ok =
        arena_ok(arena, error) &&
        pipeline_run(&(Pipeline){take_file, sample_file, .context = &sampling}, stack->pool, error);
    return ok ? sampling.values : NULL;
}

/* A random order of the numbers below 4^half_bits that needs no memory: a Feistel network. */
static uint64_t permute(uint64_t number, unsigned half_bits, uint64_t key) {
    const uint64_t mask = ((uint64_t)1 << half_bits) - 1;
    uint64_t high = number >> half_bits;
    uint64_t low = number & mask;
    for (uint64_t round = 0; round < 6; round++) {
        uint64_t mixed = high ^ (scramble(scramble(key + round) + low) & mask);
        high = low;
        low = mixed;
    }
    return high << half_bits | low;
}

bool is_complete(const RasterStack *stack, const Cells *values, size_t index) {
    for (size_t layer = 0; layer < stack->count; layer++)
        if (isnan(cell_at(values[layer], index)))
            return false;
    return true;
}

static bool keep_complete(const RasterStack *stack, const uint64_t *batch, size_t size,
                          uint64_t *cells, size_t *found, size_t wanted, netling_error *error) {
    Arena arena = {0};
    const Cells *values = stack_sample(stack, batch, size, &arena, error);
    for (size_t index = 0; values && index < size && *found < wanted; index++)
        if (is_complete(stack, values, index))
            cells[(*found)++] = batch[index];
    arena_free(&arena);
    return values != NULL;
}

bool stack_draw(const RasterStack *stack, Random random, uint64_t *cells, size_t *count,
                netling_error *error) {
    const uint64_t total = (uint64_t)stack->grid.width * stack->grid.height;
    const uint64_t key = random_bits(&random);
    const size_t wanted = *count;
    unsigned half_bits = 1;
    while ((uint64_t)1 << 2 * half_bits < total)
        half_bits++;
    Arena arena = {0};
    uint64_t *batch = ARENA_NEW(&arena, uint64_t, LARGEST_BATCH);
    bool ok = arena_ok(&arena, error);
    *count = 0;
    for (uint64_t next = 0, tried = 0; ok && *count < wanted && tried < total;) {
        /* As many as the share of cells with data so far calls for, and a few more. */
        double needed =
            1.1 * (double)(wanted - *count + 16) * (double)(tried + 1) / (double)(*count + 1);
        size_t size = 0;
        for (; (double)size < fmin(needed, LARGEST_BATCH) && tried < total; next++) {
            batch[size] = permute(next, half_bits, key);
            tried += batch[size] < total;
            size += batch[size] < total;
        }
        ok = keep_complete(stack, batch, size, cells, count, wanted, error);
    }
    arena_free(&arena);
    return ok && (*count ||
                  fail_at(error, NETLING_BAD_DATA, (Place){.file = stack->layers->file->address},
                          "no cell has data in every layer"));
}

void note_from_raster(Watch *watch, const char *name) {
    watch_note(watch, "Taking %s from its raster, not from the table.", name);
}

bool layer_column(const RasterLayer *layer, size_t way, Cells values, size_t rows, Column *column,
                  Arena *arena, netling_error *error) {
    const Legend *legend = &layer->band->legend;
    *column = (Column){{.name = column->spec.name}, {values.doubles, values.floats, 1}};
    if (!legend->count || way == NOT_FOUND)
        return true;
    Dictionary words = {0};
    double *cells = ARENA_NEW(arena, double, rows);
    for (size_t row = 0; row < rows && !arena->failed; row++) {
        char room[VALUE_TEXT_SIZE];
        double code = cell_at(values, row);
        const char *label = legend_label(legend, way, code);
        Text word = label ? text_trim(text_of(label)) : value_text(column, code, room);
        cells[row] = isnan(code) ? NAN : word_cell(dictionary_add(&words, word, arena));
    }
    column->values = (Values){.doubles = cells, .stride = 1};
    bool made = arena_ok(arena, error) &&
                words_to_levels(&words, cells, rows, NULL, &column->spec, arena, error);
    column->spec.type = COLUMN_CATEGORY;
    return made;
}

bool add_centres(Table *table, const Grid *grid, const uint64_t *cells, const char *const names[2],
                 netling_error *error) {
    double *x = ARENA_NEW(&table->arena, double, table->rows);
    double *y = ARENA_NEW(&table->arena, double, table->rows);
    for (size_t row = 0; !table->arena.failed && row < table->rows; row++)
        cell_centre(grid, cells[row], &x[row], &y[row]);
    table->origin.crs = copy_string(grid->crs.wkt, &table->arena);
    table->origin.header_line = 1;
    return arena_ok(&table->arena, error) &&
           netling_table_add_doubles(table, names[0], x, 1, error) &&
           netling_table_add_doubles(table, names[1], y, 1, error);
}

static bool fill_with_cells(Table *table, RasterStack *stack, const uint64_t *cells,
                            netling_error *error) {
    const Cells *values = stack_sample(stack, cells, table->rows, &table->arena, error);
    bool is_taken = false;
    for (size_t index = 0; index < stack->count; index++)
        is_taken |= list_has_any_case("x,y", text_of(stack->layers[index].name));
    const char *const names[] = {is_taken ? "point_x" : "x", is_taken ? "point_y" : "y"};
    table->source = copy_string(stack->layers->file->address, &table->arena);
    table->origin.format = "raster";
    bool ok = values && add_centres(table, &stack->grid, cells, names, error);
    for (size_t index = 0; ok && index < stack->count; index++)
        ok = netling_table_add_doubles(table, stack->layers[index].name, NULL, 1, error) &&
             layer_column(&stack->layers[index], 0, values[index], table->rows,
                          &table->columns[table->column_count - 1], &table->arena, error);
    return ok;
}

netling_table *netling_raster_cells(const char *raster, const netling_options *options,
                                    netling_error *error) {
    Watch watch;
    watch_start(&watch, options, "reading");
    RasterStack stack;
    bool ok = stack_start(&stack, options, &watch, error) && stack_add(&stack, &raster, 1, error) &&
              stack_align(&stack, NULL, NULL, error);
    size_t count =
        size_min(option_size(options, OPTION_CELLS), stack.grid.width * stack.grid.height);
    uint64_t *cells = ok ? ARENA_NEW(&stack.arena, uint64_t, count) : NULL;
    Random random = random_stream((uint64_t)option_number(options, OPTION_SEED), 0);
    ok = ok && arena_ok(&stack.arena, error) && stack_draw(&stack, random, cells, &count, error);
    Table *table = ok ? netling_table_new(count, error) : NULL;
    if (table && !fill_with_cells(table, &stack, cells, error)) {
        netling_table_free(table);
        table = NULL;
    }
    if (table && count == option_size(options, OPTION_CELLS))
        watch_note(&watch, "Drew %zu cells of %s at random; --cells sets how many.", count, raster);
    stack_close(&stack);
    return table;
}
