/* Predicting tiles of rows. A row's result never depends on the rows beside it. */
#pragma once

#include "base/pool.h"
#include "model/model.h"
#include "net/pass.h"

/* One thread's scratch space. */
typedef struct {
    _Alignas(64) const Model *model;
    const float **flipped; /* for each member, if it is worth making them; else NULL */
    /* A tile: the model's outputs, then the features. */
    float *outputs, *features;
    float *scratch;
    struct Inference *inference; /* for a model of rules, which needs none of the other space */
    Pass pass;
    bool bare;
    Oddities oddities;
} Predictor;

/* One for each worker; NULL if memory runs out. */
Predictor *predictors_make(const Model *model, bool bare, size_t workers, Arena *arena);

/* Writes model_width values for each case. */
void predictor_run(Predictor *predictor, Cases cases, double *predictions);
/* The same, on all of a pool's threads, until `watch` is cancelled. */
void predictors_run(Predictor *predictors, Cases cases, double *predictions, Pool *pool,
                    Watch *watch);

/* Its first steps, for one tile: setting `features`, and from them `outputs`. */
void predictor_encode(Predictor *predictor, Cases tile);
void predictor_blend(Predictor *predictor);
/* After those, for numbers: a line for each target, as in Target. */
const float *predictor_spreads(Predictor *predictor);
