/* A surface through the values at scattered points. */
#include "grid/job.h"
#include "raster/sites.h"
#include "table/roles.h"

typedef struct {
    /* Positions are taken from here, since GDAL may hold them as floats. */
    double origin_x, origin_y;
    double squeeze; /* of x, so that degrees east count as much as degrees north */
    Surface **surfaces;
} Interpolation;

static bool fill(const GridJob *job, size_t worker, const Piece *piece, netling_error *error) {
    const Interpolation *plan = job->plan;
    Grid part = grid_part(&job->stack.grid, piece->window);
    part.transform[0] = (part.transform[0] - plan->origin_x) * plan->squeeze;
    part.transform[1] *= plan->squeeze;
    part.transform[3] -= plan->origin_y;
    return job->stack.gdal->surface_fill(plan->surfaces[worker], &part, piece->bands, error);
}

static const Column *find_values(const GridJob *job, const Table *table, const Sites *sites,
                                 netling_error *error) {
    const char *name = option_text(job->options, OPTION_TARGET);
    size_t index = 0;
    if (!(name ? table_find(table, name, &index, error) : table_guess_target(table, &index, error)))
        return NULL;
    const ColumnSpec *spec = &table->columns[index].spec;
    const bool is_coordinate = index == sites->columns[0] || index == sites->columns[1];
    if (spec->type != COLUMN_NUMBER || (is_coordinate && !name)) {
        fail_at(error, NETLING_BAD_DATA, (Place){table->source, 0, spec->name},
                "it holds %s; name the column to interpolate with --target",
                is_coordinate ? "a coordinate" : "no numbers");
        return NULL;
    }
    if (!name)
        watch_note(job->stack.watch, "Interpolating %s; --target names another.", spec->name);
    return &table->columns[index];
}

/* Packs the rows that have a place and a value. */
static bool scatter_points(GridJob *job, Sites *sites, const Column *column, Interpolation *plan,
                           Scatter *scatter, netling_error *error) {
    const Grid *grid = &job->stack.grid;
    const Extent own = extent_of_grid(grid);
    const Extent points = extent_of_points(sites->x, sites->y, sites->count);
    double *values = ARENA_NEW(&job->stack.arena, double, sites->count);
    if (!arena_ok(&job->stack.arena, error))
        return false;
    if (points.west > own.east || points.east < own.west || points.south > own.north ||
        points.north < own.south)
        return fail(error, NETLING_BAD_DATA,
                    "the points cover %s, and do not overlap the grid, which covers %s; give their "
                    "system with --crs",
                    extent_words(points, &(Crs){0}, &job->stack.arena),
                    extent_text(grid, &job->stack.arena));
    plan->origin_x = (own.west + own.east) / 2;
    plan->origin_y = (own.south + own.north) / 2;
    plan->squeeze = grid->crs.in_degrees ? cos(plan->origin_y * (M_PI / 180)) : 1;
    size_t count = 0;
    for (size_t row = 0; row < sites->count; row++) {
        values[count] = value_at(&column->values, row);
        sites->x[count] = (sites->x[row] - plan->origin_x) * plan->squeeze;
        sites->y[count] = sites->y[row] - plan->origin_y;
        count += !isunordered(values[count], sites->x[count]);
    }
    if (count < sites->count)
        watch_note(job->stack.watch, "Rows left out for lack of a place or a value: %zu.",
                   sites->count - count);
    *scatter = (Scatter){option_text(job->options, OPTION_METHOD),
                         option_number(job->options, OPTION_POWER),
                         option_number(job->options, OPTION_RADIUS),
                         count,
                         sites->x,
                         sites->y,
                         values};
    return count || fail(error, NETLING_BAD_DATA, "no row has both a place and a value");
}

static json_t *interpolate(GridJob *job, const Table *table, netling_error *error) {
    RasterStack *stack = &job->stack;
    Sites sites;
    if (!sites_find(&sites, table, job->options, stack, &stack->arena, error))
        return NULL;
    const Column *column = find_values(job, table, &sites, error);
    if (!column)
        return NULL;
    const Extent extent = extent_of_points(sites.x, sites.y, sites.count);
    const size_t workers = pool_size(stack->pool);
    Interpolation plan = {.surfaces = ARENA_NEW(&stack->arena, Surface *, workers)};
    Scatter scatter;
    job->band_name = copy_string(column->spec.name, &stack->arena);
    bool ok = job_open(job, &extent, &sites.crs, error) && job_check_upright(job, error) &&
              sites_project(&sites, stack, &stack->grid.crs, error) &&
              scatter_points(job, &sites, column, &plan, &scatter, error);
    for (size_t worker = 0; ok && worker < workers; worker++) {
        plan.surfaces[worker] = stack->gdal->surface_open(&scatter, error);
        ok = plan.surfaces[worker] != NULL;
    }
    json_t *report = ok ? job_sweep(job, fill, &plan, error) : NULL;
    for (size_t worker = 0; plan.surfaces && worker < workers; worker++)
        stack->gdal->surface_close(plan.surfaces[worker]);
    return report;
}

json_t *grid_interpolate(GridJob *job, netling_error *error) {
    Table *table = netling_table_read(*job->inputs, job->options, error);
    json_t *report = table ? interpolate(job, table, error) : NULL;
    netling_table_free(table);
    return report;
}
