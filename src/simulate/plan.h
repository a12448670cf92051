/* What a scenario file asks for, checked against a model. */
#pragma once

#include "base/watch.h"
#include "explore/held.h"
#include "simulate/law.h"

/* An input is its origin, times its scale, plus its shift. */
typedef enum { PART_ORIGIN, PART_SCALE, PART_SHIFT, PART_COUNT } Part;
enum { BASE_SOURCE = 0 };

typedef struct {
    Law laws[PART_COUNT];
    size_t source; /* gives the origin, if that has no law, or the values of a sample without any */
    Range within;
} Setting;

/* Whether the origin comes with a whole row of the setting's source. */
static inline bool takes_rows(const Setting *setting) {
    return setting->laws[PART_ORIGIN].kind == LAW_NONE;
}

/* The part that a correlation acts on: the first that is drawn, else PART_COUNT. */
static inline Part drawn_part(const Setting *setting) {
    Part part = PART_ORIGIN;
    while (part < PART_COUNT && !law_is_random(&setting->laws[part]))
        part++;
    return part;
}

/* A Gaussian copula over some inputs. Matrices are count x count. */
typedef struct {
    size_t *inputs, count;
    double *matrix;
    double *factor;    /* Cholesky's, lower */
    double *precision; /* the inverse, over just the inputs that the scenario draws */
} Correlation;

typedef struct {
    const char *name;
    Setting *settings; /* for each input */
    Correlation correlation;
} Scenario;

/* A table whose rows are drawn whole. */
typedef struct {
    const char *name; /* as the scenario gave it; or NULL */
    const char *path; /* or NULL */
    Table *table;     /* if it was read here */
    size_t rows;      /* 0 if there is none, or none is needed */
    Values *columns;  /* for each input; without arrays where it gives none */
} RowSource;

typedef struct {
    Arena arena;
    const Model *model;
    const char *file; /* of the scenarios; NULL for text, which may name no other file */
    Held held;

    Scenario *scenarios;
    size_t scenario_count;
    Buffer sources; /* of RowSource; the first is the base */
    const char **rasters;
    size_t raster_count;

    uint64_t seed;
    size_t draws, share_draws;
    size_t block;      /* draws that are predicted at once; no result depends on it */
    double noise_unit; /* 0 leaves out the model's error */
    double *levels, *thresholds;
    size_t level_count, threshold_count;

    /* Each target, each class's chance, or a suitability. */
    const char **output_names;
    size_t output_count;
} Study;

static inline size_t study_inputs(const Study *study) {
    return study->model->encoding.column_count;
}

static inline size_t study_sources(const Study *study) {
    return BUFFER_COUNT(&study->sources, RowSource);
}

static inline RowSource *study_source(const Study *study, size_t index) {
    return BUFFER_ITEMS(&study->sources, RowSource) + index;
}

/* Checks everything that needs no other file. Close the study even if this fails. */
bool study_read(Study *study, const Model *model, Text text, const char *file,
                const netling_options *options, netling_error *error);
void study_close(Study *study);

/* sources.c: reads the tables. `base`, unless it is NULL, stands in for a named one. */
bool study_load(Study *study, const Table *base, const netling_options *options, Watch *watch,
                netling_error *error);
/* Whether any scenario takes that input from that source. */
bool study_needs(const Study *study, size_t source, size_t input);
