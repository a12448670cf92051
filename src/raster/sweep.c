/* One pass over a stack. Workers read square pieces of tiled files for themselves. A striped file
 * gives up whole rows only, so it is read a swath at a time, which the pieces then share. */
#include "raster/sweep.h"

#include "base/arithmetic.h"
#include "base/pipeline.h"

enum {
    LARGEST_SIDE = 4 * TILE_SIDE,
    PIECES_BYTES = 128 << 20, /* of all workers together, unless their pieces are single tiles */
    SWATH_BYTES = 192 << 20,
    RUN_BYTES = 2 << 20, /* of a striped file, read in one go */
};

typedef struct {
    const Sweep *sweep;
    const RasterStack *stack;
    size_t side, swath_width, swath_height;
    Piece *pieces; /* one for each worker, then a spare of each: just a window and its bands */

    Window swath;
    Cells *striped;         /* for each layer: the swath with its margin, or no array */
    atomic_bool *has_voids; /* for each of those */
    size_t taken;           /* pieces of the swath, or files of it */
    size_t done;            /* cells */

    /* Reading a swath: the next rows, and what each worker holds. */
    ptrdiff_t next_row;
    struct Run {
        const RasterFile *file;
        Window window;
    } * runs;
    Arena arena;
} Sweeping;

/* A multiple of the blocks, so that none is unpacked twice. Warping and margins round a little
 * differently in pieces of other shapes, so for them it must not depend on the threads. */
static size_t choose_side(const Sweep *sweep) {
    const RasterStack *stack = sweep->stack;
    size_t side = TILE_SIDE;
    size_t bytes = sweep->output ? 2 * sweep->output->target.band_count * sizeof(float) : 0;
    for (const RasterLayer *layer = stack->layers; layer < stack->layers + stack->count; layer++) {
        const RasterFacts *facts = &layer->file->facts;
        if (is_warped(layer->file) || sweep->margin)
            return FIXED_PIECE_SIDE;
        if (!facts->is_striped)
            side = size_max(side, size_max(facts->block_width, facts->block_height));
        bytes += layer_cell_size(layer);
    }
    side = size_min(round_up(side, TILE_SIDE), LARGEST_SIDE);
    while (side > TILE_SIDE && side * side * bytes * pool_size(stack->pool) > PIECES_BYTES)
        side = round_up(side / 2, TILE_SIDE);
    return side;
}

static bool plan(Sweeping *sweeping, netling_error *error) {
    const Sweep *sweep = sweeping->sweep;
    const RasterStack *stack = sweep->stack;
    Arena *arena = &sweeping->arena;
    const size_t side = sweeping->side = choose_side(sweep);
    const size_t rim = 2 * sweep->margin;
    size_t bytes = 0;
    for (size_t index = 0; index < stack->count; index++)
        if (stack->layers[index].file->facts.is_striped)
            bytes += layer_cell_size(&stack->layers[index]);
    size_t fitting =
        bytes ? size_max(SWATH_BYTES / bytes / (side + rim) / side, 1) * side : SIZE_MAX;
    sweeping->swath_width = size_min(sweep->area.width, fitting);
    sweeping->swath_height = size_min(sweep->area.height, bytes ? side : SIZE_MAX);

    sweeping->striped = ARENA_NEW(arena, Cells, stack->count);
    sweeping->has_voids = ARENA_NEW(arena, atomic_bool, stack->count);
    sweeping->pieces = ARENA_NEW(arena, Piece, 2 * pool_size(stack->pool));
    sweeping->runs = ARENA_NEW(arena, struct Run, pool_size(stack->pool));
    for (size_t index = 0; !arena->failed && index < stack->count; index++)
        if (stack->layers[index].file->facts.is_striped)
            sweeping->striped[index] =
                layer_room(&stack->layers[index],
                           (sweeping->swath_width + rim) * (sweeping->swath_height + rim), arena);
    for (size_t worker = 0; !arena->failed && worker < pool_size(stack->pool); worker++) {
        Piece *piece = &sweeping->pieces[worker];
        size_t bands = sweep->output ? sweep->output->target.band_count : 0;
        piece->bands = ARENA_NEW(arena, float, bands *side *side);
        piece[pool_size(stack->pool)].bands = ARENA_NEW(arena, float, bands *side *side);
        piece->is_full = ARENA_NEW(arena, bool, stack->count);
        piece->layers = ARENA_NEW(arena, Cells, stack->count);
        for (size_t index = 0; piece->layers && index < stack->count; index++)
            piece->layers[index] =
                layer_room(&stack->layers[index], (side + rim) * (side + rim), arena);
    }
    return arena_ok(arena, error);
}

