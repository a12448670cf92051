/* The default fit's settings, which follow from the effort and the table's shape alone. */
#include "fit/recipe.h"

#include <math.h>

enum {
    EPOCHS = 10,
    MOST_PASSES = 300,
    USUAL_KNOTS = 33,
    ROWS_PER_FINE_KNOT = 12,
    SMALL_TABLE = 1500,
    LARGE_TABLE = 30000,
    MANY_OUTPUTS = 5,
    EFFORT_PER_INPUT = 300, /* what each input adds to the allowance for a prediction */
};

typedef struct {
    const char *name;
    size_t folds, widening;
    double survey, deepening; /* in usual runs: see rows_to_see */
    size_t most_effort;
    bool thorough;
} Effort;

static const Effort EFFORTS[] = {
    {"quick", 4, 1, 0.6, 0, 33000, false},
    {"standard", 6, 1, 0.5, 2.5, 33000, true},
    {"best", 10, 2, 1.2, 5, 500000, true},
};

/* What sets the kinds that Adam trains apart. */
typedef struct {
    KindId id;
    Activation activation;
    size_t width; /* of the first layer; 0 to follow the table */
    bool whitened;
    float blur;
    double curve_rate, thinning, decay;
} Style;

static const Style STYLES[] = {
    {KIND_SMOOTH, ACTIVATION_SILU, .whitened = true, .decay = 0.02},
    {KIND_BLURRED, ACTIVATION_RELU, .blur = 0.4F, .decay = 0.03},
    {KIND_SCOUT, ACTIVATION_SILU, .width = 16, .curve_rate = 2, .thinning = 0.7, .decay = 0.01},
    {KIND_CURVED, ACTIVATION_SILU, .whitened = true, .curve_rate = 1.75, .decay = 0.003},
    {KIND_SPARSE, ACTIVATION_RELU, .width = 32, .curve_rate = 4, .thinning = 0.8, .decay = 0.01},
    {KIND_ROUGH, ACTIVATION_RELU, .curve_rate = 8, .decay = 0.003},
};

typedef struct {
    size_t rows, inputs, outputs;
    bool classes;
    size_t curves;
    size_t knots;      /* of all the curves, at the usual fineness */
    size_t fine_knots; /* the most that one column, and the number of rows, allow */
} Shape;

static Shape shape_of(const Fit *fit) {
    const Encoding *encoding = &fit->model->encoding;
    Shape shape = {.rows = fit->rows.count,
                   .inputs = encoding->dense_count,
                   .outputs = model_output_units(fit->model),
                   .classes = fit->model->class_count > 0};
    for (size_t index = 0; index < encoding->feature_count; index++) {
        const Feature *feature = &encoding->features[index];
        if (feature->kind != FEATURE_RANK)
            continue;
        shape.curves++;
        shape.knots += size_min(feature->table_size, USUAL_KNOTS);
        shape.fine_knots = size_max(shape.fine_knots, feature->table_size);
    }
    shape.fine_knots = size_min(shape.fine_knots, shape.rows / ROWS_PER_FINE_KNOT);
    return shape;
}

/* One member's usual run. It grows more slowly than the table, and with how much there is to learn.
 */
static double rows_to_see(Shape shape, const Effort *effort) {
    const double rows = (double)shape.rows;
    const double to_learn = sqrt((double)(shape.inputs + shape.knots) / 100);
    const double usual = fmin(650 * pow(rows, 0.675), 1e6 + rows);
    return fmin(usual, MOST_PASSES * rows) * fmin(fmax(to_learn, 0.7), effort->thorough ? 2 : 1);
}

static bool is_wanted(KindId id, Shape shape, const Effort *effort) {
    if (id == KIND_SCOUT)
        return shape.curves > MOST_CURVES;
    if (id == KIND_BLURRED)
        return effort->thorough && shape.classes;
    if (id == KIND_ROUGH)
        return effort->thorough && shape.fine_knots > 3 * USUAL_KNOTS / 2;
    return effort->thorough || id != KIND_SPARSE;
}

static size_t first_width(const Style *style, Shape shape, const Effort *effort) {
    if (style->width)
        return style->width;
    if (shape.outputs >= MANY_OUTPUTS)
        return 64 * effort->widening;
    return shape.outputs > 1 || shape.rows >= LARGE_TABLE || style->blur > 0
               ? 64
               : 32 * effort->widening;
}

