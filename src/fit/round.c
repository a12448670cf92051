/* Training several teams at the same time, epoch by epoch, with each member on one thread. */
#include "fit/team.h"

#include <math.h>
#include <string.h>

/* A later epoch is kept unless its score is this much worse than the best. Members that have begun
 * to overfit do so in different ways, which their mean then cancels. */
static const double TOLERANCE = 1.1;
/* A cautious guess at what one thread trains in a second, in rows times net_effort. */
static const double EFFORT_PER_SECOND = 1e10;

typedef struct {
    const Round *round;
    size_t folds;
} Job;

/* The clock alone cannot pace members that wait for a thread, so the plans are cut to size first.
 */
static void fit_into_time(Round *round, const Fit *fit, double seconds) {
    double effort = 0;
    for (size_t index = 0; index < round->count; index++) {
        const Plan *plan = &round->teams[index]->kind.plan;
        effort += (double)(plan->epochs * plan->epoch_batches * plan->batch * fit->fold_count) *
                  (double)net_effort(&round->teams[index]->members->net);
    }
    size_t threads = size_min(pool_size(fit->pool), round->count * fit->fold_count);
    double share = fmin(seconds * EFFORT_PER_SECOND * (double)threads / effort, 1);
    round->hurried |= share < 1;
    for (size_t index = 0; index < round->count; index++) {
        Plan *plan = &round->teams[index]->kind.plan;
        plan->epoch_batches = (size_t)ceil(share * (double)plan->epoch_batches);
        plan->seconds = seconds;
    }
}

static bool start_team(Team *team, const Fit *fit, Arena *arena, netling_error *error) {
    team->stopped = false;
    team->trainers = ARENA_NEW(arena, Trainer, fit->fold_count);
    bool ok = arena_ok(arena, error);
    for (size_t fold = 0; ok && fold < fit->fold_count; fold++) {
        Trainer *trainer = &team->trainers[fold];
        *trainer = (Trainer){.objective = {.kernels = fit->model->kernels,
                                           .net = &team->members[fold].net,
                                           .samples = team->records,
                                           .watch = fit->watch,
                                           .unsharded = true,
                                           .noise = team->noise},
                             .plan = team->kind.plan,
                             .rows = fit->folds[fold].training,
                             .control = team->judges[fold]};
        trainer->plan.seed = random_bits(&team->random);
        ok = trainer_start(trainer, team->members[fold].weights, error);
    }
    return ok;
}

static void advance_member(void *context, size_t index, size_t worker) {
    (void)worker;
    const Job *job = context;
    const Team *team = job->round->teams[index / job->folds];
    if (!team->stopped)
        trainer_advance(&team->trainers[index % job->folds]);
}

static void keep_if_good(Team *team, size_t fold, size_t folds) {
    const Trainer *trainer = &team->trainers[fold];
    Errors others = {0};
    for (size_t other = 0; other < folds; other++) {
        if (other != fold)
            errors_add(&others, team->trainers[other].control_errors);
    }
    const double score = errors_score(trainer, others);
    if (score <= TOLERANCE * team->best_scores[fold])
        memcpy(team->members[fold].weights, trainer->judged, trainer->weight_count * sizeof(float));
    team->best_scores[fold] = fmin(score, team->best_scores[fold]);
}

static void judge_epoch(Team *team, size_t folds) {
    bool diverged = false;
    team->errors = team->control_errors = (Errors){0};
    team->stopped = true;
    for (const Trainer *trainer = team->trainers; trainer < team->trainers + folds; trainer++) {
        errors_add(&team->errors, trainer->errors);
        errors_add(&team->control_errors, trainer->control_errors);
        team->stopped &= trainer->stop != STOP_NOT_YET;
        diverged |= trainer->stop == STOP_DIVERGED;
    }
    team->stopped |= diverged;
    team->score = diverged ? INFINITY : errors_score(team->trainers, team->control_errors);
    team->best_score = fmin(team->score, team->best_score);
    for (size_t fold = 0; isfinite(team->score) && fold < folds; fold++)
        keep_if_good(team, fold, folds);
}

/* Returns false once every team has stopped. */
static bool run_epoch(Round *round, const Fit *fit) {
    pool_run(fit->pool, round->count * fit->fold_count, advance_member,
             &(Job){round, fit->fold_count});
    const Team *leader = round->teams[0];
    double done = 1;
    for (size_t index = 0; index < round->count; index++) {
        Team *team = round->teams[index];
        if (!team->stopped)
            judge_epoch(team, fit->fold_count);
        if (!team->stopped)
            done = fmin(done, trainer_fraction(team->trainers, 0));
        leader = team->score < leader->score ? team : leader;
        round->hurried |= team->trainers->stop == STOP_TIME;
    }
    watch_update(fit->watch,
                 (netling_progress){.fraction = round->done_before +
                                                done * (round->done_after - round->done_before),
                                    .epoch = ++round->epoch,
                                    .train_error = errors_shown(leader->trainers, leader->errors),
                                    .control_error =
                                        errors_shown(leader->trainers, leader->control_errors)});
    bool running = false;
    for (size_t index = 0; index < round->count; index++)
        running |= !round->teams[index]->stopped;
    return running;
}

static void write_outputs(void *context, size_t index, size_t worker) {
    (void)worker;
    const Job *job = context;
    const Team *team = job->round->teams[index / job->folds];
    const size_t fold = index % job->folds;
    objective_outputs(
        &team->trainers[fold].objective, team->members[fold].weights, team->judges[fold],
        team->outputs + (team->judges[fold].items - team->judges->items), team->output_stride);
}

bool teams_train(Round *round, const Fit *fit, netling_error *error) {
    const double seconds = fit_seconds_left(fit);
    if (seconds > 0)
        fit_into_time(round, fit,
                      seconds * (round->done_after - round->done_before) /
                          (1 - round->done_before));
    Arena arena = {0};
    bool ok = true;
    for (size_t index = 0; ok && index < round->count; index++)
        ok = start_team(round->teams[index], fit, &arena, error);
    while (ok && round->count && run_epoch(round, fit))
        continue;
    if (ok)
        pool_run(fit->pool, round->count * fit->fold_count, write_outputs,
                 &(Job){round, fit->fold_count});
    for (size_t index = 0; index < round->count; index++) {
        Team *team = round->teams[index];
        for (size_t fold = 0; team->trainers && fold < fit->fold_count; fold++)
            arena_free(&team->trainers[fold].arena);
        team->trainers = NULL;
    }
    arena_free(&arena);
    return ok;
}
