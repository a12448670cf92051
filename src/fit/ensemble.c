/* The default fit. A short survey trains a few kinds of small network, once for each fold. Their
 * held-out outputs give each kind its share, and those that lead train on. */
#include "fit/shares.h"
#include "fit/team.h"
#include "fit/whiten.h"
#include "fit/knob.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MOST_JUDGES = 24000, MOST_WHITENED = 256 };
#define LEADING_SHARE KNOB("LEAD", 0.25) /* of all the shares */
#define STILL_LEARNING KNOB("STILL", 1.005) /* the last score, over the best */
/* Below this loss, with 99% of the variance explained, a smooth function may be exact. */
static const double NEARLY_EXACT = 0.005;

typedef struct {
    Fit *fit;
    Recipe recipe;
    Samples plain, whitened;
    Whitening whitening;
    Rows *judges;
    Team teams[KIND_COUNT]; /* those with members have trained */
    Round round;
    Stack stack;
    double shares[KIND_COUNT];
} Ensemble;

/* A sample of each fold's held rows, all in one array. */
static Rows choose_judges(Ensemble *ensemble) {
    Fit *fit = ensemble->fit;
    ensemble->judges = ARENA_NEW(&fit->arena, Rows, fit->fold_count);
    Rows all = {
        ARENA_NEW(&fit->arena, uint32_t, size_min(fit->rows.count, MOST_JUDGES + fit->fold_count)), 0};
    for (size_t fold = 0; !fit->arena.failed && fold < fit->fold_count; fold++) {
        Cases sample = fit_held_sample(fit, fold, MOST_JUDGES);
        ensemble->judges[fold] = (Rows){all.items + all.count, sample.count};
        memcpy(all.items + all.count, sample.picks, sample.count * sizeof *all.items);
        all.count += sample.count;
    }
    return all;
}

static bool prepare_records(Ensemble *ensemble, netling_error *error) {
    Fit *fit = ensemble->fit;
    const Model *model = fit->model;
    make_samples(model, fit->table->rows, &ensemble->plain, &fit->arena);
    const Rows judges = choose_judges(ensemble);
    ensemble->whitening =
        (Whitening){.kernels = model->kernels, .size = model->encoding.dense_count};
    return arena_ok(&fit->arena, error) &&
           encode_samples(fit, model, (Cases){.columns = fit->columns, .count = fit->table->rows},
                          &ensemble->plain, 0, error) &&
           (ensemble->whitening.size > MOST_WHITENED ||
            whiten_samples(&ensemble->whitening, &ensemble->plain, fit->rows, &ensemble->whitened,
                           fit->pool, &fit->arena, error)) &&
           stack_make(&ensemble->stack, model->kernels, &ensemble->plain, judges,
                      model_output_units(model), &fit->arena, error);
}

/* Adds a new team to the next round, unless the recipe leaves its kind out. */
static bool enter(Ensemble *ensemble, KindId id, netling_error *error) {
    Kind kind = ensemble->recipe.kinds[id];
    if (!kind.plan.solver)
        return true;
    kind.whitened &= ensemble->whitening.matrix != NULL;
    Team *team = ensemble->round.teams[ensemble->round.count++] = &ensemble->teams[id];
    const Team *scout = &ensemble->teams[KIND_SCOUT];
    *team = (Team){.kind = kind,
                   .records = kind.whitened ? &ensemble->whitened : &ensemble->plain,
                   .judges = ensemble->judges,
                   .outputs = stack_open(&ensemble->stack, id, &ensemble->fit->arena),
                   .output_stride = ensemble->stack.comparison.stride};
    return team_make(team, ensemble->fit, id, kind.knots && scout->members ? scout : NULL, error);
}

static bool play_round(Ensemble *ensemble, double done_after, netling_error *error) {
    Round *round = &ensemble->round;
    round->done_before = round->done_after;
    round->done_after = done_after;
    bool ok = teams_train(round, ensemble->fit, error);
    round->count = 0;
    return ok;
}

static void weigh(Ensemble *ensemble) {
    double loss = stack_weigh(&ensemble->stack, ensemble->shares);
    if (getenv("SHOW")) {
        for (size_t k = 0; k < KIND_COUNT; k++)
            if (ensemble->teams[k].members) fprintf(stderr, " %c %.3f/%.3f:%.2f", "sbocprx"[k], sqrt(ensemble->teams[k].best_score / loss), sqrt(ensemble->teams[k].score / loss), ensemble->shares[k]);
        fprintf(stderr, " | %.4f\n", sqrt(loss));
    }
}

