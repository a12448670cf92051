/* The one training loop. A solver takes one epoch's step; the loop decides when to stop. */
#pragma once

#include "solve/objective.h"

typedef struct Trainer Trainer;

typedef enum {
    STOP_NOT_YET,
    STOP_EPOCHS,
    STOP_CONTROL, /* the control error stopped falling */
    STOP_GOAL,
    STOP_CONVERGED, /* the solver can do no better */
    STOP_TIME,
    STOP_INTERRUPTED,
    STOP_DIVERGED,
    STOP_COUNT
} Stop;

extern const char *const STOP_NAMES[STOP_COUNT];

typedef struct {
    const char *name;
    bool in_batches; /* else each step looks at all rows */
    size_t epochs;   /* when the caller names no number */
    size_t patience; /* likewise; 0 if it needs no control rows to keep from overfitting */
    /* Sets trainer->state, with whatever a snapshot must hold from trainer_keep. */
    bool (*start)(Trainer *trainer, netling_error *error);
    /* Moves the weights and sets trainer->errors. */
    Stop (*step)(Trainer *trainer);
} Solver;

extern const Solver SOLVER_ADAM, SOLVER_SGD, SOLVER_RPROP, SOLVER_LBFGS, SOLVER_LM, SOLVER_BAYES;
const Solver *solver_named(const char *name);

typedef struct {
    const Solver *solver;
    uint64_t seed;
    double decay;

    /* For solvers that work in batches. */
    size_t batch;
    size_t epoch_batches; /* 0: an epoch is one pass over the rows */
    double rate, momentum;
    double curve_rate; /* for ordered lookups, over `rate` */
    double thinning;   /* about 1 to drop the inputs that fit no more than chance would */
    bool scheduled;    /* Adam's rate warms up, falls to zero, and is divided by root fan-in */
    bool in_order;
    bool averaged; /* judge and keep a moving average of the weights */

    /* When to stop. */
    size_t epochs;
    size_t validate_every;
    size_t patience; /* epochs without a better control error; 0 to keep the last weights */
    double goal;     /* a training RMSE; negative for none */
    double seconds;  /* 0 for no limit */

    /* Called after each epoch; false, with an error, ends training. */
    bool (*after_epoch)(void *context, const Trainer *trainer, netling_error *error);
    void *context;
} Plan;

/* An array that a snapshot holds, so that training can carry on exactly. */
typedef struct {
    const char *name;
    void *values;
    size_t count;
    bool doubles; /* else floats */
} Kept;

enum { MOST_KEPT = 12 };

/* All doubles, so that it can be kept as an array. */
typedef struct {
    double epoch;
    double first_loss;
    double best_epoch, best_score;
    double checks_since_best;
} Tally;

struct Trainer {
    Objective objective;
    Plan plan;
    Rows rows, control;
    Arena arena;

    size_t weight_count;
    float *weights;
    float *judged; /* the weights, or their moving average */
    float *best;
    float *movable; /* 1 for each weight, 0 for a frozen one; only for whole-table solvers */
    void *state;    /* the solver's */
    Kept kept[MOST_KEPT];
    size_t kept_count;
    size_t solver_kept; /* the first of those that the solver asked for */

    Tally *tally;
    Errors errors;            /* on the training rows; for batches, as the epoch went */
    Errors control_errors;    /* of weight 0 if they were not measured this epoch */
    double effective_weights; /* set by the Bayesian solver */
    double started;
    Stop stop;
};

/* The caller sets the first fields of the objective, the plan, the rows and the control rows,
 * and frees trainer->arena in the end. `weights` is copied. */
bool trainer_start(Trainer *trainer, const float *weights, netling_error *error);
/* Trains for one epoch, unless it has stopped, and sets trainer->stop. */
void trainer_advance(Trainer *trainer);
/* Trains until something stops it. Divergence is an error. */
bool trainer_run(Trainer *trainer, netling_error *error);
/* The weights to use, had training stopped now. */
const float *trainer_result(const Trainer *trainer);

/* What training tries to lower on the control rows: the loss or, for classes, the Brier score. */
double errors_score(const Trainer *trainer, Errors errors);
double errors_rmse(const Trainer *trainer, Errors errors);
/* What users see: RMSE, or log loss; NaN if not measured. */
double errors_shown(const Trainer *trainer, Errors errors);

/* How much of the plan is done, counting this much of an unfinished epoch. */
double trainer_fraction(const Trainer *trainer, double of_epoch);
/* How much of the time limit is spent; 0 without one. */
double trainer_time_spent(const Trainer *trainer);

/* For solvers. */
void *trainer_keep(Trainer *trainer, const char *name, size_t count, bool doubles);
#define TRAINER_KEEP_DOUBLES(trainer, name, type)                                                  \
    ((type *)trainer_keep(trainer, name, sizeof(type) / sizeof(double), true))
/* STOP_TIME or STOP_INTERRUPTED, if either is due. */
Stop trainer_poll(Trainer *trainer, double of_epoch);
/* Half the sum of the squares of the weights that may move. */
double trainer_half_squares(const Trainer *trainer, const float *weights);
/* Loss + penalty * half squares, over all rows. Its gradient goes to objective.gradients[0]. */
double trainer_slope(Trainer *trainer, const float *weights, double penalty, Errors *errors);
