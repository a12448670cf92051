/* Choosing the features that stand for each input column. */
#include "base/order.h"
#include "fit/lags.h"

#include <math.h>

enum {
    MOST_KNOTS = 257,

    QUANTILE_ROWS = 8192,
    MOST_UNITS = 32,        /* categories with a unit each, before a lookup table takes over */
    MOST_PLAIN_UNITS = 256, /* likewise in a plain net, which lumps the rest together */
    MOST_ENTRIES = 4096,
    MOST_OTHER_FEATURES = 9, /* of a date: three waves in two phases, a trend, its rank, missing */
};
static const float SOFT_LIMIT = 4; /* deviations; outliers beyond it have little pull */
static const double NORMAL_IQR = 1.349, MOST_SPREADS_IN_RANGE = 10;
static const double STRANGE_MARGIN = 0.5; /* deviations past the range */
static const double DAY = 86400, WEEK = 7 * 86400, YEAR = 365.2425 * 86400;

/* One column's part, which a thread fills in without allocating. */
typedef struct {
    Feature *features;
    size_t count;
    float *table;
    size_t *level_rows;
    bool lumped, has_wild;
    double wild;
} ColumnPlan;

typedef struct {
    const Fit *fit;
    bool plain;
    Seen *seen;
    ColumnPlan *plans;
    double **scratch; /* for each worker */
} Planning;

static void add(ColumnPlan *plan, Feature feature) {
    plan->features[plan->count++] = feature;
}

/* Knots at evenly spaced quantiles, in the units of the standardised feature. */
static size_t place_knots(const Kernels *kernels, const Scaling *scaling, const double *sorted,
                          size_t count, float *knots) {
    double quantiles[MOST_KNOTS + MOST_LANES] = {0};
    float scaled[MOST_KNOTS + MOST_LANES];
    const size_t gaps = size_clamp(count / 2, 1, MOST_KNOTS - 1);
    for (size_t knot = 0; knot <= gaps; knot++)
        quantiles[knot] = sorted[knot * (count - 1) / gaps];
    kernels->standardize(quantiles, round_up(MOST_KNOTS, MOST_LANES), scaling, scaled);
    size_t distinct = 0;
    for (size_t knot = 0; knot <= gaps; knot++) {
        if (!distinct || scaled[knot] > knots[distinct - 1] + 1e-5F)
            knots[distinct++] = scaled[knot];
    }
    return distinct;
}

static double quantile_span(const double *sorted, size_t count, double tail) {
    return quantile_of_sorted(sorted, count, 1 - tail) - quantile_of_sorted(sorted, count, tail);
}

/* The anchor is a straight line on these, however far they go. */
static bool is_newest_target(const Planning *planning, const ColumnPlan *plan) {
    const Model *model = planning->fit->model;
    for (size_t target = 0; model->series && target < model->target_count; target++) {
        if (plan == &planning->plans[newest_input(model->series, target)])
            return true;
    }
    return false;
}

static void plan_number(const Planning *planning, ColumnPlan *plan, const Summary *summary,
                        const double *sorted, size_t count) {
    double median = quantile_of_sorted(sorted, count, 0.5);
    Scaling scaling = {.centre = summary->mean};
    double spread = summary->deviation;
    if (!planning->plain) {
        double middle = quantile_span(sorted, count, 0.25);
        /* Where most values are nearly the same, the quartiles say little about the rest. */
        spread = fmax(middle > 0 ? middle / NORMAL_IQR : spread,
                      quantile_span(sorted, count, 0.001) / MOST_SPREADS_IN_RANGE);
        scaling =
            (Scaling){.centre = median, .limit = is_newest_target(planning, plan) ? 0 : SOFT_LIMIT};
    }
    scaling.scale = isnormal(spread) ? 1 / spread : 0;
    if (option_is(planning->fit->options, OPTION_SCALE, "none"))
        scaling = (Scaling){.scale = 1};
    scaling.missing = (float)((median - scaling.centre) * scaling.scale);
    add(plan, (Feature){.kind = FEATURE_NUMBER, .scaling = scaling});

    size_t knots = planning->plain ? 0
                                   : place_knots(planning->fit->model->kernels, &scaling, sorted,
                                                 count, plan->table);
    if (knots > 2)
        add(plan, (Feature){.kind = FEATURE_RANK, .table = plan->table, .table_size = knots});
}

