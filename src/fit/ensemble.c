/* The default fit. A short survey trains a few kinds of small network, once for each fold. Their
 * held-out outputs give each kind its share, and those that lead train on. */
#include "fit/shares.h"
#include "fit/team.h"
#include "fit/whiten.h"

#include <math.h>
#include <string.h>

enum { MOST_JUDGES = 24000, MOST_WHITENED = 256 };
/* A kind trains on if it has this much of all the shares, and its last score is this near its best.
 */
static const double LEADING_SHARE = 0.25, STILL_LEARNING = 1.02;
/* Signs of an exact function: a loss that leaves 0.04% of the variance, or one that leaves 3% and
 * that curves hardly lower. */
static const double NEARLY_EXACT = 2e-4, FAIRLY_EXACT = 0.015, SMOOTH_LAG = 1.1;
/* With more rows than this, shares cannot fit enough noise to flatter the held-out error. */
enum { MOST_ROWS_TO_REWEIGH = 2000 };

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
        ARENA_NEW(&fit->arena, uint32_t, size_min(fit->rows.count, MOST_JUDGES + fit->fold_count)),
        0};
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
    return team_make(team, ensemble->fit, id, id > KIND_SCOUT && scout->members ? scout : NULL,
                     error);
}

static bool play_round(Ensemble *ensemble, double done_after, netling_error *error) {
    Round *round = &ensemble->round;
    round->done_before = round->done_after;
    round->done_after = done_after;
    bool ok = teams_train(round, ensemble->fit, error);
    round->count = 0;
    return ok;
}

static bool survey(Ensemble *ensemble, netling_error *error) {
    const double done = ensemble->recipe.deepening > 0 ? 0.5 : 0.9;
    bool ok = true;
    for (KindId id = 0; ok && id < KIND_EXACT; id++) {
        if (id == KIND_CURVED && ensemble->recipe.kinds[KIND_SCOUT].plan.solver)
            ok = play_round(ensemble, done / 3, error);
        if (ok && (id <= KIND_SMOOTH || !ensemble->fit->watch->cancelled))
            ok = enter(ensemble, id, error);
    }
    if (!ok || !play_round(ensemble, done, error))
        return false;
    stack_weigh(&ensemble->stack, ensemble->shares);
    return true;
}

/* The kinds that lead, and have not begun to overfit, divide the remaining work by their shares. */
static void enter_leaders(Ensemble *ensemble, double work) {
    Round *round = &ensemble->round;
    double total = 0;
    double leading = 0;
    for (KindId id = 0; id < KIND_COUNT; id++)
        total += ensemble->shares[id];
    for (KindId id = 0; id < KIND_COUNT; id++) {
        Team *team = &ensemble->teams[id];
        if (ensemble->shares[id] > LEADING_SHARE * total && team->kind.plan.solver->in_batches &&
            team->score <= STILL_LEARNING * team->best_score) {
            round->teams[round->count++] = team;
            leading += ensemble->shares[id];
        }
    }
    for (size_t index = 0; index < round->count; index++) {
        const size_t id = (size_t)(round->teams[index] - ensemble->teams);
        Plan *plan = &round->teams[index]->kind.plan;
        plan->epoch_batches =
            (size_t)ceil(work * ensemble->shares[id] / leading * (double)plan->epoch_batches);
    }
}

static bool looks_exact(const Ensemble *ensemble) {
    const double smooth = ensemble->teams[KIND_SMOOTH].best_score;
    const double curved = ensemble->teams[KIND_CURVED].best_score;
    const double targets = (double)ensemble->fit->model->target_count;
    return curved < NEARLY_EXACT * targets ||
           smooth < fmin(SMOOTH_LAG * curved, FAIRLY_EXACT * targets);
}

static bool deepen(Ensemble *ensemble, netling_error *error) {
    if (ensemble->fit->watch->cancelled)
        return true;
    const bool exact = ensemble->recipe.kinds[KIND_EXACT].plan.solver && looks_exact(ensemble);
    if (ensemble->recipe.deepening > 0)
        enter_leaders(ensemble, ensemble->recipe.deepening / (exact ? 2 : 1));
    if (exact && !enter(ensemble, KIND_EXACT, error))
        return false;
    if (!ensemble->round.count)
        return true;
    if (!play_round(ensemble, 1, error))
        return false;
    stack_weigh(&ensemble->stack, ensemble->shares);
    return true;
}

/* Each fold gets its member of each kind, ready for plain features. */
static bool hand_to_fold(Ensemble *ensemble, size_t index, netling_error *error) {
    Fit *fit = ensemble->fit;
    Fold *fold = &fit->folds[index];
    const Rows judges = ensemble->judges[index];
    double shares[KIND_COUNT];
    memcpy(shares, ensemble->shares, sizeof shares);
    if (fit->rows.count <= MOST_ROWS_TO_REWEIGH)
        stack_weigh_without(&ensemble->stack,
                            (Span){(size_t)(judges.items - ensemble->judges->items), judges.count},
                            shares);
    fold->members = ARENA_NEW(&fit->arena, Member, KIND_COUNT);
    bool ok = arena_ok(&fit->arena, error);
    for (KindId id = 0; ok && id < KIND_COUNT; id++) {
        const Team *team = &ensemble->teams[id];
        if (!team->members)
            continue;
        Member *member = &team->members[index];
        ok = !team->kind.whitened ||
             unwhiten_weights(&ensemble->whitening, &member->net, member->weights, error);
        member->share = (float)shares[id];
        fold->members[fold->member_count++] = *member;
    }
    return ok;
}

bool fit_ensemble(Fit *fit, netling_error *error) {
    Ensemble ensemble = {.fit = fit, .recipe = choose_recipe(fit)};
    if (!split_folds(fit, ensemble.recipe.folds, error) || !prepare_records(&ensemble, error) ||
        !survey(&ensemble, error) || !deepen(&ensemble, error))
        return false;
    for (size_t fold = 0; fold < fit->fold_count; fold++) {
        if (!hand_to_fold(&ensemble, fold, error))
            return false;
    }
    const Stop stop = fit->watch->cancelled    ? STOP_INTERRUPTED
                      : ensemble.round.hurried ? STOP_TIME
                                               : STOP_EPOCHS;
    const bool exact = ensemble.shares[KIND_EXACT] > 0.5;
    fit->model->report =
        json_pack("{ss ss sI ss}", "method", "ensemble", "solver", exact ? "lm" : "adam", "epochs",
                  (json_int_t)ensemble.round.epoch, "stopped", STOP_NAMES[stop]);
    return seat_members(fit, ensemble.teams, ensemble.shares, ensemble.recipe.most_effort, error);
}
