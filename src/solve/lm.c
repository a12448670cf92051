/* Levenberg-Marquardt.
 *
 * It departs from the textbook in two ways. JᵀJ costs far more than a gradient, so it is measured
 * on a sample of a large table; errors and gradients come from all rows, so the minimum is the
 * same. And after each step a linear output layer is solved afresh, which brings the net back to
 * the floor of a curved valley that a straight step leaves. */
#include "solve/lm.h"

#include <math.h>
#include <string.h>

static const double MOST_BYTES = 2e9;
/* Damping, over the largest diagonal cell of JᵀJ. Where control rows pick the best epoch, short
 * first steps give them smooth nets to pick from. */
static const double FIRST_DAMPING = 0.03, CAUTIOUS_DAMPING = 1;
static const double LEAST_DAMPING = 1e-12, MOST_DAMPING = 1e6;
static const double FASTEST_EASING = 4;
/* Steps that each gain less than this share of the loss, several times running, end training. */
static const double SLOW_GAIN = 1e-6;
enum { MOST_SLOW_STEPS = 5 };
static const double LARGEST_SHARE = 2.0 / 3; /* of the rows, for a sample to be worth taking */
/* A sample is too small if, this far along a failed step, the loss bends this many times as much as
 * the sample foretold. */
static const double PROBE = 0.125, MOST_BEND = 4;
enum { SAMPLE_LINES_PER_WEIGHT = 5, LEAST_SAMPLE_ROWS = 256, LARGE_SAMPLE_ROWS = 65536 };

static size_t first_sample(const Net *net, bool with_trace, size_t rows) {
    const size_t weights = net->weight_count;
    /* JᵀJ from this many rows costs about as much as one gradient from all. */
    size_t cheap = 3 * rows * net_effort(net) / weights / weights / net->output_count;
    size_t size = size_max(SAMPLE_LINES_PER_WEIGHT * weights / net->output_count,
                           size_clamp(cheap, LEAST_SAMPLE_ROWS, LARGE_SAMPLE_ROWS));
    /* The evidence needs a truer trace. */
    return with_trace ? size_max(size, LARGE_SAMPLE_ROWS) : size;
}

/* What a snapshot asks for is bounded, and a recurrent net needs all its rows in order. */
static size_t sample_size(const Trainer *trainer, const Lm *lm) {
    const size_t rows = trainer->rows.count;
    double wanted = fmax(lm->settings->sample_rows, LEAST_SAMPLE_ROWS);
    bool worthwhile = wanted < LARGEST_SHARE * (double)rows;
    return worthwhile && !trainer->objective.net->recurrent ? (size_t)wanted : rows;
}

bool lm_fits(const Net *net, size_t rows, bool with_trace, netling_error *error) {
    double bytes = curvature_bytes(net->weight_count, rows * net->output_count, with_trace);
    return bytes <= MOST_BYTES ||
           fail(
               error, NETLING_BAD_OPTION,
               "Levenberg-Marquardt would need %.1f GB of memory for %zu weights and %zu rows, and "
               "its limit is %.0f GB: use --solver lbfgs or adam, or a smaller network",
               bytes / 1e9, net->weight_count, rows, MOST_BYTES / 1e9);
}

static Point make_point(size_t count, Arena *arena) {
    return (Point){.weights = ARENA_NEW(arena, float, count),
                   .gradient = ARENA_NEW(arena, float, count)};
}

bool lm_start(Trainer *trainer, bool with_trace, netling_error *error) {
    const Objective *objective = &trainer->objective;
    const size_t count = trainer->weight_count;
    const size_t rows = trainer->rows.count;
    Arena *arena = &trainer->arena;
    if (!lm_fits(objective->net, rows, with_trace, error))
        return false;
    Lm lm = {
        .settings = TRAINER_KEEP_DOUBLES(trainer, "settings", LmSettings),
        .curvature = {.objective = objective,
                      .derive = derive_outputs,
                      .parts = objective->net->output_count,
                      .weights = count},
        .sample = ARENA_NEW(arena, uint32_t, rows),
        .here = make_point(count, arena),
        .trial = make_point(count, arena),
        .step = ARENA_NEW(arena, double, count),
    };
    if (!curvature_make(&lm.curvature, rows, with_trace, arena, error) ||
        (!lm.curvature.dual && !readout_make(&lm.readout, objective, rows, arena, error)))
        return false;
    lm.settings->penalty = trainer->plan.decay * (double)rows;
    lm.settings->sample_rows = (double)first_sample(objective->net, with_trace, rows);
    trainer->state = arena_copy(arena, &lm, 1, sizeof lm);
    return arena_ok(arena, error);
}

static void visit(Trainer *trainer, Point *point) {
    trainer_slope(trainer, point->weights, 0, &point->errors);
    memcpy(point->gradient, trainer->objective.gradients[0], trainer->weight_count * sizeof(float));
}