static void add_cycle(ColumnPlan *plan, double period) {
    add(plan, (Feature){.kind = FEATURE_WAVE, .period = period});
    add(plan, (Feature){.kind = FEATURE_WAVE, .period = period, .phase = 0.25});
}

/* A cycle counts only if the dates are close enough together to show it. A series goes on past
 * its dates, so it must also have come round twice. */
static void plan_cycles(ColumnPlan *plan, const double *sorted, size_t count, bool is_series) {
    const double longest = is_series ? (sorted[count - 1] - sorted[0]) / 2 : INFINITY;
    bool times_differ = false;
    bool seasons_differ = false;
    size_t steps = 0;
    size_t short_steps = 0;
    for (size_t index = 1; index < count; index++) {
        double step = sorted[index] - sorted[index - 1];
        times_differ |= remainder(step, DAY) != 0;
        seasons_differ |= step > 0 && (step < YEAR / 2 || fabs(remainder(step, YEAR)) > 2 * DAY);
        steps += step > 0;
        short_steps += step > 0 && step < 27 * DAY && remainder(step, WEEK) != 0;
    }
    if (seasons_differ && YEAR <= longest)
        add_cycle(plan, YEAR);
    if (4 * short_steps > steps && WEEK <= longest)
        add_cycle(plan, WEEK);
    if (times_differ && DAY <= longest)
        add_cycle(plan, DAY);
}

static void plan_measure(const Planning *planning, size_t column, double *scratch) {
    const Fit *fit = planning->fit;
    ColumnPlan *plan = &planning->plans[column];
    Summary summary = summarize(&fit->columns[column], fit->rows, false);
    size_t count =
        sort_sample(&fit->columns[column], fit->rows, summary.count, QUANTILE_ROWS, scratch);
    bool date = fit->model->schema.columns[column].type == COLUMN_DATE;
    bool as_number = !date || option_flag(fit->options, OPTION_TREND);
    /* One mistyped value must not squeeze the others together, nor pass for the range seen. */
    const Fences fences = find_fences(scratch, count);
    const double *wild = date ? NULL : wild_extreme(fences, &summary);
    const Summary tame =
        wild ? summarize_within(&fit->columns[column], fit->rows, fences) : summary;
    if (wild) {
        plan->has_wild = true;
        plan->wild = *wild;
        for (size_t index = 0; index < count; index++)
            scratch[index] = fmin(fmax(scratch[index], tame.least), tame.most);
    }
    planning->seen[column] = (Seen){.least = tame.least,
                                    .most = tame.most,
                                    .margin = as_number ? STRANGE_MARGIN * tame.deviation : NAN,
                                    .typical = quantile_of_sorted(scratch, count, 0.5),
                                    .had_missing = summary.missing > 0};
    if (date)
        plan_cycles(plan, scratch, count, fit->lagged != NULL);
    if (as_number)
        plan_number(planning, plan, planning->plain ? &summary : &tame, scratch, count);
}

/* The fewest rows that a category needs, so that at most `most` have as many. */
static size_t least_rows_kept(const size_t *level_rows, size_t levels, size_t least, size_t most) {
    for (;; least += 1 + least / 8) {
        size_t kept = 0;
        for (size_t level = 0; level < levels; level++)
            kept += level_rows[level] >= least;
        if (kept <= most)
            return least;
    }
}

static void plan_category(const Planning *planning, size_t column) {
    const Fit *fit = planning->fit;
    const size_t levels = fit->model->schema.columns[column].level_count;
    ColumnPlan *plan = &planning->plans[column];
    Seen *seen = &planning->seen[column];
    for (size_t index = 0; index < fit->rows.count; index++) {
        double level = value_at(&fit->columns[column], fit->rows.items[index]);
        if (isnan(level))
            seen->had_missing = true;
        else
            plan->level_rows[(size_t)level]++;
    }
    seen->most = (double)levels - 1;
    bool as_table = !planning->plain && levels > MOST_UNITS;
    size_t least = as_table ? least_rows_kept(plan->level_rows, levels, 2, MOST_ENTRIES)
                            : least_rows_kept(plan->level_rows, levels, 1, MOST_PLAIN_UNITS);
    for (size_t level = 0, entries = 0; level < levels; level++) {
        size_t rows = plan->level_rows[level];
        seen->absent[level] = rows == 0;
        if (rows > plan->level_rows[(size_t)seen->typical])
            seen->typical = (double)level;
        if (rows >= least && as_table)
            plan->table[level] = (float)++entries;
        else if (rows >= least)
            add(plan, (Feature){.kind = FEATURE_LEVEL,
                                .level = (double)level,
                                .scaling.missing = (float)rows / (float)fit->rows.count});
    }
    plan->lumped = least > 2 || (least > 1 && !as_table);
    if (as_table)
        add(plan, (Feature){.kind = FEATURE_ENTRY, .table = plan->table, .table_size = levels});
}