static bool keep_going(const Sweeping *sweeping, netling_error *error) {
    double fraction = (double)sweeping->done / (double)window_cells(sweeping->sweep->area);
    return watch_fraction(sweeping->stack->watch, fraction) || fail_cancelled(error);
}

/* Few enough that the bands of an interleaved file find each other's blocks in GDAL's cache. */
static size_t rows_in_a_run(const RasterFile *file) {
    const RasterFacts *facts = &file->facts;
    size_t row_bytes = facts->grid.width * facts->band_count * sizeof(float);
    return is_warped(file) ? SIZE_MAX / 2
                           : round_up(divide_up(RUN_BYTES, row_bytes), facts->block_height);
}

static bool take_run(void *context, size_t worker, bool *got, netling_error *error) {
    Sweeping *sweeping = context;
    const Buffer *files = &sweeping->stack->files;
    const Window swath = window_pad(sweeping->swath, sweeping->sweep->margin);
    for (; sweeping->taken < BUFFER_COUNT(files, RasterFile *); sweeping->taken++) {
        const RasterFile *file = BUFFER_ITEMS(files, RasterFile *)[sweeping->taken];
        size_t left = swath.height - (size_t)sweeping->next_row;
        if (file->handles && file->facts.is_striped && left) {
            size_t rows = file->facts.is_sequential ? left : size_min(left, rows_in_a_run(file));
            sweeping->runs[worker] = (struct Run){
                file, {swath.column, swath.row + sweeping->next_row, swath.width, rows}};
            sweeping->next_row += (ptrdiff_t)rows;
            *got = true;
            break;
        }
        sweeping->next_row = 0;
    }
    return keep_going(sweeping, error);
}

static bool read_run(void *context, size_t worker, netling_error *error) {
    const Sweeping *sweeping = context;
    const RasterStack *stack = sweeping->stack;
    const struct Run run = sweeping->runs[worker];
    const Window swath = window_pad(sweeping->swath, sweeping->sweep->margin);
    const size_t step = rows_in_a_run(run.file);
    for (size_t row = 0; row < run.window.height; row += step) {
        Window rows = {swath.column, run.window.row + (ptrdiff_t)row, swath.width,
                       size_min(step, run.window.height - row)};
        for (size_t index = 0; index < stack->count; index++) {
            if (stack->layers[index].file != run.file)
                continue;
            Cells cells = cells_from(sweeping->striped[index], window_offset(swath, rows));
            Reading read = stack_read(stack, &stack->layers[index], worker, rows, cells, error);
            if (read == READ_FAILED)
                return false;
            if (read == READ_SOME)
                sweeping->has_voids[index] = true;
        }
    }
    return true;
}

static bool take_piece(void *context, size_t worker, bool *got, netling_error *error) {
    Sweeping *sweeping = context;
    const Window swath = sweeping->swath;
    const size_t side = sweeping->side;
    const size_t across = divide_up(swath.width, side);
    const size_t index = sweeping->taken++;
    Piece *piece = &sweeping->pieces[worker];
    piece->window =
        window_overlap(swath, (Window){swath.column + (ptrdiff_t)(index % across * side),
                                       swath.row + (ptrdiff_t)(index / across * side), side, side});
    piece->padded = window_pad(piece->window, sweeping->sweep->margin);
    *got = window_cells(piece->window) > 0;
    sweeping->done += window_cells(piece->window);
    return keep_going(sweeping, error);
}

