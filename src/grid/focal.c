/* Statistics of each cell's neighbourhood, a square or a circle. Cells without data do not count.
 */
#include "base/arithmetic.h"
#include "base/order.h"
#include "grid/job.h"
#include "table/range.h"

enum { WIDEST_REACH = 1000 }; /* in cells */

typedef enum { MEAN, SUM, SD, MIN, MAX, RANGE, MEDIAN, MODE } Statistic;
static const char *const STATISTICS[] = {"mean", "sum",   "sd",     "min",
                                         "max",  "range", "median", "mode"};

/* Running totals along a row, so that any stretch of it costs one subtraction. */
typedef struct {
    double count, sum, squares;
} Totals;

typedef struct {
    Statistic statistic;
    size_t reach;   /* in rows, up and down */
    size_t *halves; /* for each row of the neighbourhood, the cells to either side */
    void **scratch;
} Focus;

/* Returns the value that they are taken from, which keeps the squares small. */
static double add_up(const Piece *piece, Totals *totals) {
    const size_t width = piece->padded.width;
    double origin = NAN;
    for (size_t index = 0; isnan(origin) && index < window_cells(piece->padded); index++)
        origin = cell_at(piece->layers[0], index);
    for (size_t row = 0; row < piece->padded.height; row++) {
        Totals sum = *totals++ = (Totals){0};
        for (size_t column = 0; column < width; column++) {
            double value = cell_at(piece->layers[0], row * width + column) - origin;
            if (!isnan(value))
                sum = (Totals){sum.count + 1, sum.sum + value, sum.squares + value * value};
            *totals++ = sum;
        }
    }
    return origin;
}

/* `centre` is in the top row of the neighbourhood, as below. */
static double from_totals(const Focus *focus, const Totals *centre, size_t stride, double origin) {
    Totals all = {0};
    for (size_t line = 0; line <= 2 * focus->reach; line++, centre += stride) {
        const Totals *first = centre - focus->halves[line];
        const Totals *end = centre + focus->halves[line] + 1;
        all = (Totals){all.count + (end->count - first->count), all.sum + (end->sum - first->sum),
                       all.squares + (end->squares - first->squares)};
    }
    double mean = all.sum / all.count;
    if (focus->statistic == SD)
        return sqrt(fmax(all.squares / all.count - mean * mean, 0));
    return focus->statistic == SUM ? all.sum + origin * all.count : origin + mean;
}

/* Of equally common values, the least. */
static double commonest(const double *sorted, size_t count) {
    size_t best = 0;
    size_t longest = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && sorted[end] == sorted[first])
            end++;
        best = end - first > longest ? first : best;
        longest = size_max(longest, end - first);
    }
    return sorted[best];
}

static double from_values(const Focus *focus, Cells cells, size_t centre, size_t stride,
                          double *values) {
    size_t count = 0;
    for (size_t line = 0; line <= 2 * focus->reach; line++, centre += stride) {
        for (size_t at = centre - focus->halves[line]; at <= centre + focus->halves[line]; at++) {
            values[count] = cell_at(cells, at);
            count += !isnan(values[count]);
        }
    }
    if (focus->statistic <= RANGE) {
        Range range = range_of(values, count);
        return focus->statistic == MIN   ? range.least
               : focus->statistic == MAX ? range.most
                                         : range.most - range.least;
    }
    sort_doubles(values, count);
    return focus->statistic == MODE ? commonest(values, count)
                                    : quantile_of_sorted(values, count, 0.5);
}

static bool focus_on(const GridJob *job, size_t worker, const Piece *piece, netling_error *error) {
    const Focus *focus = job->plan;
    const size_t stride = piece->padded.width;
    const bool by_totals = focus->statistic <= SD;
    const double origin = by_totals ? add_up(piece, focus->scratch[worker]) : 0;
    float *out = piece->bands;
    for (size_t row = job->margin; row < job->margin + piece->window.height; row++) {
        const size_t top = row - focus->reach;
        if (!watch_poll(job->stack.watch))
            return fail_cancelled(error);
        for (size_t column = job->margin; column < job->margin + piece->window.width; column++) {
            const Totals *totals = focus->scratch[worker];
            if (isnan(cell_at(piece->layers[0], row * stride + column)))
                *out++ = NAN;
            else if (by_totals)
                *out++ = (float)from_totals(focus, totals + top * (stride + 1) + column, stride + 1,
                                            origin);
            else
                *out++ = (float)from_values(focus, piece->layers[0], top * stride + column, stride,
                                            focus->scratch[worker]);
        }
    }
    return true;
}

static bool shape_neighbourhood(GridJob *job, Focus *focus, netling_error *error) {
    const double *transform = job->stack.grid.transform;
    const double radius = option_number(job->options, OPTION_RADIUS) * (1 + 1e-9);
    const double across = hypot(transform[1], transform[4]);
    const double down = hypot(transform[2], transform[5]);
    const size_t size = option_size(job->options, OPTION_SIZE);
    if (radius > 0 && option_given(job->options, OPTION_SIZE))
        return fail(error, NETLING_BAD_OPTION, "give --size for a square or --radius for a circle");
    if (size % 2 == 0)
        return fail(error, NETLING_BAD_OPTION, "--size takes an odd number of cells");
    const double reach = radius / fmin(across, down);
    if (radius > 0 && (reach < 1 || reach > WIDEST_REACH))
        return fail(error, NETLING_BAD_OPTION,
                    "--radius is in map units, and must reach 1 to %d cells of size %g",
                    WIDEST_REACH, across);
    job->margin = radius > 0 ? (size_t)reach : size / 2;
    focus->reach = radius > 0 ? (size_t)(radius / down) : size / 2;
    focus->halves = ARENA_NEW(&job->stack.arena, size_t, 2 * focus->reach + 1);
    for (size_t line = 0; focus->halves && line <= 2 * focus->reach; line++) {
        double rise = ((double)line - (double)focus->reach) * down;
        focus->halves[line] =
            radius > 0 ? size_min((size_t)(sqrt(fmax(radius * radius - rise * rise, 0)) / across),
                                  job->margin)
                       : size / 2;
    }
    focus->scratch = job_scratch(job, focus->statistic <= SD ? sizeof(Totals) : sizeof(double));
    return true;
}

json_t *grid_focal(GridJob *job, netling_error *error) {
    Focus focus = {0};
    while (!option_is(job->options, OPTION_STATISTIC, STATISTICS[focus.statistic]))
        focus.statistic++;
    if (!job_add_inputs(job, true, error))
        return NULL;
    job->stack.layers->nearest = focus.statistic == MODE;
    return job_open(job, NULL, NULL, error) && shape_neighbourhood(job, &focus, error)
               ? job_sweep(job, focus_on, &focus, error)
               : NULL;
}
