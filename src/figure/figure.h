/* What the parts of a report's figures share. figures.c puts the parts together. */
#pragma once

#include "figure/series.h"
#include "fit/fit.h"
#include "fit/space.h"

/* A raster that `map` wrote, and where the table's rows lie on it. */
typedef struct {
    RasterStack stack;
    const RasterLayer **bands; /* for each column of a prediction; NULL where it has none */
    Sites sites;               /* none, if the table has no coordinates */
} MapView;

/* A model's predictions for a table, beside what the table holds. */
typedef struct {
    const Model *model;
    const netling_options *given;
    netling_options *options; /* those of the fit, and over them those given now */
    Watch watch;
    Arena arena;
    json_t *notes;

    const Table *source; /* the caller's */
    Space space;
    const Table *table; /* the same, with the values of any rasters */
    MapView *map;       /* or NULL */
    Values *columns;    /* as in the model's schema */
    bool has_inputs;    /* else just the targets are set, and the predictions are the map's */
    json_t *score;      /* or NULL without inputs */

    size_t width;
    double *own;      /* `width` values for each row, from the finished model */
    double *held;     /* the same from networks that never saw the row, or NaN; may be NULL */
    const char *kind; /* held-out, test, training or mapped */
    Rows usable;      /* those with a target and a prediction */
    Rows judged;      /* the held ones among them, if there are any; else all */
    Rows shown;       /* the few that are drawn, in the table's order */
} Evidence;

static inline bool is_held(const Evidence *evidence, size_t row) {
    return evidence->held && !isnan(evidence->held[row * evidence->width]);
}

/* The prediction by which the model is judged on a row. */
static inline const double *judged_prediction(const Evidence *evidence, size_t row) {
    return (is_held(evidence, row) ? evidence->held : evidence->own) + row * evidence->width;
}

static inline double observed(const Evidence *evidence, size_t target, size_t row) {
    return value_at(&evidence->columns[evidence->model->encoding.column_count + target], row);
}

/* From a prediction of classes or of suitability; 0 for an unknown class. */
static inline double chance_of(const Model *model, const double *prediction, double class) {
    if (model->of_presences)
        return class > 0 ? *prediction : 1 - *prediction;
    return class >= 0 ? prediction[1 + (size_t) class] : 0;
}

/* Further targets have their scores in a report, but no figures. */
static inline size_t drawn_targets(const Model *model) {
    return size_min(model->target_count, 12);
}

/* evidence.c. Close it even if opening fails. Without a table, only a map is opened. */
bool evidence_open(Evidence *evidence, const Model *model, const Table *table,
                   const netling_options *options, netling_error *error);
void evidence_close(Evidence *evidence);
/* A sentence for the watcher, and for the reader of the page. */
void evidence_note(Evidence *evidence, const char *sentence);
/* Sets the first column of a prediction of classes from the probabilities after it. */
void name_likeliest(const Model *model, double *prediction);

/* held_out.c: sets `held` for the training table, or leaves it NULL with a note. */
bool find_held_out(Evidence *evidence, netling_error *error);

/* points.c. `inputs` lists columns of the schema. */
bool choose_points(Evidence *evidence, netling_error *error);
json_t *points_json(Evidence *evidence, Rows inputs);

/* errors.c: residuals and coverage for each target, or calibration, over all judged rows. */
json_t *errors_json(Evidence *evidence);

/* responses.c: the inputs that get a curve, the most important first; and those curves. */
Rows choose_inputs_to_draw(const Model *model, Arena *arena);
json_t *responses_json(const Model *model, Rows inputs, netling_error *error);

/* network.c: null unless the model is one small network. */
json_t *network_json(Evidence *evidence);

/* map.c */
bool map_view_open(Evidence *evidence, netling_error *error);
/* Fills `own` from the cells under the rows. */
bool map_view_predict(Evidence *evidence, netling_error *error);
json_t *map_view_json(Evidence *evidence, netling_error *error);

/* columns.c: the report of netling_table_inspect, with histograms and correlations. */
json_t *columns_json(const Table *table, const netling_options *options, netling_error *error);