static bool survey(Ensemble *ensemble, netling_error *error) {
    const double done = ensemble->recipe.deepening > 0 ? 0.5 : 0.9;
    bool ok = true;
    for (KindId id = KIND_SMOOTH; ok && id < KIND_EXACT; id++) {
        if (id == KIND_CURVED && ensemble->recipe.kinds[KIND_SCOUT].plan.solver)
            ok = play_round(ensemble, done / 3, error);
        if (ok && (id == KIND_SMOOTH || !ensemble->fit->watch->cancelled))
            ok = enter(ensemble, id, error);
    }
    if (!ok || !play_round(ensemble, done, error))
        return false;
    weigh(ensemble);
    return true;
}

/* The kinds that lead, and have not begun to overfit, divide the remaining work by their shares. */
static void enter_leaders(Ensemble *ensemble) {
    Round *round = &ensemble->round;
    double total = 0;
    double leading = 0;
    for (KindId id = 0; id < KIND_COUNT; id++)
        total += ensemble->shares[id];
    for (KindId id = 0; id < KIND_COUNT; id++) {
        Team *team = &ensemble->teams[id];
        if (ensemble->shares[id] > LEADING_SHARE * total &&
            team->score <= STILL_LEARNING * team->best_score) {
            round->teams[round->count++] = team;
            leading += ensemble->shares[id];
        }
    }
    for (size_t index = 0; index < round->count; index++) {
        const size_t id = (size_t)(round->teams[index] - ensemble->teams);
        double work = ensemble->recipe.deepening * ensemble->shares[id] / leading;
        round->teams[index]->kind.plan.epoch_batches =
            (size_t)ceil(work * (double)ensemble->recipe.kinds[id].plan.epoch_batches);
    }
}

static bool looks_exact(const Ensemble *ensemble) {
    const double smooth = ensemble->teams[KIND_SMOOTH].best_score;
    return smooth < NEARLY_EXACT * (double)ensemble->fit->model->target_count * KNOB("NE", 3) &&
           smooth < KNOB("NX", 1.5) * ensemble->teams[KIND_CURVED].best_score;
}

static bool deepen(Ensemble *ensemble, netling_error *error) {
    if (ensemble->fit->watch->cancelled)
        return true;
    if (looks_exact(ensemble) && !enter(ensemble, KIND_EXACT, error))
        return false;
    if (ensemble->recipe.deepening > 0)
        enter_leaders(ensemble);
    if (!ensemble->round.count)
        return true;
    if (!play_round(ensemble, 1, error))
        return false;
    weigh(ensemble);
    return true;
}

/* Each fold gets its member of each kind that has a share, ready for plain features. */
static bool hand_to_folds(Ensemble *ensemble, netling_error *error) {
    Fit *fit = ensemble->fit;
    for (size_t index = 0; index < fit->fold_count; index++) {
        Fold *fold = &fit->folds[index];
        fold->members = ARENA_NEW(&fit->arena, Member, KIND_COUNT);
        if (!arena_ok(&fit->arena, error))
            return false;
        for (KindId id = 0; id < KIND_COUNT; id++) {
            if (ensemble->shares[id] == 0)
                continue;
            Member *member = &fold->members[fold->member_count++];
            *member = ensemble->teams[id].members[index];
            member->share = (float)ensemble->shares[id];
            if (ensemble->teams[id].kind.whitened &&
                !unwhiten_weights(&ensemble->whitening, &member->net, member->weights, error))
                return false;
        }
    }
    return true;
}

bool fit_ensemble(Fit *fit, netling_error *error) {
    Ensemble ensemble = {.fit = fit, .recipe = choose_recipe(fit)};
    if (!split_folds(fit, ensemble.recipe.folds, error) || !prepare_records(&ensemble, error) ||
        !survey(&ensemble, error) || !deepen(&ensemble, error) || !hand_to_folds(&ensemble, error))
        return false;
    const Stop stop = fit->watch->cancelled    ? STOP_INTERRUPTED
                      : ensemble.round.hurried ? STOP_TIME
                                               : STOP_EPOCHS;
    const bool exact = ensemble.shares[KIND_EXACT] > 0.5;
    fit->model->report =
        json_pack("{ss ss sI ss}", "method", "ensemble", "solver", exact ? "lm" : "adam", "epochs",
                  (json_int_t)ensemble.round.epoch, "stopped", STOP_NAMES[stop]);
    return seat_members(fit, ensemble.recipe.most_effort, error);
}
