/* Judging labels before they are learnt. When data drifts, the new labels still go with the model's
 * predictions; garbage does not. */
#pragma once

#include "experience.h"

/* What errors are measured against. A row's loss is the mean squared error of its targets, each in
 * units of its spread, or the Brier score. */
typedef struct {
    size_t inputs, targets, classes;
    double *spreads; /* of each target */
    double usual;    /* the model's loss on rows like its own; NaN if it never had any */
} Yardstick;

/* Release `spreads` with free(), whether or not this succeeds. */
bool yardstick_make(Yardstick *yardstick, const Experience *experience, const netling_model *model,
                    netling_error *error);
/* The mean loss; 0 for no rows. */
bool measure_loss(const Yardstick *yardstick, const netling_model *model, const Selection *rows,
                  double *loss, netling_error *error);
/* That of the best constant guess. */
double constant_loss(const Yardstick *yardstick, const Selection *rows);

/* A stretch of the journal that is judged as one: its rows that have the verdict `of`. */
typedef struct {
    size_t first, end;
    Verdict of;
    bool is_complete; /* later rows will not join it */
} Lot;

/* The first lot from `lot->end` on; false if there is none. */
bool lot_next(const Experience *experience, Lot *lot);
Selection lot_rows(const Experience *experience, const Lot *lot);
void lot_mark(Experience *experience, const Lot *lot, Verdict verdict);

/* Sets its wild rows aside, and says whether the rest can be trusted. */
bool lot_screen(Experience *experience, const Lot *lot, const Yardstick *yardstick,
                const netling_model *model, bool *is_sound, netling_error *error);
