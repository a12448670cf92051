/* How a table's columns become a network's inputs: a list of features, each one line of a tile. */
#pragma once

#include "base/arithmetic.h"
#include "kernel/kernel.h"
#include "table/schema.h"

typedef enum {
    FEATURE_NUMBER,
    FEATURE_MISSING, /* 1 where the cell is empty */
    FEATURE_LEVEL,   /* 1 for one category; its share of the rows for an unknown or empty cell */
    FEATURE_WAVE,    /* a date's place in a cycle */
    /* The rest are positions in lookup tables. */
    FEATURE_RANK,  /* among the quantiles of the number feature before it */
    FEATURE_ENTRY, /* of a category; 0 for one that is missing, rare or unknown */
    FEATURE_KIND_COUNT
} FeatureKind;

typedef struct {
    FeatureKind kind;
    size_t column;
    size_t line;          /* in the tile: the dense features come first */
    Scaling scaling;      /* of a number; a level has only `missing` */
    double level;         /* the category */
    double period, phase; /* of a wave, in seconds and in turns */
    float *table;         /* a rank's knots, or each category's entry */
    size_t table_size;
} Feature;

/* What the training rows held in one input column. */
typedef struct {
    double least, most;
    double margin;  /* how far past those a value may be and still be like them; NaN for any */
    double typical; /* the median, or the commonest category */
    bool had_missing;
    bool *absent; /* for each category: it was only in rows that were left out */
} Seen;

typedef struct {
    Seen *seen;
    size_t column_count;
    Feature *features; /* in column order */
    size_t feature_count, dense_count;
} Encoding;

/* What encoding notices in a tile's rows. */
typedef struct {
    bool any_blank;
    bool blank[TILE_ROWS];   /* every input is missing */
    bool strange[TILE_ROWS]; /* some input is unlike any seen; only if asked for */
} Oddities;

/* Sets each feature's line, and dense_count. */
void encoding_finish(Encoding *encoding);

/* Some rows of a table, in the columns of a model's schema. */
typedef struct {
    const Values *columns;
    const uint32_t *picks; /* the rows, or NULL for those from `first` on */
    size_t first, count;
} Cases;

static inline Cases cases_within(Cases cases, Span span) {
    return (Cases){cases.columns, cases.picks, cases.first + span.first, span.count};
}

/* The next tile's worth, from `done` on. */
static inline Cases cases_tile(Cases cases, size_t done) {
    return cases_within(cases, (Span){done, size_min(cases.count - done, TILE_ROWS)});
}

static inline size_t case_row(Cases cases, size_t index) {
    return cases.picks ? cases.picks[cases.first + index] : cases.first + index;
}

/* Copies a tile's worth of one column, and returns how many of the cells are missing. */
size_t read_cells(const Kernels *kernels, const Values *values, Cases rows, double *cells);

void encode_tile(const Encoding *encoding, const Kernels *kernels, Cases rows, size_t stride,
                 float *tile, bool find_strange, Oddities *oddities);
