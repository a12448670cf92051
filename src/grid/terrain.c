/* Slope and aspect. */
#include "base/arithmetic.h"
#include "base/text.h"
#include "grid/job.h"

/* A degree of longitude shrinks toward the poles, so such grids are done a few rows at a time. */
enum { ROWS_AT_ONE_LATITUDE = 8 };
static const double RADIANS = M_PI / 180;
static const float NO_ASPECT = -1;

typedef struct {
    const char *form;
    void **heights, **results; /* for each worker */
} Relief;

/* On the WGS 84 ellipsoid. */
static void degrees_to_metres(double latitude, Terrain *terrain) {
    const double radius = 6378137;
    const double eccentricity_squared = 0.00669438;
    const double bend = 1 - eccentricity_squared * pow(sin(latitude * RADIANS), 2);
    terrain->cell_x *= RADIANS * radius * cos(latitude * RADIANS) / sqrt(bend);
    terrain->cell_y *= RADIANS * radius * (1 - eccentricity_squared) / pow(bend, 1.5);
}

static float express(const GridJob *job, float degrees) {
    const char *form = ((const Relief *)job->plan)->form;
    if (*form == 'd')
        return isnan(degrees) ? NO_ASPECT : degrees;
    if (*form == 'p')
        return (float)(100 * tan(degrees * RADIANS));
    return isnan(degrees) ? 0 : (float)(*form == 'n' ? cos : sin)(degrees * RADIANS);
}

static bool measure_rows(const GridJob *job, size_t worker, const Piece *piece, Window rows,
                         netling_error *error) {
    const Relief *relief = job->plan;
    const Grid *grid = &job->stack.grid;
    const Window near = window_overlap(window_pad(rows, 1), grid_window(grid));
    Terrain terrain = {(float *)relief->heights[worker] + window_offset(piece->padded, near),
                       relief->results[worker],
                       near.width,
                       near.height,
                       piece->padded.width,
                       grid->transform[1],
                       grid->is_placed ? grid->transform[5] : -1};
    if (grid->crs.in_degrees)
        degrees_to_metres(grid->transform[3] +
                              ((double)rows.row + (double)rows.height / 2) * grid->transform[5],
                          &terrain);
    if (!job->stack.gdal->terrain(job->operation, &terrain, error))
        return false;
    for (size_t row = 0; row < rows.height; row++) {
        const Window line = {rows.column, rows.row + (ptrdiff_t)row, rows.width, 1};
        const float *heights =
            (float *)relief->heights[worker] + window_offset(piece->padded, line);
        const float *results = terrain.results + window_offset(near, line);
        float *out = piece->bands + window_offset(piece->window, line);
        for (size_t column = 0; column < rows.width; column++)
            out[column] = isnan(heights[column]) ? NAN : express(job, results[column]);
    }
    return true;
}

static bool measure(const GridJob *job, size_t worker, const Piece *piece, netling_error *error) {
    const Relief *relief = job->plan;
    const Window window = piece->window;
    const size_t step = job->stack.grid.crs.in_degrees ? ROWS_AT_ONE_LATITUDE : window.height;
    for (size_t index = 0; index < window_cells(piece->padded); index++)
        ((float *)relief->heights[worker])[index] = (float)cell_at(piece->layers[0], index);
    for (size_t row = 0; row < window.height; row += step) {
        Window rows = {window.column, window.row + (ptrdiff_t)row, window.width,
                       size_min(step, window.height - row)};
        if (!measure_rows(job, worker, piece, rows, error))
            return false;
    }
    return true;
}

json_t *grid_terrain(GridJob *job, netling_error *error) {
    const char *forms =
        strcmp(job->operation, "slope") == 0 ? "degrees,percent" : "degrees,northness,eastness";
    Relief relief = {.form = option_text(job->options, OPTION_AS)};
    if (!list_has(forms, text_of(relief.form))) {
        fail(error, NETLING_BAD_OPTION, "for %s, --as takes one of %s", job->operation, forms);
        return NULL;
    }
    job->margin = 1;
    if (!job_add_inputs(job, true, error) || !job_open(job, NULL, NULL, error) ||
        !job_check_upright(job, error))
        return NULL;
    if (job->stack.grid.width < 2 || job->stack.grid.height < 2) {
        fail(error, NETLING_BAD_DATA, "%s needs at least 2 by 2 cells", job->operation);
        return NULL;
    }
    relief.heights = job_scratch(job, sizeof(float));
    relief.results = job_scratch(job, sizeof(float));
    return job_sweep(job, measure, &relief, error);
}
