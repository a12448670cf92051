/* The kinds of network in the default fit, and how much work each gets. docs/method.md says why. */
#pragma once

#include "fit/fit.h"

typedef enum {
    KIND_LINEAR,
    KIND_SMOOTH,
    KIND_BLURRED,
    KIND_SCOUT, /* finds the columns that deserve curves, where there are too many for all */
    KIND_CURVED,
    KIND_SPARSE,
    KIND_ROUGH,
    KIND_EXACT,
    KIND_COUNT
} KindId;

enum { MOST_CURVES = 16 };

typedef struct {
    size_t hidden[2]; /* 0 past the last */
    Activation activation;
    size_t knots; /* the most in a column's curve; 0 for no curves */
    bool whitened;
    float blur; /* the size of the noise that is added to its inputs */
    Plan plan;  /* for the survey */
} Kind;

typedef struct {
    size_t folds;
    double deepening;       /* the work that the leading kinds share, in surveys of one kind */
    size_t most_effort;     /* of one prediction, as net_effort counts it */
    Kind kinds[KIND_COUNT]; /* one with no solver is left out */
} Recipe;

Recipe choose_recipe(const Fit *fit);
