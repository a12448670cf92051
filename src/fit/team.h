/* One kind of network, trained once for each fold. Its members go in step, and all keep the epoch
 * at which their held-out error together was least. That is steadier than each choosing its own,
 * and flatters the reported error far less. */
#pragma once

#include "fit/fit.h"

typedef struct {
    size_t hidden[3]; /* 0 past the last */
    Activation activation;
    size_t knots; /* the most in a column's curve; 0 for no curves */
    bool whitened;
    Plan plan;
} Kind;

typedef struct {
    Kind kind;
    Net net;
    Trainer *trainers; /* one for each fold */
    float **best;
    double score, best_score; /* on the held-out rows: lately, and at best */
    Errors errors, control_errors;
    size_t epoch, best_epoch;
    bool stopped;
} Team;

/* `records` is what the kind trains on, and `judges` has each fold's held-out records. */
bool team_start(Team *team, Fit *fit, size_t number, const Samples *records, const Rows *judges,
                netling_error *error);
/* Trains each team that has not stopped for one epoch, on all threads. */
void teams_advance(Team *teams, size_t count, const Fit *fit);
void team_free(Team *team, const Fit *fit);
