/* Gradient descent with momentum. With batches of one row, this is textbook backpropagation. */
#include "solve/batches.h"

static void move(const Batches *batches, const Block *block, Moving moving, size_t count,
                 Step step) {
    (void)block;
    batches->trainer->objective.kernels->sgd(moving, count, &step);
}

static bool start(Trainer *trainer, netling_error *error) {
    return batches_start(trainer, move, error) != NULL;
}

const Solver SOLVER_SGD = {.name = "sgd",
                           .in_batches = true,
                           .epochs = 5000,
                           .patience = 100,
                           .start = start,
                           .step = batches_epoch};