Stop lm_measure(Trainer *trainer) {
    Lm *lm = trainer->state;
    const Rows all = trainer->rows;
    const size_t bytes = trainer->weight_count * sizeof(float);
    /* After a step, all this is known already, unless the caller has set a weight. */
    if (lm->here.errors.weight == 0 || memcmp(lm->here.weights, trainer->weights, bytes) != 0) {
        memcpy(lm->here.weights, trainer->weights, bytes);
        visit(trainer, &lm->here);
    }
    trainer->errors = lm->here.errors;
    const double seconds = trainer->plan.seconds;
    lm->curvature.deadline = seconds > 0 ? trainer->started + seconds : 0;
    Random random = random_stream(trainer->plan.seed, (uint64_t)trainer->tally->epoch);
    Rows sample = {lm->sample, sample_size(trainer, lm)};
    if (sample.count < all.count)
        rows_sample(all, &random, sample);
    else
        sample = all;
    curvature_measure(&lm->curvature, trainer->weights, sample,
                      (double)all.count / (double)sample.count);
    return trainer_poll(trainer, 0);
}

static double penalised_loss(const Trainer *trainer, const Lm *lm, const Point *point) {
    return point->errors.loss +
           lm->settings->penalty * trainer_half_squares(trainer, point->weights);
}

static double downhill(const Trainer *trainer, const Lm *lm, size_t weight) {
    return -(lm->here.gradient[weight] +
             lm->settings->penalty * lm->here.weights[weight] * trainer->movable[weight]);
}

/* Visits where the factor in hand leads. Returns the fall in loss that the curvature promises. */
static double try_step(Trainer *trainer, Lm *lm) {
    const double damping = lm->settings->damping;
    for (size_t index = 0; index < trainer->weight_count; index++)
        lm->step[index] = downhill(trainer, lm, index);
    curvature_solve(&lm->curvature, lm->step);
    double promised = 0;
    for (size_t index = 0; index < trainer->weight_count; index++) {
        double step = lm->step[index];
        lm->trial.weights[index] = (float)(lm->here.weights[index] + step);
        promised += step * (damping * step + downhill(trainer, lm, index)) / 2;
    }
    if (lm->readout.count)
        readout_solve(&lm->readout, lm->trial.weights, trainer->rows, damping,
                      lm->settings->penalty);
    visit(trainer, &lm->trial);
    return promised;
}

/* Where a few rows hold most of the curvature, as with uneven weights or classes that are nearly
 * parted, a sample misses it. */
static bool sample_misled(Trainer *trainer, Lm *lm) {
    double fall = 0;
    double squares = 0;
    for (size_t index = 0; index < trainer->weight_count; index++) {
        lm->trial.weights[index] = (float)(lm->here.weights[index] + PROBE * lm->step[index]);
        fall += lm->step[index] * downhill(trainer, lm, index);
        squares += lm->step[index] * lm->step[index];
    }
    lm->trial.errors = objective_errors(&trainer->objective, lm->trial.weights, trainer->rows);
    double rise = penalised_loss(trainer, lm, &lm->trial) - penalised_loss(trainer, lm, &lm->here);
    double bend = 2 * (rise + PROBE * fall) / (PROBE * PROBE) + lm->settings->damping * squares;
    return bend > MOST_BEND * fall;
}

Stop lm_descend(Trainer *trainer) {
    Lm *lm = trainer->state;
    LmSettings *settings = lm->settings;
    const double start = penalised_loss(trainer, lm, &lm->here);
    const double size = fmax(curvature_largest(&lm->curvature), 1e-20);
    const bool cautious = trainer->control.count && trainer->plan.patience;
    const double first = cautious ? CAUTIOUS_DAMPING : FIRST_DAMPING;
    settings->damping =
        fmax(settings->damping, (settings->damping > 0 ? LEAST_DAMPING : first) * size);

    /* Nielsen's (1999) rule for the damping. */
    double gain = 0;
    for (size_t growth = 2; !(gain > 0); growth *= 2) {
        Stop stop = trainer_poll(trainer, 0);
        if (stop || !(settings->damping < MOST_DAMPING * size))
            return stop ? stop : STOP_CONVERGED;
        double promised = 0;
        if (curvature_factor(&lm->curvature, settings->damping + settings->penalty)) {
            promised = try_step(trainer, lm);
            gain = start - penalised_loss(trainer, lm, &lm->trial);
            if (!(gain > 0) && growth == 2 && sample_size(trainer, lm) < trainer->rows.count &&
                sample_misled(trainer, lm))
                settings->sample_rows *= 2;
        }
        settings->damping *=
            gain > 0 ? fmax(1 / FASTEST_EASING, 1 - pow(2 * gain / fmax(promised, gain) - 1, 3))
                     : (double)growth;
    }
    Point left = lm->here;
    lm->here = lm->trial;
    lm->trial = left;
    memcpy(trainer->weights, lm->here.weights, trainer->weight_count * sizeof(float));
    trainer->errors = lm->here.errors;
    settings->slow_steps = gain < SLOW_GAIN * start ? settings->slow_steps + 1 : 0;
    return settings->slow_steps >= MOST_SLOW_STEPS ? STOP_CONVERGED : STOP_NOT_YET;
}

static bool start(Trainer *trainer, netling_error *error) {
    return lm_start(trainer, false, error);
}

static Stop step(Trainer *trainer) {
    Stop stop = lm_measure(trainer);
    return stop ? stop : lm_descend(trainer);
}

const Solver SOLVER_LM = {
    .name = "lm", .epochs = 1000, .patience = 20, .start = start, .step = step};