static void plan_column(void *context, size_t column, size_t worker) {
    const Planning *planning = context;
    ColumnPlan *plan = &planning->plans[column];
    if (has_levels(&planning->fit->model->schema.columns[column]))
        plan_category(planning, column);
    else
        plan_measure(planning, column, planning->scratch[worker]);
    /* Every column gets a dense feature, so that a network always has an input. */
    if (planning->seen[column].had_missing || !plan->count ||
        plan->features[0].kind >= FEATURE_RANK)
        add(plan, (Feature){.kind = FEATURE_MISSING});
}

static bool make_room(Planning *planning, size_t columns, Arena *lasting, Arena *passing,
                      netling_error *error) {
    const Fit *fit = planning->fit;
    planning->seen = ARENA_NEW(lasting, Seen, columns);
    planning->plans = ARENA_NEW(passing, ColumnPlan, columns);
    planning->scratch = ARENA_NEW(passing, double *, pool_size(fit->pool));
    if (!arena_ok(lasting, error) || !arena_ok(passing, error))
        return false;
    for (size_t worker = 0; worker < pool_size(fit->pool); worker++)
        planning->scratch[worker] =
            ARENA_NEW(passing, double, size_min(fit->rows.count, QUANTILE_ROWS));
    for (size_t column = 0; column < columns; column++) {
        size_t levels = fit->model->schema.columns[column].level_count;
        planning->seen[column].absent = ARENA_NEW(lasting, bool, levels);
        planning->plans[column] = (ColumnPlan){
            .features = ARENA_NEW(passing, Feature,
                                  size_min(levels, MOST_PLAIN_UNITS) + MOST_OTHER_FEATURES),
            .table = ARENA_NEW(lasting, float, size_max(levels, MOST_KNOTS)),
            .level_rows = ARENA_NEW(passing, size_t, levels)};
    }
    return arena_ok(lasting, error) && arena_ok(passing, error);
}

static bool gather_features(const Planning *planning, Encoding *encoding, Arena *arena,
                            netling_error *error) {
    const Fit *fit = planning->fit;
    size_t count = 0;
    for (size_t column = 0; column < encoding->column_count; column++)
        count += planning->plans[column].count;
    encoding->features = ARENA_NEW(arena, Feature, count);
    if (!arena_ok(arena, error))
        return false;
    for (size_t column = 0; column < encoding->column_count; column++) {
        const ColumnPlan *plan = &planning->plans[column];
        for (size_t index = 0; index < plan->count; index++) {
            plan->features[index].column = column;
            encoding->features[encoding->feature_count++] = plan->features[index];
        }
        if (plan->has_wild && encoding == &fit->model->encoding)
            watch_note(fit->watch,
                       "%s has a value far from the rest, %g: check whether it is a mistake.",
                       fit->model->schema.columns[column].name, plan->wild);
        if (plan->lumped && encoding == &fit->model->encoding)
            watch_note(fit->watch, "%s has so many categories that the rarest are treated as one.",
                       fit->model->schema.columns[column].name);
    }
    encoding_finish(encoding);
    return true;
}

bool plan_features(const Fit *fit, bool plain, Encoding *encoding, Arena *arena,
                   netling_error *error) {
    const size_t columns = fit->model->encoding.column_count;
    Arena passing = {0};
    Planning planning = {.fit = fit, .plain = plain};
    bool ok = make_room(&planning, columns, arena, &passing, error);
    if (ok) {
        pool_run(fit->rows.count > TILE_ROWS ? fit->pool : NULL, columns, plan_column, &planning);
        *encoding = (Encoding){.seen = planning.seen, .column_count = columns};
        ok = gather_features(&planning, encoding, arena, error);
    }
    arena_free(&passing);
    return ok;
}
