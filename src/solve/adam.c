/* Adam, with decay kept apart from the gradient (Loshchilov and Hutter 2019). */
#include "solve/batches.h"

#include <math.h>

static void move(const Batches *batches, const Block *block, Moving moving, size_t count,
                 Step step) {
    const Plan *plan = &batches->trainer->plan;
    const Kernels *kernels = batches->trainer->objective.kernels;
    step.rate *= batches->correction / (plan->scheduled ? sqrtf(block->fan_in) : 1);
    if (block->curve_entries) {
        /* Its steps move like a random walk, so then a curve's pace does not depend on its knots.
         */
        step.rate *= (float)plan->curve_rate / sqrtf((float)block->curve_entries);
        kernels->adam_curve(moving, block->curve_entries, count / block->curve_entries, &step);
    } else {
        kernels->adam(moving, count, &step);
    }
}

static bool start(Trainer *trainer, netling_error *error) {
    Batches *batches = batches_start(trainer, move, error);
    if (!batches)
        return false;
    batches->variance = trainer_keep(trainer, "variance", trainer->weight_count, false);
    return arena_ok(&trainer->arena, error);
}

const Solver SOLVER_ADAM = {.name = "adam",
                            .in_batches = true,
                            .epochs = 1000,
                            .patience = 100,
                            .start = start,
                            .step = batches_epoch};
