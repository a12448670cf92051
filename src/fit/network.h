/* The parts of fitting one plain network. */
#pragma once

#include "fit/fit.h"

/* design.c */
bool design_network(const Fit *fit, Net *net, Plan *plan, netling_error *error);
/* The one that the options name, else one that suits the net. */
const Solver *choose_solver(const netling_options *options, const Net *net, Watch *watch);
/* Training that is `open_ended` may be carried on later, so its rate follows no schedule. */
void plan_from_options(const netling_options *options, const Solver *solver, size_t rows,
                       bool open_ended, Plan *plan);
bool check_solver_options(const netling_options *options, const Solver *solver,
                          netling_error *error);

/* A model recalls the errors of this many epochs, so that endless training takes bounded memory. */
enum { MOST_RECALLED_EPOCHS = 100000 };

/* One start from random weights, and how it went. */
typedef struct {
    const Fit *fit;
    const Net *net;
    Arena arena;
    float *weights;
    double score; /* which picks the best of several runs */
    double shown; /* the same error, as users know it */
    size_t epochs;
    double effective_weights;
    Stop stop;

    double *history; /* the training and the control error of each epoch */
    size_t history_room;
    bool ok;
    netling_error error;
} Run;

/* network.c: makes `member` the model's only one, and starts its report. */
void adopt_run(Model *model, Member *member, const Run *run, const Solver *solver);

/* journal.c: tells the watcher how the last epoch went. */
netling_progress tell_epoch(const Trainer *trainer, const netling_options *options);
/* A Plan's after_epoch for a Run. It reports, keeps the history and saves snapshots. */
bool journal_epoch(void *run, const Trainer *trainer, netling_error *error);
bool journal_resume(Run *run, Trainer *trainer, netling_error *error);
bool journal_write_history(const Run *run, const char *path, netling_error *error);
