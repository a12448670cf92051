/* All the labelled rows that a server knows, and what it thinks of each. One thread at a time. */
#pragma once

#include "../bytes.h"
#include "journal.h"
#include "rows.h"

/* As they are kept in the folder, one letter for each row of the journal. */
typedef enum {
    WAITING = '.', /* too few rows have come with it to say */
    TRUSTED = '+',
    DOUBTFUL = '?', /* unlike what the model knows; a trial will tell */
    SET_ASIDE = '-',
} Verdict;

typedef struct {
    size_t inputs;
    Rows original, journal;
    Bytes cells;    /* behind `journal` */
    Bytes verdicts; /* of each row there */
    Bytes starts;   /* true for the first row of each message */
    Bytes recalled; /* verdicts from before a restart */
} Experience;

/* Some rows, wherever they lie. A zeroed one is empty. */
typedef struct {
    Bytes pointers;
    size_t count;
} Selection;

/* `data` is the original table, or NULL. Free it whether or not this succeeds. */
bool experience_open(Experience *experience, const netling_model *model, const char *data,
                     const Store *store, const netling_options *options, netling_error *error);
void experience_free(Experience *experience);

/* Takes in the journal's new lines. Sets `is_news` if any has been neither considered nor taught.
 */
bool experience_absorb(Experience *experience, Journal *journal, const netling_model *model,
                       bool *is_news, netling_error *error);
bool experience_save(const Experience *experience, const Store *store, netling_error *error);
size_t experience_count(const Experience *experience, Verdict verdict);

/* A fifth of all rows are never trained on. Which ones depends on the inputs alone, so copies of a
 * row stay together, and so it is the same after a restart. */
bool is_held_back(const Experience *experience, const double *row);

void selection_add(Selection *selection, const double *row);
void selection_free(Selection *selection);

static inline const double *selection_at(const Selection *selection, size_t index) {
    return ((const double *const *)(const void *)selection->pointers.start)[index];
}

/* A table over a copy of the rows. Free both. */
netling_table *selection_table(const Selection *selection, const netling_model *model,
                               double **cells, netling_error *error);
/* Bare predictions, to release with free(). */
double *selection_predict(const Selection *selection, const netling_model *model,
                          netling_error *error);
