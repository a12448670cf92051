/* Limited-memory BFGS with a backtracking line search. */
#include "solve/secants.h"
#include "solve/train.h"

#include <math.h>
#include <string.h>

static const double ENOUGH_DESCENT = 1e-4; /* Armijo's constant */
enum { MOST_TRIALS = 20 };

typedef struct {
    Errors errors;
    double value; /* the loss with its penalty */
    double secant_count;
} Standing;

typedef struct {
    Standing *standing;
    Secants secants;
    float *gradient, *trial;
    double *direction;
} Lbfgs;

static double penalty(const Trainer *trainer) {
    return trainer->plan.decay * (double)trainer->rows.count;
}

static bool search_line(Trainer *trainer, Lbfgs *lbfgs) {
    Standing *standing = lbfgs->standing;
    const float *new_gradient = trainer->objective.gradients[0];
    const size_t bytes = trainer->weight_count * sizeof(float);
    double slope = secants_direction(&lbfgs->secants, lbfgs->gradient, lbfgs->direction);
    double length = lbfgs->secants.count ? 1 : 1 / sqrt(-slope);
    for (size_t trial = 0; slope < 0 && trial < MOST_TRIALS; trial++) {
        for (size_t index = 0; index < trainer->weight_count; index++)
            lbfgs->trial[index] =
                (float)(trainer->weights[index] + length * lbfgs->direction[index]);
        Errors errors;
        double value = trainer_slope(trainer, lbfgs->trial, penalty(trainer), &errors);
        if (value < standing->value + ENOUGH_DESCENT * length * slope) {
            secants_add(&lbfgs->secants, trainer->weights, lbfgs->trial, lbfgs->gradient,
                        new_gradient);
            memcpy(trainer->weights, lbfgs->trial, bytes);
            memcpy(lbfgs->gradient, new_gradient, bytes);
            *standing = (Standing){errors, value, (double)lbfgs->secants.count};
            return true;
        }
        /* The low point of the parabola through what is known. */
        double share = -slope * length / (2 * (value - standing->value - slope * length));
        length *= fmin(fmax(share, 0.1), 0.5);
    }
    return false;
}

static Stop step(Trainer *trainer) {
    Lbfgs *lbfgs = trainer->state;
    Standing *standing = lbfgs->standing;
    if (trainer->tally->epoch == 0) {
        standing->value =
            trainer_slope(trainer, trainer->weights, penalty(trainer), &standing->errors);
        memcpy(lbfgs->gradient, trainer->objective.gradients[0],
               trainer->weight_count * sizeof(float));
    }
    lbfgs->secants.count = (size_t)fmin(fmax(standing->secant_count, 0), 1e15);
    bool moved = search_line(trainer, lbfgs);
    if (!moved && lbfgs->secants.count) {
        lbfgs->secants.count = 0;
        moved = search_line(trainer, lbfgs);
    }
    trainer->errors = standing->errors;
    return moved ? STOP_NOT_YET : STOP_CONVERGED;
}

static bool start(Trainer *trainer, netling_error *error) {
    const size_t count = trainer->weight_count;
    Lbfgs lbfgs = {.standing = TRAINER_KEEP_DOUBLES(trainer, "standing", Standing),
                   .secants.size = count,
                   .trial = ARENA_NEW(&trainer->arena, float, count),
                   .direction = ARENA_NEW(&trainer->arena, double, count)};
    lbfgs.gradient = trainer_keep(trainer, "gradient", count, false);
    lbfgs.secants.steps = trainer_keep(trainer, "steps", MOST_SECANTS * count, false);
    lbfgs.secants.changes = trainer_keep(trainer, "changes", MOST_SECANTS * count, false);
    trainer->state = arena_copy(&trainer->arena, &lbfgs, 1, sizeof lbfgs);
    return arena_ok(&trainer->arena, error);
}

const Solver SOLVER_LBFGS = {
    .name = "lbfgs", .epochs = 2000, .patience = 100, .start = start, .step = step};
