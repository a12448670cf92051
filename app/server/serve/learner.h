/* The thread that learns from the journal, and publishes each model that does better. */
#pragma once

#include "study.h"
#include "versions.h"

typedef struct {
    /* The caller sets these, and zeroes the rest. */
    Versions *versions;
    Journal *journal;
    const Store *store;
    double rate; /* NaN to have it chosen */
    uint64_t seed;
    bool began_untrained, quiet;

    pthread_t thread;
    atomic_bool is_running;
    atomic_size_t waiting; /* messages that want `lock`, for which a round gives way */
    pthread_mutex_t lock;  /* over the rest */
    Experience experience;
    bool has_news;      /* rows have come that no round has seen */
    bool owes_training; /* trusted rows have not been trained on */

    /* For anyone to read. */
    atomic_size_t rows_considered, rows_set_aside, adopted, rejected;
} Learner;

/* `data` is the original table, or NULL. Stop it whether or not this succeeds. */
bool learner_start(Learner *learner, const char *data, const netling_options *options,
                   netling_error *error);
void learner_stop(Learner *learner);

/* Between these two the learner changes nothing. */
void learner_pause(Learner *learner);
void learner_resume(Learner *learner);
/* While it is paused: whether a model that a message taught may take the place of `served`. */
bool learner_approve(Learner *learner, const netling_model *served, const netling_model *taught,
                     bool *is_approved, netling_error *error);