static Reading copy_from_swath(const Sweeping *sweeping, size_t layer, const Piece *piece) {
    const Window swath = window_pad(sweeping->swath, sweeping->sweep->margin);
    const size_t width = piece->padded.width;
    for (size_t row = 0; row < piece->padded.height; row++) {
        Cells from = cells_from(sweeping->striped[layer],
                                window_offset(swath, piece->padded) + row * swath.width);
        Cells to = cells_from(piece->layers[layer], row * width);
        memcpy(cells_start(to), cells_start(from),
               width * layer_cell_size(&sweeping->stack->layers[layer]));
    }
    return sweeping->has_voids[layer] ? READ_SOME : READ_FULL;
}

static bool work_on_piece(void *context, size_t worker, netling_error *error) {
    const Sweeping *sweeping = context;
    const RasterStack *stack = sweeping->stack;
    const Piece *piece = &sweeping->pieces[worker];
    for (size_t index = 0; index < stack->count; index++) {
        const RasterLayer *layer = &stack->layers[index];
        Reading read =
            layer->file->facts.is_striped
                ? copy_from_swath(sweeping, index, piece)
                : stack_read(stack, layer, worker, piece->padded, piece->layers[index], error);
        if (read == READ_FAILED)
            return false;
        piece->is_full[index] = read == READ_FULL;
    }
    return sweeping->sweep->work(sweeping->sweep->context, worker, piece, error);
}

static void set_aside(void *context, size_t worker) {
    const Sweeping *sweeping = context;
    Piece *piece = &sweeping->pieces[worker];
    Piece *spare = piece + pool_size(sweeping->stack->pool);
    float *free_bands = spare->bands;
    *spare = (Piece){.window = piece->window, .bands = piece->bands};
    piece->bands = free_bands;
}

static bool deliver_piece(void *context, size_t worker, netling_error *error) {
    const Sweeping *sweeping = context;
    const Sweep *sweep = sweeping->sweep;
    const Piece *piece = &sweeping->pieces[worker];
    if (sweep->collect)
        sweep->collect(sweep->context, worker, piece);
    Window written = piece->window;
    written.column -= sweep->area.column;
    written.row -= sweep->area.row;
    return !sweep->output ||
           sweep->stack->gdal->write(sweep->output->writer, written, piece->bands, error);
}

static bool sweep_swath(Sweeping *sweeping, size_t column, size_t row, netling_error *error) {
    const Window area = sweeping->sweep->area;
    Pool *pool = sweeping->stack->pool;
    sweeping->swath =
        window_overlap(area, (Window){area.column + (ptrdiff_t)column, area.row + (ptrdiff_t)row,
                                      sweeping->swath_width, sweeping->swath_height});
    for (size_t index = 0; index < sweeping->stack->count; index++)
        sweeping->has_voids[index] = false;
    sweeping->taken = 0;
    if (!pipeline_run(&(Pipeline){take_run, read_run, .context = sweeping}, pool, error))
        return false;
    sweeping->taken = 0;
    const Pipeline pieces = {take_piece, work_on_piece, deliver_piece, sweeping,
                             .set_aside = sweeping->sweep->collect ? NULL : set_aside};
    return pipeline_run(&pieces, pool, error);
}

bool sweep_run(const Sweep *sweep, netling_error *error) {
    Sweeping sweeping = {.sweep = sweep, .stack = sweep->stack};
    bool ok = plan(&sweeping, error);
    for (size_t row = 0; ok && row < sweep->area.height; row += sweeping.swath_height)
        for (size_t column = 0; ok && column < sweep->area.width; column += sweeping.swath_width)
            ok = sweep_swath(&sweeping, column, row, error);
    arena_free(&sweeping.arena);
    return ok;
}
