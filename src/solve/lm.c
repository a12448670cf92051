/* Levenberg-Marquardt.
 *
 * JᵀJ costs far more than a gradient, so each one is made to go further than in the textbook: it
 * is measured on a sample of a large table, and its step is followed by a few quasi-Newton ones
 * that use it as their first guess. Those bend with a curved valley where a straight step would
 * leave it. Every gradient and every error comes from all rows, so the minimum is the same. */
#include "solve/lm.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#define KNOB(name, value) (getenv(name) ? atof(getenv(name)) : (value))

static const double MOST_BYTES = 2e9;
/* Damping, over the largest diagonal cell of JᵀJ. */
#define FIRST_DAMPING KNOB("FD", 1e-2)
static const double LEAST_DAMPING = 1e-12, MOST_DAMPING = 1e6;
/* Steps that each gain less than this share of the loss, several times running, end training. */
static const double SLOW_GAIN = 1e-6;
enum { MOST_SLOW_STEPS = 5 };
#define SAMPLE_LINES_PER_WEIGHT KNOB("SL", 10)
#define LEAST_SAMPLE_ROWS KNOB("LS", 500)

static size_t sample_size(const Net *net, size_t rows, bool with_trace) {
    /* The evidence needs the true trace, and a recurrent net needs its rows in order. */
    if (with_trace || net->recurrent)
        return rows;
    return size_min(rows, size_max(SAMPLE_LINES_PER_WEIGHT * net->weight_count / net->output_count,
                                   LEAST_SAMPLE_ROWS));
}

bool lm_fits(const Net *net, size_t rows, bool with_trace, netling_error *error) {
    size_t lines = sample_size(net, rows, with_trace) * net->output_count;
    double bytes = curvature_bytes(net->weight_count, lines, with_trace);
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
    const size_t count = trainer->weight_count;
    const size_t sampled = sample_size(trainer->objective.net, trainer->rows.count, with_trace);
    Arena *arena = &trainer->arena;
    if (!lm_fits(trainer->objective.net, trainer->rows.count, with_trace, error))
        return false;
    Lm lm = {
        .settings = TRAINER_KEEP_DOUBLES(trainer, "settings", LmSettings),
        .sample = sampled < trainer->rows.count ? rows_all(sampled, arena) : trainer->rows,
        .secants = {.size = count,
                    .steps = ARENA_NEW(arena, float, MOST_SECANTS *count),
                    .changes = ARENA_NEW(arena, float, MOST_SECANTS *count)},
        .best = make_point(count, arena),
        .last = make_point(count, arena),
        .next = make_point(count, arena),
        .direction = ARENA_NEW(arena, double, count),
    };
    if (!curvature_make(&lm.curvature, &trainer->objective, sampled, with_trace, arena, error))
        return false;
    lm.settings->penalty = trainer->plan.decay * (double)trainer->rows.count;
    trainer->state = arena_copy(arena, &lm, 1, sizeof lm);
    return arena_ok(arena, error);
}

void lm_measure(Trainer *trainer) {
    Lm *lm = trainer->state;
    const Rows all = trainer->rows;
    Random random = random_stream(trainer->plan.seed, (uint64_t)trainer->tally->epoch);
    if (lm->sample.count < all.count)
        rows_sample(all, &random, lm->sample);
    curvature_measure(&lm->curvature, trainer->weights, lm->sample,
                      (double)all.count / (double)lm->sample.count);
}

static void visit(Trainer *trainer, const Lm *lm, Point *point) {
    point->value = trainer_slope(trainer, point->weights, lm->settings->penalty, &point->errors);
    memcpy(point->gradient, trainer->objective.gradients[0], trainer->weight_count * sizeof(float));
}

static void copy_point(Point *to, const Point *from, size_t count) {
    memcpy(to->weights, from->weights, count * sizeof(float));
    memcpy(to->gradient, from->gradient, count * sizeof(float));
    to->errors = from->errors;
    to->value = from->value;
}

