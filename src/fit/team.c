/* One kind of network, trained once for each fold. */
#include "fit/team.h"
#include "fit/knob.h"
#include "fit/shares.h"

#include <math.h>
#include <string.h>

static void add_lookups(Net *net, const Encoding *encoding, size_t most_knots) {
    net->lookup_layer = 1;
    for (const Feature *feature = encoding->features;
         feature < encoding->features + encoding->feature_count; feature++) {
        Lookup lookup = {.input = feature->line, .scale = 1};
        if (feature->kind == FEATURE_RANK && most_knots) {
            lookup.entries = size_min(feature->table_size, most_knots);
            lookup.scale = (float)(lookup.entries - 1) / (float)(feature->table_size - 1);
            lookup.ordered = true;
        }
        for (size_t level = 0; feature->kind == FEATURE_ENTRY && level < feature->table_size;
             level++)
            lookup.entries = size_max(lookup.entries, (size_t)feature->table[level] + 1);
        if (lookup.entries >= 2)
            net->lookups[net->lookup_count++] = lookup;
    }
}

static bool shape_net(Team *team, Model *model, netling_error *error) {
    const Kind *kind = &team->kind;
    const Encoding *encoding = &model->encoding;
    size_t sizes[COUNT_OF(kind->hidden) + 2] = {encoding->dense_count};
    size_t count = 1;
    for (; count <= COUNT_OF(kind->hidden) && kind->hidden[count - 1]; count++)
        sizes[count] = kind->hidden[count - 1];
    sizes[count++] = model_output_units(model);
    if (!net_chain(&team->net, sizes, count, kind->activation, ACTIVATION_LINEAR, &model->arena,
                   error))
        return false;
    team->net.lookups =
        ARENA_NEW(&model->arena, Lookup, encoding->feature_count - encoding->dense_count);
    if (team->net.lookups && kind->plan.solver->in_batches)
        add_lookups(&team->net, encoding, kind->knots);
    return arena_ok(&model->arena, error) && net_finish(&team->net, &model->arena, error);
}

bool team_start(Team *team, Fit *fit, size_t number, const Samples *records, const Rows *judges,
                netling_error *error) {
    team->trainers = ARENA_NEW(&fit->arena, Trainer, fit->fold_count);
    team->best = ARENA_NEW(&fit->arena, float *, fit->fold_count);
    team->best_score = INFINITY;
    bool ok = arena_ok(&fit->arena, error) && shape_net(team, fit->model, error);
    for (size_t fold = 0; ok && fold < fit->fold_count; fold++) {
        Trainer *trainer = &team->trainers[fold];
        Random random = random_stream(fit->seed, STREAM_MEMBERS + number * fit->fold_count + fold);
        *trainer = (Trainer){.objective = {.kernels = fit->model->kernels,
                                           .net = &team->net,
                                           .samples = records,
                                           .watch = fit->watch,
                                           .unsharded = true},
                             .plan = team->kind.plan,
                             .rows = fit->folds[fold].training,
                             .control = judges[fold]};
        trainer->plan.seed = random_bits(&random);
        float *weights = team->best[fold] = ARENA_NEW(&fit->arena, float, team->net.weight_count);
        if (!arena_ok(&fit->arena, error))
            return false;
        net_randomize(&team->net, weights, &random);
        if (trainer->plan.solver->in_batches) {
            net_silence(&team->net, weights);
            for (size_t i = 0; i < team->net.connections[1].offset; i++)
                weights[i] *= KNOB("INIT", 1);
        }
        ok = trainer_start(trainer, weights, error);
    }
    return ok;
}

typedef struct {
    Team *teams[MOST_KINDS];
    size_t folds;
} Round;

static void advance_member(void *context, size_t index, size_t worker) {
    (void)worker;
    const Round *round = context;
    trainer_advance(&round->teams[index / round->folds]->trainers[index % round->folds]);
}

static void judge_epoch(Team *team, size_t folds) {
    bool diverged = false;
    team->epoch++;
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
    if (!(team->score < team->best_score))
        return;
    team->best_score = team->score;
    team->best_epoch = team->epoch;
    for (size_t fold = 0; fold < folds; fold++)
        memcpy(team->best[fold], team->trainers[fold].judged,
               team->net.weight_count * sizeof(float));
}

void teams_advance(Team *teams, size_t count, const Fit *fit) {
    Round round = {.folds = fit->fold_count};
    size_t running = 0;
    for (Team *team = teams; team < teams + count; team++) {
        if (!team->stopped)
            round.teams[running++] = team;
    }
    pool_run(fit->pool, running * fit->fold_count, advance_member, &round);
    for (size_t index = 0; index < running; index++)
        judge_epoch(round.teams[index], fit->fold_count);
}

void team_free(Team *team, const Fit *fit) {
    for (size_t fold = 0; team->trainers && fold < fit->fold_count; fold++)
        arena_free(&team->trainers[fold].arena);
}
