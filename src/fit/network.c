/* Fitting one plain network, from one random start or the best of several. */
#include "fit/network.h"

#include <math.h>
#include <string.h>

typedef struct {
    const Fit *fit;
    Plan plan;
    Samples samples;
    Rows control;
    Run *runs;
    size_t run_count;
    bool side_by_side; /* each run has a thread, rather than all threads in turn */
} Training;

static void finish_run(Run *run, const Trainer *trainer, bool compared) {
    memcpy(run->weights, trainer_result(trainer), trainer->weight_count * sizeof(float));
    run->epochs = (size_t)trainer->tally->epoch;
    run->stop = trainer->stop;
    run->effective_weights = trainer->effective_weights;
    if (compared) {
        Errors errors = objective_errors(&trainer->objective, run->weights,
                                         trainer->control.count ? trainer->control : trainer->rows);
        run->score = errors_score(trainer, errors);
        run->shown = errors_shown(trainer, errors);
    }
}

static void train_run(void *context, size_t index, size_t worker) {
    (void)worker;
    const Training *training = context;
    const Fit *fit = training->fit;
    Run *run = &training->runs[index];
    if (index > 0 && fit->watch->cancelled)
        return;
    if (training->run_count > 1 && !training->side_by_side)
        watch_note(fit->watch, "Start %zu of %zu.", index + 1, training->run_count);
    Trainer trainer = {.objective = {.kernels = fit->model->kernels,
                                     .net = run->net,
                                     .samples = &training->samples,
                                     .pool = training->side_by_side ? NULL : fit->pool,
                                     .watch = fit->watch},
                       .plan = training->plan,
                       .rows = fit->folds[0].training,
                       .control = training->control};
    Random random = random_stream(fit->seed, STREAM_MEMBERS + index);
    trainer.plan.seed = random_bits(&random);
    trainer.plan.context = run;
    run->weights = ARENA_NEW(&run->arena, float, run->net->weight_count);
    if (!arena_ok(&run->arena, &run->error))
        return;
    net_randomize(run->net, run->weights, &random);
    run->ok = trainer_start(&trainer, run->weights, &run->error) &&
              (!fit->resumed || journal_resume(run, &trainer, &run->error)) &&
              trainer_run(&trainer, &run->error);
    if (run->ok)
        finish_run(run, &trainer, training->run_count > 1);
    arena_free(&trainer.arena);
}

/* One run that diverges does not spoil the others, but any other failure ends the fit. */
static const Run *best_run(const Training *training, netling_error *error) {
    const Run *best = NULL;
    const Run *failed = NULL;
    for (const Run *run = training->runs; run < training->runs + training->run_count; run++) {
        if (run->ok && (!best || run->score < best->score))
            best = run;
        if (run->error.status && (!failed || failed->error.status == NETLING_DIVERGED))
            failed = run;
    }
    if (!failed || (best && failed->error.status == NETLING_DIVERGED))
        return best;
    if (error)
        *error = failed->error;
    return NULL;
}

void adopt_run(Model *model, Member *member, const Run *run, const Solver *solver) {
    *member = (Member){.net = *run->net, .weights = run->weights, .share = 1};
    model->members = member;
    model->member_count = 1;
    model->report = json_pack("{ss ss sI ss}", "method", "network", "solver", solver->name,
                              "epochs", (json_int_t)run->epochs, "stopped", STOP_NAMES[run->stop]);
    if (isfinite(run->effective_weights))
        json_merge(&model->report, json_pack("{sf}", "effective_weights", run->effective_weights));
}

static bool keep_best(const Training *training, netling_error *error) {
    const Fit *fit = training->fit;
    Model *model = fit->model;
    const Run *best = best_run(training, error);
    if (!best)
        return false;
    Run kept = *best;
    kept.stop = fit->watch->cancelled ? STOP_INTERRUPTED : best->stop;
    kept.weights = arena_copy(&model->arena, best->weights, best->net->weight_count, sizeof(float));
    Member *member = ARENA_NEW(&model->arena, Member, 1);
    if (!arena_ok(&model->arena, error))
        return false;
    adopt_run(model, member, &kept, training->plan.solver);
    buffer_add(&model->history, best->history,
               size_min(best->epochs, MOST_RECALLED_EPOCHS) * 2 * sizeof(double));
    if (training->run_count > 1) {
        json_t *errors = json_array();
        for (const Run *run = training->runs; run < training->runs + training->run_count; run++)
            json_push(&errors, json_measure(run->ok ? run->shown : NAN));
        json_merge(&model->report, json_pack("{so}", "restarts", errors));
    }
    const char *history = option_text(fit->options, OPTION_HISTORY);
    return !history || journal_write_history(best, history, error);
}

bool fit_network(Fit *fit, netling_error *error) {
    Net net;
    Training training = {.fit = fit, .run_count = option_size(fit->options, OPTION_RESTARTS)};
    training.runs = ARENA_NEW(&fit->arena, Run, training.run_count);
    if (!split_control(fit, error) || !design_network(fit, &net, &training.plan, error) ||
        !network_samples(fit, training.plan.solver, &training.samples, &training.control, error))
        return false;
    training.plan.after_epoch = journal_epoch;
    /* Only the caller's thread can report, and a report that was asked for must cover each run. */
    training.side_by_side =
        training.run_count > 1 && !option_given(fit->options, OPTION_REPORT_EVERY);
    Pool *pool = training.side_by_side ? fit->pool : NULL;
    training.plan.seconds =
        fit_seconds_left(fit) / (double)divide_up(training.run_count, pool_size(pool));
    for (size_t index = 0; index < training.run_count; index++)
        training.runs[index] = (Run){.fit = fit, .net = &net};
    pool_run(pool, training.run_count, train_run, &training);
    bool ok = keep_best(&training, error);
    for (size_t index = 0; index < training.run_count; index++)
        arena_free(&training.runs[index].arena);
    return ok;
}