static void guess_inverse(const void *curvature, double *vector) {
    curvature_solve(curvature, vector);
}

/* Goes as far as the factor in hand leads. Returns the gain over what its first step promised. */
static double follow_factor(Trainer *trainer, Lm *lm) {
    const size_t count = trainer->weight_count;
    const double start = lm->best.value;
    double promised = 0, first = 0;
    copy_point(&lm->last, &lm->best, count);
    lm->secants.count = 0;
    size_t most = KNOB("IN", 6), misses = 0, allowed = KNOB("MI", 2);
    for (size_t leg = 0; leg < most && misses < allowed; leg++) {
        double slope = secants_direction(&lm->secants, lm->last.gradient, guess_inverse,
                                         &lm->curvature, lm->direction);
        for (size_t index = 0; index < count; index++) {
            lm->next.weights[index] = (float)(lm->last.weights[index] + lm->direction[index]);
            if (leg == 0)
                promised += lm->settings->damping * lm->direction[index] * lm->direction[index] / 2;
        }
        promised -= leg == 0 ? slope / 2 : 0;
        visit(trainer, lm, &lm->next);
        if (!isfinite(lm->next.value))
            break;
        if (lm->next.value < lm->best.value)
            copy_point(&lm->best, &lm->next, count), misses = 0;
        else
            misses++;
        if (leg < KNOB("RL", 2))
            first = start - lm->best.value;
        if (errors_rmse(trainer, lm->best.errors) <= trainer->plan.goal)
            break;
        if (KNOB("S0", 1) || leg)
            secants_add(&lm->secants, lm->last.weights, lm->next.weights, lm->last.gradient,
                        lm->next.gradient);
        copy_point(&lm->last, &lm->next, count);
    }
    return start > lm->best.value ? fmax(first / promised, 1e-9) : 0;
}

Stop lm_descend(Trainer *trainer) {
    Lm *lm = trainer->state;
    LmSettings *settings = lm->settings;
    if (!lm->knows_best) {
        memcpy(lm->best.weights, trainer->weights, trainer->weight_count * sizeof(float));
        visit(trainer, lm, &lm->best);
        lm->knows_best = true;
    }
    const double start = lm->best.value;
    const double size = fmax(curvature_largest(&lm->curvature), 1e-20);
    settings->damping =
        fmax(settings->damping, (settings->damping > 0 ? LEAST_DAMPING : FIRST_DAMPING) * size);
    trainer->errors = lm->best.errors;

    /* Nielsen's (1999) rule for the damping. */
    double gain = 0;
    for (size_t growth = 2; !(gain > 0); growth *= 2) {
        Stop stop = trainer_poll(trainer, 0);
        if (stop || !(settings->damping < MOST_DAMPING * size))
            return stop ? stop : STOP_CONVERGED;
        if (curvature_factor(&lm->curvature, settings->damping + settings->penalty))
            gain = follow_factor(trainer, lm);
        settings->damping *=
            gain > 0 ? fmax(1 / KNOB("DN", 3), 1 - pow(2 * gain - 1, 3)) : (double)growth;
    }
    memcpy(trainer->weights, lm->best.weights, trainer->weight_count * sizeof(float));
    trainer->errors = lm->best.errors;
    settings->slow_steps =
        start - lm->best.value < SLOW_GAIN * start ? settings->slow_steps + 1 : 0;
    return settings->slow_steps >= MOST_SLOW_STEPS ? STOP_CONVERGED : STOP_NOT_YET;
}

static bool start(Trainer *trainer, netling_error *error) {
    return lm_start(trainer, false, error);
}

static Stop step(Trainer *trainer) {
    lm_measure(trainer);
    return lm_descend(trainer);
}

const Solver SOLVER_LM = {
    .name = "lm", .epochs = 1000, .patience = 20, .start = start, .step = step};
