/* One kind of network, trained once for each fold. Its members go in step, and each keeps the epoch
 * at which the others did best on their held-out rows. That is steadier than choosing by its own,
 * and does not flatter the reported error. */
#pragma once

#include "fit/recipe.h"

typedef struct {
    /* The caller sets these. */
    Kind kind;
    const Samples *records;
    const Rows *judges; /* each fold's held-out records, which follow one another in memory */
    float *outputs;     /* gets a line of the judges' outputs for each output unit */
    size_t output_stride;

    Member *members; /* one for each fold, with the weights to keep */
    const float *noise;
    Random random;
    double *best_scores;      /* for each member, on the judges of the other folds */
    double score, best_score; /* on the judges: lately, and at best */
    Errors errors, control_errors;
    Trainer *trainers; /* only within teams_train */
    bool stopped;
} Team;

/* Gives the members their shapes and starting weights. With a scout, each has curves only for the
 * columns that the scout's member for the same fold made most use of. */
bool team_make(Team *team, Fit *fit, KindId id, const Team *scout, netling_error *error);

/* Teams that train at the same time, and their place in the whole fit. */
typedef struct {
    Team *teams[KIND_COUNT];
    size_t count;
    double done_before, done_after; /* shares of the fit's work */
    size_t epoch;                   /* counts on from round to round */
    bool hurried;                   /* set if --time cut the work short */
} Round;

/* round.c: follows each team's plan, starting from its members' weights. */
bool teams_train(Round *round, const Fit *fit, netling_error *error);

/* roster.c: gives the model as many of the teams' members as one prediction can afford. */
bool seat_members(const Fit *fit, const Team teams[KIND_COUNT], const double shares[KIND_COUNT],
                  size_t most_effort, netling_error *error);
