/* Levenberg-Marquardt with Bayesian regularisation (MacKay 1992; Foresee and Hagan 1997): before
 * each step, the penalty on the weights is set to what the evidence favours. */
#include "solve/lm.h"

#include <math.h>

static const double FIRST_PENALTY = 0.1;
/* Early residuals are misfit, not noise. A penalty that followed them at once would flatten the
 * net before it had learnt anything. */
static const double MOST_GROWTH = 1.5;

static bool start(Trainer *trainer, netling_error *error) {
    if (!lm_start(trainer, true, error))
        return false;
    LmSettings *settings = ((Lm *)trainer->state)->settings;
    settings->penalty = fmax(settings->penalty, FIRST_PENALTY);
    return true;
}

/* α / β, where α = γ / 2E_W and β = (N - γ) / 2E_D. A log loss needs no β. */
static double likeliest_penalty(const Trainer *trainer, double effective) {
    const Objective *objective = &trainer->objective;
    double variance = 1;
    if (objective->samples->loss == LOSS_SQUARED ||
        objective->samples->loss == LOSS_SQUARED_CLASSES) {
        double lines = (double)(trainer->rows.count * objective->net->output_count);
        variance = 2 * trainer->errors.loss / fmax(lines - effective, 1);
    }
    return variance * effective / (2 * trainer_half_squares(trainer, trainer->weights));
}

static Stop step(Trainer *trainer) {
    Lm *lm = trainer->state;
    double *penalty = &lm->settings->penalty;
    Stop stop = lm_measure(trainer);
    if (stop)
        return stop;
    /* Below this, rounding in JᵀJ would be counted as weights. */
    double least = 1e-7 * curvature_largest(&lm->curvature);
    double effective = curvature_effective_weights(&lm->curvature, fmax(*penalty, least));
    if (effective > 0) {
        trainer->effective_weights = effective;
        *penalty = fmin(likeliest_penalty(trainer, effective), *penalty * MOST_GROWTH);
    }
    return lm_descend(trainer);
}

const Solver SOLVER_BAYES = {.name = "bayes", .epochs = 300, .start = start, .step = step};
