/* The best of any number of candidates, without repeats, in memory that their number does not set.
 */
#pragma once

#include "base/buffer.h"
#include "model/encoding.h"

typedef struct {
    double key;  /* lower is better */
    uint64_t id; /* its row or cell, which settles ties */
    size_t slot; /* where its values are kept */
} Entry;

/* Hashes of cases. A zeroed CaseSet is empty. */
typedef struct {
    uint64_t *slots;
    size_t size, count;
    bool failed;
} CaseSet;

typedef struct {
    size_t width, room, count;
    Entry *entries; /* a heap with the worst on top, until shortlist_sort */
    double *cells;  /* `width` for each slot */
    CaseSet met;    /* barred, or admitted at some time */
    Cases cases;    /* after shortlist_sort: in the order of the entries */
} Shortlist;

/* The caller checks the arena, and frees the shortlist in any case. */
void shortlist_make(Shortlist *list, size_t width, size_t room, Arena *arena);
void shortlist_free(Shortlist *list);

/* No candidate that repeats one of these will be admitted. */
void shortlist_bar(Shortlist *list, Cases cases);
/* The slot that one of the cases was given, or NOT_FOUND. A NaN key is never admitted. */
size_t shortlist_offer(Shortlist *list, Cases cases, size_t index, double key, uint64_t id);
/* Puts the best first. Nothing more can be offered. */
bool shortlist_sort(Shortlist *list, Arena *arena, netling_error *error);

/* Rows of `width` values, one after another. The caller checks the arena. */
Cases cases_over(const double *cells, size_t width, size_t count, Arena *arena);
/* Those at some positions among `cases`. The caller checks the arena. */
Cases cases_chosen(Cases cases, const size_t *positions, size_t count, Arena *arena);

static inline double case_value(Cases cases, size_t index, size_t column) {
    return value_at(&cases.columns[column], case_row(cases, index));
}
