/* The one training loop. */
#include "solve/train.h"

#include <math.h>
#include <string.h>

const char *const STOP_NAMES[] = {"running",   "epochs", "control",     "goal",
                                  "converged", "time",   "interrupted", "diverged"};

/* Training has run away once its loss is this many times that of the starting weights. */
static const double RUNAWAY = 1e3;
/* With sparse checks, a single bad one must not end training. */
enum { LEAST_WORSE_CHECKS = 3, FIRST_LOSS_ROWS = 1024 };

const Solver *solver_named(const char *name) {
    static const Solver *const SOLVERS[] = {
        &SOLVER_ADAM, &SOLVER_SGD, &SOLVER_RPROP, &SOLVER_LBFGS, &SOLVER_LM, &SOLVER_BAYES, NULL};
    for (size_t index = 0; SOLVERS[index]; index++) {
        if (strcmp(SOLVERS[index]->name, name) == 0)
            return SOLVERS[index];
    }
    return NULL;
}

double errors_score(const Trainer *trainer, Errors errors) {
    bool numbers = trainer->objective.samples->loss == LOSS_SQUARED;
    return (numbers ? errors.loss : errors.squares) / errors.weight;
}

double errors_rmse(const Trainer *trainer, Errors errors) {
    return trainer->objective.samples->unit *
           sqrt(errors.squares / (errors.weight * (double)trainer->objective.net->output_count));
}

double errors_shown(const Trainer *trainer, Errors errors) {
    Loss loss = trainer->objective.samples->loss;
    return loss == LOSS_LOGISTIC || loss == LOSS_SOFTMAX ? errors.loss / errors.weight
                                                         : errors_rmse(trainer, errors);
}

void *trainer_keep(Trainer *trainer, const char *name, size_t count, bool doubles) {
    void *values = arena_allocate(&trainer->arena, count, doubles ? sizeof(double) : sizeof(float));
    trainer->kept[trainer->kept_count++] = (Kept){name, values, count, doubles};
    return values;
}

double trainer_half_squares(const Trainer *trainer, const float *weights) {
    double sum = 0;
    for (size_t index = 0; index < trainer->weight_count; index++)
        sum += (double)weights[index] * weights[index] * trainer->movable[index];
    return sum / 2;
}

double trainer_slope(Trainer *trainer, const float *weights, double penalty, Errors *errors) {
    const Objective *objective = &trainer->objective;
    objective_forget(objective);
    *errors = objective_gradient(objective, weights, trainer->rows);
    objective_merge(objective, objective_shards(objective, trainer->rows.count),
                    (Span){0, trainer->weight_count});
    if (penalty == 0)
        return errors->loss;
    float *gradient = objective->gradients[0];
    for (size_t index = 0; index < trainer->weight_count; index++)
        gradient[index] += (float)penalty * weights[index] * trainer->movable[index];
    return errors->loss + penalty * trainer_half_squares(trainer, weights);
}

static float *mark_movable(const Net *net, Arena *arena) {
    float *movable = ARENA_NEW(arena, float, net->weight_count);
    for (size_t step = 0; movable && step < net->order_count; step++) {
        const Layer *layer = &net->layers[net->order[step]];
        for (size_t unit = 0; unit < layer->size; unit++)
            movable[layer->bias + unit] = !layer->frozen;
    }
    for (size_t index = 0; movable && index < net->connection_count; index++) {
        const Connection *connection = &net->connections[index];
        for (size_t weight = 0; weight < connection_size(net, connection); weight++)
            movable[connection->offset + weight] = !connection->frozen;
    }
    return movable;
}

static void copy_weights(const Trainer *trainer, float *to, const float *from) {
    memcpy(to, from, trainer->weight_count * sizeof *to);
}

bool trainer_start(Trainer *trainer, const float *weights, netling_error *error) {
    Plan *plan = &trainer->plan;
    size_t count = trainer->weight_count = trainer->objective.net->weight_count;
    if (!plan->solver->in_batches || plan->batch > trainer->rows.count)
        plan->batch = trainer->rows.count;
    trainer->started = clock_seconds();
    trainer->effective_weights = NAN;
    trainer->tally = TRAINER_KEEP_DOUBLES(trainer, "tally", Tally);
    trainer->weights = trainer_keep(trainer, "weights", count, false);
    trainer->best = trainer_keep(trainer, "best", count, false);
    trainer->judged =
        plan->averaged ? trainer_keep(trainer, "average", count, false) : trainer->weights;
    if (!plan->solver->in_batches)
        trainer->movable = mark_movable(trainer->objective.net, &trainer->arena);
    if (!objective_make(&trainer->objective, plan->batch, &trainer->arena, error))
        return false;

    copy_weights(trainer, trainer->weights, weights);
    copy_weights(trainer, trainer->judged, weights);
    Rows some =
        rows_within(trainer->rows, (Span){0, size_min(trainer->rows.count, FIRST_LOSS_ROWS)});
    Errors first = objective_errors(&trainer->objective, weights, some);
    trainer->tally->first_loss = fmax(first.loss / first.weight, 1);
    trainer->solver_kept = trainer->kept_count;
    return plan->solver->start(trainer, error);
}

