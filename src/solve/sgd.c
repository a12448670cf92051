/* Gradient descent with momentum. With batches of one row, this is textbook backpropagation. */
#include "solve/batches.h"

static void move(const Batches *batches, const Block *block, Moving moving, size_t count) {
    Step step = batches->settings;
    if (block->decays)
        step.keep = 1 - step.rate * (float)batches->trainer->plan.decay;
    batches->trainer->objective.kernels->sgd(moving, count, &step);
}

static bool start(Trainer *trainer, netling_error *error) {
    Batches *batches = batches_start(trainer, error);
    if (!batches)
        return false;
    batches->move = move;
    batches->velocity = trainer_keep(trainer, "velocity", trainer->weight_count, false);
    return arena_ok(&trainer->arena, error);
}

const Solver SOLVER_SGD = {.name = "sgd",
                           .in_batches = true,
                           .epochs = 5000,
                           .patience = 100,
                           .start = start,
                           .step = batches_epoch};
