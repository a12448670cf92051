/* The default fit: a few kinds of small network, each trained once for each fold. */
#include "fit/knob.h"
#include "fit/shares.h"
#include "fit/team.h"
#include "fit/whiten.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MOST_JUDGES = 24000, MOST_WHITENED = 256 };

typedef struct {
    Fit *fit;
    Samples plain, whitened;
    Whitening whitening;
    Rows all_judges, *judges;
    Team teams[MOST_KINDS];
    size_t team_count;
    Stack stack;
    double shares[MOST_KINDS];
} Ensemble;

static bool prepare_records(Ensemble *ensemble, netling_error *error) {
    Fit *fit = ensemble->fit;
    const Model *model = fit->model;
    make_samples(model, fit->table->rows, &ensemble->plain, &fit->arena);
    ensemble->judges = ARENA_NEW(&fit->arena, Rows, fit->fold_count);
    Rows *all = &ensemble->all_judges;
    all->items =
        ARENA_NEW(&fit->arena, uint32_t, size_min(fit->rows.count, MOST_JUDGES + fit->fold_count));
    if (!arena_ok(&fit->arena, error) ||
        !encode_samples(fit, model, (Cases){.columns = fit->columns, .count = fit->table->rows},
                        &ensemble->plain, 0, error))
        return false;
    for (size_t fold = 0; fold < fit->fold_count; fold++) {
        Cases sample = fit_held_sample(fit, fold, MOST_JUDGES);
        ensemble->judges[fold] = (Rows){all->items + all->count, sample.count};
        memcpy(all->items + all->count, sample.picks, sample.count * sizeof *all->items);
        all->count += sample.count;
    }
    ensemble->whitening =
        (Whitening){.kernels = model->kernels, .size = model->encoding.dense_count};
    return (ensemble->whitening.size > MOST_WHITENED ||
            whiten_samples(&ensemble->whitening, &ensemble->plain, fit->rows, &ensemble->whitened,
                           fit->pool, &fit->arena, error)) &&
           stack_make(&ensemble->stack, model->kernels, &ensemble->plain, *all,
                      model_output_units(model), MOST_KINDS, &fit->arena, error);
}

static bool add_team(Ensemble *ensemble, Kind kind, netling_error *error) {
    kind.whitened &= ensemble->whitening.matrix != NULL;
    size_t number = ensemble->team_count++;
    ensemble->teams[number].kind = kind;
    return team_start(&ensemble->teams[number], ensemble->fit, number,
                      kind.whitened ? &ensemble->whitened : &ensemble->plain, ensemble->judges,
                      error);
}

static void stack_outputs(void *context, size_t task, size_t worker) {
    (void)worker;
    const Ensemble *ensemble = context;
    const size_t kind = task / ensemble->fit->fold_count;
    const size_t fold = task % ensemble->fit->fold_count;
    const Team *team = &ensemble->teams[kind];
    const Rows judges = ensemble->judges[fold];
    objective_outputs(&team->trainers[fold].objective, team->best[fold], judges,
                      ensemble->stack.outputs[kind] + (judges.items - ensemble->all_judges.items),
                      ensemble->stack.comparison.stride);
}

static bool keep_members(Ensemble *ensemble, netling_error *error) {
    const size_t folds = ensemble->fit->fold_count;
    Model *model = ensemble->fit->model;
    model->members = ARENA_NEW(&model->arena, Member, ensemble->team_count * folds);
    for (size_t index = 0; index < ensemble->team_count * folds; index++) {
        const Team *team = &ensemble->teams[index / folds];
        if (ensemble->shares[index / folds] == 0)
            continue;
        float *weights = arena_copy(&model->arena, team->best[index % folds],
                                    team->net.weight_count, sizeof(float));
        if (!arena_ok(&model->arena, error) ||
            (team->kind.whitened &&
             !unwhiten_weights(&ensemble->whitening, &team->net, weights, error)))
            return false;
        model->members[model->member_count++] =
            (Member){team->net, weights, (float)(ensemble->shares[index / folds] / (double)folds)};
    }
    return true;
}

