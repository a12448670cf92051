/* The steps that every operation on rasters takes: its layers, its grid, its output. */
#include "grid/job.h"

#include "table/range.h"

bool job_add_inputs(GridJob *job, bool just_one, netling_error *error) {
    if (!stack_add(&job->stack, job->inputs, job->input_count, error))
        return false;
    job->operands = job->stack.count;
    return !just_one || job->operands == 1 ||
           fail_at(error, NETLING_BAD_OPTION, (Place){.file = *job->inputs},
                   "it has %zu layers; choose one as in %s:1", job->operands, *job->inputs);
}

/* Its first band alone. */
static bool add_option_layer(GridJob *job, OptionId id, netling_error *error) {
    const char *raster = option_text(job->options, id);
    const size_t before = job->stack.count;
    if (!raster)
        return true;
    if (!stack_add(&job->stack, &raster, 1, error))
        return false;
    job->stack.count = before + 1;
    job->stack.layers[before].nearest = true;
    return true;
}

/* Its edges are multiples of the cell size, so that grids made apart fit together. */
static bool lay_grid(const GridJob *job, Extent extent, Grid *grid, netling_error *error) {
    const double cell = option_number(job->options, OPTION_CELL);
    if (!cell)
        return fail(error, NETLING_BAD_OPTION, "%s needs a grid: add --like RASTER or --cell SIZE",
                    job->operation);
    extent =
        (Extent){floor(extent.west / cell) * cell, floor(extent.south / cell) * cell,
                 (floor(extent.east / cell) + 1) * cell, (floor(extent.north / cell) + 1) * cell};
    if (option_given(job->options, OPTION_EXTENT) && !read_extent(job->options, &extent, error))
        return false;
    double width = fmax(round((extent.east - extent.west) / cell), 1);
    double height = fmax(round((extent.north - extent.south) / cell), 1);
    if (!(width < 0x1p31 && height < 0x1p31 && width * height < 1e11))
        return fail(error, NETLING_BAD_OPTION,
                    "--cell %g would make %.0f by %.0f cells; it is in map units", cell, width,
                    height);
    *grid = (Grid){(size_t)width,
                   (size_t)height,
                   {extent.west, cell, 0, extent.north, 0, -cell},
                   .is_placed = true,
                   .crs = grid->crs};
    return true;
}

bool job_open(GridJob *job, const Extent *extent, const Crs *crs, netling_error *error) {
    RasterStack *stack = &job->stack;
    const bool has_like = option_given(job->options, OPTION_LIKE);
    if (option_given(job->options, OPTION_CELL) && (has_like || !extent))
        return fail(error, NETLING_BAD_OPTION,
                    "--cell does not go with a raster, which has a grid");
    Crs given;
    if (!stack_given_crs(stack, job->options, &given, error) ||
        !add_option_layer(job, OPTION_LIKE, error) || !add_option_layer(job, OPTION_MASK, error))
        return false;
    crs = crs && crs->wkt ? crs : &given;
    Grid grid = {.crs = *crs};
    if (has_like)
        grid = stack->layers[job->operands].file->facts.grid;
    else if (extent && !lay_grid(job, *extent, &grid, error))
        return false;
    job->output.target = (RasterTarget){.band_names = &job->band_name, .band_count = 1};
    if (!stack_align(stack, has_like || extent ? &grid : NULL, extent && has_like ? NULL : crs,
                     error))
        return false;
    /* A new grid has been laid over --extent already. */
    job->area = grid_window(&stack->grid);
    if (!(extent && !has_like ? narrow_window(&stack->grid, job->options, &job->area, error)
                              : choose_window(&stack->grid, job->options, &job->area, error)))
        return false;
    job->output.target.grid = grid_part(&stack->grid, job->area);
    return netling_check_output(job->path, job->inputs, job->input_count, error) &&
           raster_output_open(&job->output, job->path, stack, job->options, error);
}

bool job_check_upright(const GridJob *job, netling_error *error) {
    const double *transform = job->stack.grid.transform;
    return (transform[2] == 0 && transform[4] == 0) ||
           fail(error, NETLING_BAD_DATA,
                "%s cannot work on a rotated grid; give an upright one with --like",
                job->operation);
}

void **job_scratch(GridJob *job, size_t bytes) {
    const size_t side = FIXED_PIECE_SIDE + 2 * job->margin + 1;
    const size_t workers = pool_size(job->stack.pool);
    void **rooms = ARENA_NEW(&job->stack.arena, void *, workers);
    for (size_t worker = 0; rooms && worker < workers; worker++)
        rooms[worker] = arena_allocate(&job->stack.arena, side * side, bytes);
    return rooms;
}

typedef struct {
    const GridJob *job;
    size_t cells;
    Range range;
} Tally;

/* A cell is left out where --like has no data, or where --mask has none or holds 0. */
static bool work_and_mask(void *context, size_t worker, const Piece *piece, netling_error *error) {
    const GridJob *job = ((const Tally *)context)->job;
    const Window window = piece->window;
    const bool has_like = option_given(job->options, OPTION_LIKE);
    const size_t masks = has_like + option_given(job->options, OPTION_MASK);
    if (!job->work(job, worker, piece, error))
        return false;
    for (size_t mask = 0; mask < masks; mask++) {
        const Cells cells =
            cells_from(piece->layers[job->operands + mask], window_offset(piece->padded, window));
        const double refused = has_like && mask == 0 ? NAN : 0;
        for (size_t row = 0; row < window.height; row++) {
            for (size_t column = 0; column < window.width; column++) {
                double value = cell_at(cells, row * piece->padded.width + column);
                if (isnan(value) || value == refused)
                    piece->bands[row * window.width + column] = NAN;
            }
        }
    }
    return true;
}

static void count_piece(void *context, size_t worker, const Piece *piece) {
    (void)worker;
    Tally *tally = context;
    for (size_t index = 0; index < window_cells(piece->window); index++) {
        tally->cells += !isnan(piece->bands[index]);
        tally->range = range_add(tally->range, piece->bands[index]);
    }
}

json_t *job_sweep(GridJob *job, GridWork *work, const void *plan, netling_error *error) {
    job->work = work;
    job->plan = plan;
    Tally tally = {job, .range = range_empty()};
    Sweep sweep = {&job->stack, job->area, job->margin, work_and_mask,
                   count_piece, &tally,    &job->output};
    if (!arena_ok(&job->stack.arena, error) || !sweep_run(&sweep, error))
        return NULL;
    json_t *report = grid_json(&job->output.target.grid);
    json_merge(&report,
               json_pack("{sI sI so so}", "cells", (json_int_t)tally.cells, "empty",
                         (json_int_t)(window_cells(job->area) - tally.cells), "min",
                         json_measure(tally.range.least), "max", json_measure(tally.range.most)));
    if (!report)
        fail_memory(error);
    return report;
}