double trainer_time_spent(const Trainer *trainer) {
    double limit = trainer->plan.seconds;
    return limit > 0 ? fmin((clock_seconds() - trainer->started) / limit, 1) : 0;
}

double trainer_fraction(const Trainer *trainer, double of_epoch) {
    return fmax((trainer->tally->epoch + of_epoch) / (double)trainer->plan.epochs,
                trainer_time_spent(trainer));
}

Stop trainer_poll(Trainer *trainer, double of_epoch) {
    Watch *watch = trainer->objective.watch;
    /* A plan with no listener is one of many, whose owner reports for them all. */
    if (!(trainer->plan.after_epoch ? watch_fraction(watch, trainer_fraction(trainer, of_epoch))
                                    : watch_poll(watch)))
        return STOP_INTERRUPTED;
    return trainer_time_spent(trainer) >= 1 ? STOP_TIME : STOP_NOT_YET;
}

static bool has_diverged(const Trainer *trainer) {
    float sum = 0;
    for (size_t index = 0; index < trainer->objective.net->bias_count; index++)
        sum += trainer->weights[index];
    const Errors *errors = &trainer->errors;
    return !isfinite(sum) ||
           !(errors->loss <= RUNAWAY * trainer->tally->first_loss * errors->weight);
}

static bool has_reached_goal(Trainer *trainer) {
    if (!(errors_rmse(trainer, trainer->errors) <= trainer->plan.goal))
        return false;
    /* Errors gathered while the weights moved only hint at those of the last weights. */
    if (trainer->plan.solver->in_batches)
        trainer->errors = objective_errors(&trainer->objective, trainer->judged, trainer->rows);
    return errors_rmse(trainer, trainer->errors) <= trainer->plan.goal;
}

/* Keeps the best weights, and says whether they are too long ago. */
static bool is_overfitting(Trainer *trainer) {
    Tally *tally = trainer->tally;
    trainer->control_errors =
        objective_errors(&trainer->objective, trainer->judged, trainer->control);
    double score = errors_score(trainer, trainer->control_errors);
    if (isfinite(score) && (tally->best_epoch == 0 || score < tally->best_score)) {
        tally->best_epoch = tally->epoch;
        tally->best_score = score;
        tally->checks_since_best = 0;
        copy_weights(trainer, trainer->best, trainer->judged);
        return false;
    }
    return ++tally->checks_since_best >= LEAST_WORSE_CHECKS && trainer->plan.patience &&
           tally->epoch - tally->best_epoch >= (double)trainer->plan.patience;
}

static Stop run_epoch(Trainer *trainer) {
    const Plan *plan = &trainer->plan;
    Stop stop = plan->solver->step(trainer);
    if (!stop)
        stop = trainer_poll(trainer, 1);
    size_t epoch = (size_t)++trainer->tally->epoch;
    if (has_diverged(trainer))
        return STOP_DIVERGED;
    if (has_reached_goal(trainer))
        stop = STOP_GOAL;
    if (!stop && epoch >= plan->epochs)
        stop = STOP_EPOCHS;

    trainer->control_errors = (Errors){0};
    bool due = trainer->control.count && (stop || epoch % plan->validate_every == 0);
    return due && is_overfitting(trainer) && !stop ? STOP_CONTROL : stop;
}

void trainer_advance(Trainer *trainer) {
    if (!trainer->stop)
        trainer->stop = run_epoch(trainer);
}

bool trainer_run(Trainer *trainer, netling_error *error) {
    const Plan *plan = &trainer->plan;
    trainer->stop = trainer->tally->epoch < (double)plan->epochs ? STOP_NOT_YET : STOP_EPOCHS;
    while (!trainer->stop) {
        trainer_advance(trainer);
        if (trainer->stop == STOP_DIVERGED)
            return fail(error, NETLING_DIVERGED, "training diverged in epoch %.0f: %s",
                        trainer->tally->epoch,
                        plan->solver->in_batches ? "give a smaller --rate, or leave it out"
                                                 : "check the table for huge values");
        if (plan->after_epoch && !plan->after_epoch(plan->context, trainer, error))
            return false;
    }
    return true;
}

const float *trainer_result(const Trainer *trainer) {
    bool chosen =
        trainer->plan.patience && trainer->tally->best_epoch > 0 && trainer->stop != STOP_GOAL;
    return chosen ? trainer->best : trainer->judged;
}