static bool train(Ensemble *ensemble, netling_error *error) {
    Fit *fit = ensemble->fit;
    double n = fit->rows.count;
    const char *spec = getenv("KINDS")
                           ? getenv("KINDS")
                           : "64,64,0,4,0,0,1,0.12,0.01,1;64,64,0,3,33,12,1,0.12,0.01,1";
    size_t epochs = KNOB("EPOCHS", 15);
    size_t batch = KNOB("BATCH", 1) * (n < 1500 ? 32 : n < 6000 ? 64 : n < 30000 ? 128 : 256);
    for (; spec; spec = strchr(spec, ';') ? strchr(spec, ';') + 1 : NULL) {
        Kind kind = {0};
        int act, white;
        double curve, rate, decay, budget;
        sscanf(spec, "%zu,%zu,%zu,%d,%zu,%lf,%d,%lf,%lf,%lf", kind.hidden, kind.hidden + 1,
               kind.hidden + 2, &act, &kind.knots, &curve, &white, &rate, &decay, &budget);
        kind.activation = act;
        kind.whitened = white;
        size_t b = size_min(batch * (kind.knots ? KNOB("KB", 1) : 1), n / 2);
        kind.plan =
            (Plan){.solver = &SOLVER_ADAM,
                   .decay = decay,
                   .batch = b,
                   .epoch_batches = divide_up(
                       budget * KNOB("BUDGET", 1440) * pow(n, KNOB("POW", 0.55)), b * epochs),
                   .rate = rate,
                   .momentum = 0.9,
                   .curve_rate = curve,
                   .scheduled = true,
                   .averaged = KNOB("AVG", 1),
                   .epochs = epochs,
                   .validate_every = 1,
                   .goal = -1};
        if (rate == 0)
            kind.plan = (Plan){.solver = &SOLVER_LM,
                               .decay = decay,
                               .epochs = budget,
                               .validate_every = 1,
                               .goal = -1};
        if (!add_team(ensemble, kind, error))
            return false;
    }
    for (bool any = true; any;) {
        teams_advance(ensemble->teams, ensemble->team_count, fit);
        any = false;
        for (Team *team = ensemble->teams; team < ensemble->teams + ensemble->team_count; team++) {
            if (team->epoch >= team->best_epoch + KNOB("PAT", 4) &&
                team->score > team->best_score * KNOB("WORSE", 1.02))
                team->stopped = true;
            any |= !team->stopped;
        }
    }
    pool_run(fit->pool, ensemble->team_count * fit->fold_count, stack_outputs, ensemble);
    for (size_t kind = 0; kind < ensemble->team_count; kind++)
        ensemble->shares[kind] = 1;
    double loss = stack_weigh(&ensemble->stack, ensemble->shares, ensemble->team_count);
    if (getenv("SHOW")) {
        for (size_t k = 0; k < ensemble->team_count; k++)
            fprintf(stderr, " %.3f@%zu/%zu:%.2f", sqrt(ensemble->teams[k].best_score / loss),
                    ensemble->teams[k].best_epoch, ensemble->teams[k].epoch, ensemble->shares[k]);
        fprintf(stderr, "\n");
    }
    fit->model->report = json_pack("{ss ss sI ss}", "method", "ensemble", "solver", "adam",
                                   "epochs", (json_int_t)epochs, "stopped", "epochs");
    return keep_members(ensemble, error);
}

bool fit_ensemble(Fit *fit, netling_error *error) {
    Ensemble ensemble = {.fit = fit};
    bool ok =
        split_folds(fit, (size_t)option_number_or(fit->options, OPTION_FOLDS, KNOB("FOLDS", 6)),
                    error) &&
        prepare_records(&ensemble, error) && train(&ensemble, error);
    for (size_t index = 0; index < ensemble.team_count; index++)
        team_free(&ensemble.teams[index], fit);
    return ok;
}