static Kind adam_kind(const Style *style, Shape shape, const Effort *effort) {
    const size_t rows = shape.rows;
    const bool rough = style->id == KIND_ROUGH;
    const size_t usual_batch = rows < SMALL_TABLE        ? 32
                               : rows < 6000             ? 64
                               : rows < LARGE_TABLE      ? 128
                               : rows < 10 * LARGE_TABLE ? 256
                                                         : 768;
    /* Each step moves every knot, so fine or many curves take fewer and larger ones. */
    const size_t batch =
        size_min(rough || style->id == KIND_SCOUT ? 2 * usual_batch : usual_batch, rows / 2);
    const size_t seen = (size_t)(effort->survey * rows_to_see(shape, effort));
    return (Kind){.hidden = {first_width(style, shape, effort),
                             shape.outputs >= MANY_OUTPUTS && !style->width ? 64 : 32},
                  .activation = style->activation,
                  .knots = rough                   ? shape.fine_knots
                           : style->curve_rate > 0 ? USUAL_KNOTS
                                                   : 0,
                  .whitened = style->whitened,
                  .blur = style->blur,
                  .plan = {.solver = &SOLVER_ADAM,
                           .decay = style->decay,
                           .batch = batch,
                           .epoch_batches = divide_up(seen, batch * EPOCHS),
                           .rate = 0.08,
                           .momentum = 0.9,
                           .curve_rate = style->curve_rate,
                           .thinning = style->thinning,
                           .scheduled = true,
                           .averaged = true,
                           .epochs = EPOCHS,
                           .validate_every = 1,
                           .goal = -1}};
}

/* A few hundred rows often support no more than a plane. */
static Kind linear_kind(Shape shape) {
    enum { MOST_ROWS = 300, MOST_WEIGHTS = 200 };
    static const double RIDGE_ROWS = 0.3;
    if (shape.rows > MOST_ROWS || shape.inputs * shape.outputs > MOST_WEIGHTS)
        return (Kind){0};
    return (Kind){.plan = {.solver = &SOLVER_LM,
                           .decay = RIDGE_ROWS / (double)shape.rows,
                           .epochs = EPOCHS,
                           .validate_every = 1,
                           .goal = -1}};
}

/* One tanh layer for Levenberg-Marquardt, if the table can determine one that is wide enough. */
static Kind exact_kind(Shape shape, const Effort *effort) {
    enum { MOST_WEIGHTS = 400, ROWS_PER_WEIGHT = 5, UNITS_PER_INPUT = 8, LEAST_UNITS = 4 };
    const size_t weights = size_min(shape.rows * shape.outputs / ROWS_PER_WEIGHT, MOST_WEIGHTS);
    const size_t units = size_min(weights / (shape.inputs + shape.outputs + 1),
                                  UNITS_PER_INPUT * (shape.inputs + 1));
    if (shape.classes || units < LEAST_UNITS)
        return (Kind){0};
    /* Each epoch takes every row, so a large table can pay for fewer. */
    const double epochs = 1000 * effort->survey / pow((double)shape.rows, 0.3);
    return (Kind){.hidden = {units},
                  .activation = ACTIVATION_TANH,
                  .whitened = true,
                  .plan = {.solver = &SOLVER_LM,
                           .epochs = (size_t)epochs + 1,
                           .validate_every = 1,
                           .patience = 8,
                           .goal = -1}};
}

Recipe choose_recipe(const Fit *fit) {
    const Shape shape = shape_of(fit);
    const Effort *effort = EFFORTS;
    while (!option_is(fit->options, OPTION_EFFORT, effort->name))
        effort++;
    /* A small table gains more from members that see more of it than from longer training. */
    const bool small = effort->thorough && shape.rows < SMALL_TABLE;
    Recipe recipe = {
        .folds = (size_t)option_number_or(fit->options, OPTION_FOLDS,
                                          (double)effort->folds + (small ? 2 : 0)),
        .deepening = effort->deepening / effort->survey * (small ? 0.6 : 1),
        .most_effort = (size_t)((double)effort->most_effort * sqrt((double)shape.outputs)) +
                       EFFORT_PER_INPUT * shape.inputs,
        .kinds = {[KIND_LINEAR] = linear_kind(shape), [KIND_EXACT] = exact_kind(shape, effort)}};
    for (const Style *style = STYLES; style < STYLES + COUNT_OF(STYLES); style++) {
        if (is_wanted(style->id, shape, effort))
            recipe.kinds[style->id] = adam_kind(style, shape, effort);
    }
    return recipe;
}
