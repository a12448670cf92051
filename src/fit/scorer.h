/* Error measures, gathered row by row. */
#pragma once

#include "fit/fit.h"

/* Weighted sums. Values are over `unit`, so that their squares stay in range. */
typedef struct {
    double unit, origin; /* the origin is the first target seen */
    double squares, distances, covered;
    double targets, target_squares;
} TargetSums;

typedef struct {
    const Model *model;
    bool bare; /* the predictions have no intervals */
    size_t rows, skipped;
    double weight;
    TargetSums *sums;
    double right, log_loss, brier;
    size_t *confusion;  /* true class by row */
    size_t unknown;     /* rows of a class that the model lacks, which count as wrong */
    size_t (*ranks)[2]; /* for presences: the rows of each class in each step of suitability */
} Scorer;

bool scorer_start(Scorer *scorer, const Model *model, bool bare, Arena *arena,
                  netling_error *error);
/* `predictions` is as from predictor_run. With a fit, rows count by their weights. */
void scorer_add(Scorer *scorer, const Fit *fit, Cases cases, const double *predictions);
json_t *scorer_json(const Scorer *scorer);

/* Predicts the cases on all threads, a part at a time, and hands each part to `collect`. */
typedef void Collect(void *context, Cases cases, const double *predictions);
bool predict_in_parts(const Model *model, bool bare, Cases cases, Pool *pool, Collect *collect,
                      void *context, netling_error *error);
/* Scores what `model` predicts for some of a fit's cases. */
bool scorer_judge(Scorer *scorer, const Fit *fit, const Model *model, Cases cases,
                  netling_error *error);
