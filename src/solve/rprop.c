/* Resilient backpropagation: iRPROP- (Igel and Hüsken 2000), with its published constants. */
#include "solve/train.h"

#include <math.h>

static const float FIRST_STEP = 0.0125F, LEAST_STEP = 1e-7F, MOST_STEP = 50;
static const float GROWTH = 1.2F, SHRINKAGE = 0.5F;

typedef struct {
    float *steps;
    float *gradient; /* at the weights */
    float *signs;    /* of the gradient before; 0 where it had just turned */
} Rprop;

static void look(Trainer *trainer, Rprop *rprop) {
    trainer_slope(trainer, trainer->weights, trainer->plan.decay * (double)trainer->rows.count,
                  &trainer->errors);
    trainer->objective.kernels->blend(rprop->gradient, 0, trainer->objective.gradients[0], 1,
                                      trainer->weight_count);
}

static Stop step(Trainer *trainer) {
    Rprop *rprop = trainer->state;
    if (trainer->tally->epoch == 0)
        look(trainer, rprop);
    for (size_t index = 0; index < trainer->weight_count; index++) {
        float sign = (float)((rprop->gradient[index] > 0) - (rprop->gradient[index] < 0));
        float agreement = sign * rprop->signs[index];
        if (agreement > 0)
            rprop->steps[index] = fminf(rprop->steps[index] * GROWTH, MOST_STEP);
        else if (agreement < 0)
            rprop->steps[index] = fmaxf(rprop->steps[index] * SHRINKAGE, LEAST_STEP);
        rprop->signs[index] = agreement < 0 ? 0 : sign;
        trainer->weights[index] -= rprop->signs[index] * rprop->steps[index];
    }
    look(trainer, rprop);
    return STOP_NOT_YET;
}

static bool start(Trainer *trainer, netling_error *error) {
    Rprop rprop = {.steps = trainer_keep(trainer, "steps", trainer->weight_count, false)};
    rprop.gradient = trainer_keep(trainer, "gradient", trainer->weight_count, false);
    rprop.signs = trainer_keep(trainer, "signs", trainer->weight_count, false);
    trainer->state = arena_copy(&trainer->arena, &rprop, 1, sizeof rprop);
    for (size_t index = 0; rprop.steps && index < trainer->weight_count; index++)
        rprop.steps[index] = FIRST_STEP;
    return arena_ok(&trainer->arena, error);
}

const Solver SOLVER_RPROP = {
    .name = "rprop", .epochs = 2000, .patience = 200, .start = start, .step = step};
