/* The distance to the nearest feature of a vector file, point of a table or cell of a raster. */
#include "base/text.h"
#include "grid/job.h"
#include "raster/sites.h"

typedef struct {
    double *values; /* that count as features; with none, all but 0 do */
    size_t count;
} Wanted;

static bool mark_cells(void *context, size_t worker, const Piece *piece, netling_error *error) {
    (void)worker, (void)error;
    const Wanted *wanted = context;
    const Cells cells = piece->layers[0];
    for (size_t index = 0; index < window_cells(piece->window); index++) {
        double value = cell_at(cells, index);
        bool counts = !wanted->count && value != 0 && !isnan(value);
        for (const double *own = wanted->values; own < wanted->values + wanted->count; own++)
            counts |= value == (cells.doubles ? *own : (float)*own);
        piece->bands[index] = counts;
    }
    return true;
}

/* Into a work file, for the whole grid: the nearest feature may lie outside a window. */
static const char *write_marks(GridJob *job, netling_error *error) {
    Arena *arena = &job->stack.arena;
    const char *list = option_text(job->options, OPTION_VALUES);
    Wanted wanted = {0};
    const char *rest = list;
    for (Text item; rest && list_next(&rest, &item);)
        wanted.count++;
    wanted.values = ARENA_NEW(arena, double, wanted.count);
    const char *path = arena_format(arena, "%s/.marks.tif", job->output.target.folder);
    if (!arena_ok(arena, error) ||
        (list && !read_numbers(list, wanted.values, wanted.count) &&
         !fail(error, NETLING_BAD_OPTION, "--values takes numbers, not \"%s\"", list)))
        return NULL;
    RasterOutput marks = {
        .target = {.grid = job->stack.grid, .band_names = &job->operation, .band_count = 1}};
    const Sweep sweep = {&job->stack, grid_window(&job->stack.grid), .work = mark_cells,
                         .context = &wanted, .output = &marks};
    bool written =
        raster_output_open(&marks, path, &job->stack, NULL, error) && sweep_run(&sweep, error);
    return raster_output_finish(&marks, written, error) ? path : NULL;
}

/* GDAL counts in cells, and multiplies by their width. */
static bool check_square_cells(const GridJob *job, netling_error *error) {
    const Grid *grid = &job->stack.grid;
    return job_check_upright(job, error) &&
           ((!grid->crs.in_degrees &&
             fabs(fabs(grid->transform[5] / grid->transform[1]) - 1) < 0.01) ||
            fail(error, NETLING_BAD_DATA,
                 "distances need square cells in metres or feet, and this grid's are %s; give a "
                 "projected one with --like",
                 grid->crs.in_degrees ? "in degrees" : "oblong"));
}

static bool open_for_features(GridJob *job, const GeoSource *source, netling_error *error) {
    Crs crs;
    double box[4];
    if (!job->stack.gdal->locate(source, &crs, box, &job->stack.arena, error))
        return false;
    if (isnan(box[0]))
        return fail_at(error, NETLING_BAD_DATA, (Place){.file = source->name},
                       "it has no points, lines or polygons");
    return job_open(job, &(Extent){box[0], box[1], box[2], box[3]}, &crs, error);
}

static bool open_for_points(GridJob *job, DistanceTask *task, netling_error *error) {
    RasterStack *stack = &job->stack;
    Table *table = netling_table_read(*job->inputs, job->options, error);
    Sites sites;
    bool found = table && sites_find(&sites, table, job->options, stack, &stack->arena, error);
    netling_table_free(table);
    if (!found)
        return false;
    const Extent extent = extent_of_points(sites.x, sites.y, sites.count);
    *task = (DistanceTask){.x = sites.x, .y = sites.y, .point_count = sites.count};
    return job_open(job, &extent, &sites.crs, error) &&
           sites_project(&sites, stack, &stack->grid.crs, error);
}

static bool open_for_cells(GridJob *job, DistanceTask *task, netling_error *error) {
    if (!job_add_inputs(job, true, error))
        return false;
    job->stack.layers->nearest = true;
    task->marks = job_open(job, NULL, NULL, error) ? write_marks(job, error) : NULL;
    return task->marks != NULL;
}

static bool is_text_table(const char *address) {
    return strcmp(address, "-") == 0 || has_suffix(address, ".csv") ||
           has_suffix(address, ".tsv") || has_suffix(address, ".txt") ||
           has_suffix(address, ".csv.gz") || has_suffix(address, ".tsv.gz") ||
           has_suffix(address, ".txt.gz");
}

static bool open_input(GridJob *job, const GeoSource *source, DistanceTask *task,
                       netling_error *error) {
    if (!source->format && !is_text_table(source->address))
        return open_for_cells(job, task, error);
    if (option_given(job->options, OPTION_VALUES))
        return fail(error, NETLING_BAD_OPTION, "--values is for a raster; --sql chooses features");
    if (!source->format || source->format->kind == GEO_WORKBOOK)
        return open_for_points(job, task, error);
    task->layer = source;
    return open_for_features(job, source, error);
}

static bool copy_distances(const GridJob *job, size_t worker, const Piece *piece,
                           netling_error *error) {
    (void)worker, (void)error;
    memcpy(piece->bands, piece->layers[job->stack.count - 1].floats,
           window_cells(piece->window) * sizeof(float));
    return true;
}

json_t *grid_distance(GridJob *job, netling_error *error) {
    RasterStack *stack = &job->stack;
    const char *input = *job->inputs;
    const GeoSource source = {geo_format_of(input), input, geo_public_name(input),
                              option_text(job->options, OPTION_SHEET),
                              option_text(job->options, OPTION_SQL)};
    DistanceTask task = {0};
    if (!open_input(job, &source, &task, error) || !check_square_cells(job, error))
        return NULL;
    task.grid = stack->grid;
    task.folder = job->output.target.folder;
    watch_stage(stack->watch, "measuring");
    const char *distances =
        stack->gdal->distance(&task, reporter_for(stack->watch), &stack->arena, error);
    if (!distances || !stack_add(stack, &distances, 1, error))
        return NULL;
    watch_stage(stack->watch, "mapping");
    stack->watch->muted = true; /* the work file's wider extent is no news */
    bool aligned = stack_align(stack, &task.grid, NULL, error);
    stack->watch->muted = false;
    return aligned ? job_sweep(job, copy_distances, NULL, error) : NULL;
}
