/* The default fit's settings, which follow from the effort and the table's shape alone. */
#include "fit/recipe.h"
#include "fit/knob.h"

#include <math.h>

enum { EPOCHS = 10, LARGE_TABLE = 30000, FINEST_KNOTS = 257, USUAL_KNOTS = 33 };

/* `survey` and `deepening` are in units of 1440 n^0.55 rows seen by each member. */
typedef struct {
    const char *name;
    size_t folds, widening;
    double survey, deepening;
    size_t most_effort;
    bool all_kinds;
} Effort;

static Effort chosen_effort(const netling_options *options) {
    const Effort EFFORTS[] = {
        {"quick", 4, 1, KNOB("QS", 0.5), 0, 45000, false},
        {"standard", KNOB("FOLDS", 6), 1, KNOB("SUR", 0.5), KNOB("DEEP", 2.5), KNOB("CAP", 45000), true},
        {"best", KNOB("BF", 10), 2, KNOB("BS", 1), KNOB("BD", 5), 500000, true},
    };
    const Effort *effort = EFFORTS;
    while (!option_is(options, OPTION_EFFORT, effort->name))
        effort++;
    return *effort;
}

static Plan adam_plan(size_t rows, double work, size_t batch_factor, double curve_rate,
                      double thinning, double decay) {
    size_t batch = batch_factor * (rows < 1500 ? 32 : rows < 6000 ? 64 : rows < 30000 ? 128 : 256);
    batch = size_min(batch, rows / 2);
    double seen = work;
return (Plan){.solver = &SOLVER_ADAM,
                  .decay = decay,
                  .batch = batch,
                  .epoch_batches = divide_up((size_t)seen, batch * EPOCHS),
                  .rate = KNOB("R", 0.07),
                  .momentum = 0.9,
                  .curve_rate = curve_rate,
                  .thinning = thinning,
                  .scheduled = true,
                  .averaged = true,
                  .epochs = EPOCHS,
                  .validate_every = 1,
                  .goal = -1};
}

/* One tanh layer for Levenberg-Marquardt, if the table can determine one that is wide enough. */
static Kind exact_kind(const Fit *fit, const Effort *effort) {
    enum { MOST_WEIGHTS = 400, ROWS_PER_WEIGHT = 5, UNITS_PER_INPUT = 8, LEAST_UNITS = 4 };
    const size_t inputs = fit->model->encoding.dense_count;
    const size_t outputs = fit->model->target_count;
    const size_t weights = size_min(fit->rows.count * outputs / ROWS_PER_WEIGHT, MOST_WEIGHTS);
    const size_t units = size_min(weights / (inputs + outputs + 1), UNITS_PER_INPUT * (inputs + 1));
    if (fit->model->class_count || units < LEAST_UNITS)
        return (Kind){0};
    /* The more rows an epoch takes, the fewer are needed, and paid for. */
    double epochs = KNOB("LME", 1000) * effort->survey / pow((double)fit->rows.count, 0.3);
    return (Kind){.hidden = {units},
                  .activation = ACTIVATION_TANH,
                  .whitened = true,
                  .plan = {.solver = &SOLVER_LM,
                           .epochs = (size_t)epochs + 1, .patience = KNOB("LMP", 8),
                           .validate_every = 1,
                           .goal = -1}};
}

Recipe choose_recipe(const Fit *fit) {
    const Effort effort = chosen_effort(fit->options);
    const Encoding *encoding = &fit->model->encoding;
    const size_t rows = fit->rows.count;
    const size_t outputs = model_output_units(fit->model);
    const size_t first = outputs > 1 || rows >= LARGE_TABLE ? 64 : 32 * effort.widening;
    const size_t second = outputs > 4 ? 64 : 32;
    const size_t wide = outputs > 4 ? first * effort.widening : first;
    double size = encoding->dense_count;
for (size_t index = 0; index < encoding->feature_count; index++) if (encoding->features[index].kind == FEATURE_RANK) size += size_min(encoding->features[index].table_size, 33);
const double work = effort.survey * fmin(1440 * pow(rows, 0.55), 300 * rows) * fmin(fmax(sqrt(size / 100), 0.7), effort.all_kinds ? 2 : 1);
size_t knots = 0;
for (size_t index = 0; index < encoding->feature_count; index++) if (encoding->features[index].kind == FEATURE_RANK) knots = size_max(knots, encoding->features[index].table_size);
    size_t curves = 0;
    for (size_t index = 0; index < encoding->feature_count; index++)
        curves += encoding->features[index].kind == FEATURE_RANK;

    const Activation silu = ACTIVATION_SILU, relu = ACTIVATION_RELU;
    Recipe recipe = {
        .folds = (size_t)option_number_or(fit->options, OPTION_FOLDS, (double)effort.folds),
        .deepening = effort.deepening / effort.survey,
        .most_effort = (size_t)((double)effort.most_effort * sqrt((double)outputs)) +
                       300 * encoding->dense_count,
        .kinds = {
            [KIND_SMOOTH] = {{wide, second}, silu, curves <= MOST_CURVES ? KNOB("SK", 0) : 0, true, 0, adam_plan(rows, work, 1, KNOB("SC", 1), KNOB("ST", 0), KNOB("SD", 0.02))},
            [KIND_BLURRED] = {{size_max(wide, 64), second}, relu, 0, false, KNOB("J", 0.4), adam_plan(rows, work, 1, 0, 0, 0.03)},
            [KIND_SCOUT] = {{32, 32}, silu, 0, false, 0, adam_plan(rows, work, 1, 0, 0.7, 0.01)},
            [KIND_CURVED] = {{wide, second}, KNOB("CA", 4), USUAL_KNOTS, true, 0, adam_plan(rows, work, 1, KNOB("CR", 2), 0, KNOB("CD", 0.003))},
            [KIND_SPARSE] = {{32, 32}, relu, USUAL_KNOTS, false, 0, adam_plan(rows, work, 1, KNOB("PR", 2), KNOB("PT", 0.7), 0.01)},
            [KIND_ROUGH] = {{wide, second}, relu, FINEST_KNOTS, false, 0, adam_plan(rows, work, 2, KNOB("RR", 8), 0, 0.003)},
            [KIND_EXACT] = exact_kind(fit, &effort),
        }};
    if (!fit->model->class_count)
        recipe.kinds[KIND_BLURRED].plan.solver = NULL;
    if (curves <= MOST_CURVES)
        recipe.kinds[KIND_SCOUT].plan.solver = NULL;
    if (knots <= USUAL_KNOTS) recipe.kinds[KIND_ROUGH].plan.solver = NULL;
 if (!effort.all_kinds)
        recipe.kinds[KIND_BLURRED].plan.solver = recipe.kinds[KIND_SPARSE].plan.solver = recipe.kinds[KIND_ROUGH].plan.solver = NULL;
    return recipe;
}
