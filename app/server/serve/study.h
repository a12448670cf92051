/* Training a model on old and new rows together, and examining it on held-back ones. */
#pragma once

#include "screen.h"

#include <stdint.h>

enum { OLD, NEW, SIDE_COUNT };

typedef struct {
    const Experience *experience;
    const Yardstick *yardstick;
    double rate; /* the first one; NaN to have it chosen */
    uint64_t seed;
    bool began_untrained;     /* so it may go unchecked, or start afresh, while the rows are few */
    netling_watcher *watcher; /* with `context`, it can stop the training */
    void *context;

    /* Set by study_prepare. */
    Selection training[SIDE_COUNT], exam[SIDE_COUNT];
    double new_share; /* of each pass, and of the mark */
    bool is_checked;  /* else too few rows are held back, so all are trained on and examined */
} Study;

/* The loss on each side's exam, and the two together. */
typedef struct {
    double sides[SIDE_COUNT], whole;
} Mark;

/* The original table is old, and the trusted rows are new. With a lot on trial, both are old. */
void study_prepare(Study *study, const Lot *on_trial);
void study_free(Study *study);

bool study_mark(const Study *study, const netling_model *model, Mark *mark, netling_error *error);

typedef struct {
    Mark before, after;
} Marks;

/* Sets `better` to a model with a lower mark than `model` has, or to NULL if it finds none. */
bool study_run(Study *study, const netling_model *model, Marks *marks, netling_model **better,
               netling_error *error);

/* Options for netling_fit_further on one thread, with that watcher. */
netling_options *training_options(netling_watcher *watcher, void *context, netling_error *error);
bool set_number(netling_options *options, const char *name, double value, netling_error *error);
