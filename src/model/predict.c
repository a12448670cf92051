/* Predicting a table in memory or a file. */
#include "model/predict.h"

#include "base/file.h"
#include "base/options.h"
#include "model/points.h"
#include "model/ruled.h"
#include "model/series.h"

#include <math.h>

/* Below this, asking the system how many CPUs there are would take longer than the work. */
enum { LEAST_THREADED_ROWS = 2 * TILE_ROWS };

static bool predict_rows(const Model *model, const Table *table, const netling_options *options,
                         double *predictions, Pool *pool, Watch *watch, netling_error *error) {
    Arena arena = {0};
    Values *columns = ARENA_NEW(&arena, Values, model->encoding.column_count);
    Predictor *predictors =
        predictors_make(model, option_flag(options, OPTION_BARE), pool_size(pool), &arena);
    bool ok = arena_ok(&arena, error) && points_apply(model, model->encoding.column_count, table,
                                                      columns, options, watch, &arena, error);
    if (ok)
        predictors_run(predictors, (Cases){.columns = columns, .count = table->rows}, predictions,
                       pool, watch);
    arena_free(&arena);
    return ok;
}

bool netling_predict(const netling_model *model, const netling_table *table, double *predictions,
                     const netling_options *options, netling_error *error) {
    Watch watch;
    watch_start(&watch, options, "predicting");
    Pool *pool =
        table->rows < LEAST_THREADED_ROWS ? NULL : pool_new(threads_wanted(options), &watch);
    const bool ok = check_samplable(model, options, error) &&
                    (needs_lagging(model, table)
                         ? predict_series(model, table, option_flag(options, OPTION_BARE),
                                          predictions, pool, &watch, error)
                         : predict_rows(model, table, options, predictions, pool, &watch, error));
    pool_free(pool);
    return ok && (!watch.cancelled || fail_cancelled(error));
}

struct netling_predictor {
    Arena arena;
    Predictor *predictor;
    Values *columns;
};

netling_predictor *netling_predictor_new(const netling_model *model, const netling_options *options,
                                         netling_error *error) {
    Arena arena = {0};
    netling_predictor *made = ARENA_NEW(&arena, netling_predictor, 1);
    Predictor *predictor = predictors_make(model, option_flag(options, OPTION_BARE), 1, &arena);
    Values *columns = ARENA_NEW(&arena, Values, model->encoding.column_count);
    const float **flipped = ARENA_NEW(&arena, const float *, model->member_count);
    for (size_t index = 0; flipped && index < model->member_count; index++)
        flipped[index] =
            pass_flip(&model->members[index].net, model->members[index].weights, &arena);
    if (!arena_ok(&arena, error)) {
        arena_free(&arena);
        return NULL;
    }
    predictor->flipped = flipped;
    *made = (netling_predictor){arena, predictor, columns};
    return made;
}

bool netling_predictor_run(netling_predictor *predictor, const netling_table *table,
                           double *predictions, netling_error *error) {
    const Model *model = predictor->predictor->model;
    if (needs_lagging(model, table))
        return predict_series(model, table, predictor->predictor->bare, predictions, NULL, NULL,
                              error);
    Arena arena = {0};
    bool ok = schema_apply(&model->schema, model->encoding.column_count, table, predictor->columns,
                           &arena, error);
    if (ok)
        predictor_run(predictor->predictor,
                      (Cases){.columns = predictor->columns, .count = table->rows}, predictions);
    arena_free(&arena);
    return ok;
}

void netling_predictor_free(netling_predictor *predictor) {
    if (predictor)
        arena_free(&predictor->arena);
}

/* Around a distant centre, as with times or coordinates, float32 would lose what was learnt. */
static bool float_suffices(const Target *target) {
    double size = fabs(target->centre) + target->scale;
    return !target->logged && fabs(target->centre) < 16 * target->scale && size > 1e-30 &&
           size < 1e30;
}

AddedColumn *prediction_columns(const Model *model, bool bare, Arena *arena) {
    size_t width = model_width(model, bare);
    AddedColumn *added = ARENA_NEW(arena, AddedColumn, width);
    for (size_t index = 0; added && index < width; index++) {
        size_t target = bare ? index : index / 3;
        if (model_names_classes(model) && index == 0)
            added[index].spec = *model_target_spec(model, 0);
        added[index].spec.name = model->output_names[bare][index];
        added[index].as_float = model->class_count || target == model->target_count ||
                                float_suffices(&model->targets[target]);
    }
    return added;
}

typedef struct {
    Predictor *predictors;
    size_t width;
    bool explains; /* in one more column */
    size_t rows, outside, empty;
    const double *ready; /* of a series: predictions for `left` more rows */
    size_t left;
} Tally;

static void compute(void *context, size_t worker, const Values *values, size_t rows,
                    double *added) {
    const Tally *tally = context;
    const size_t width = tally->width;
    predictor_run(&tally->predictors[worker], (Cases){.columns = values, .count = rows}, added);
    for (size_t row = rows; tally->explains && row--;) {
        memmove(added + row * (width + 1), added + row * width, width * sizeof *added);
        added[row * (width + 1) + width] = NAN;
    }
}

static void annotate(void *context, size_t worker, const Values *values, size_t row, Buffer *text) {
    explain_row(&((Tally *)context)->predictors[worker], values, row, text);
}

static bool explain(Stream *stream, Arena *arena, netling_error *error) {
    Tally *tally = stream->context;
    AddedColumn *added = ARENA_NEW(arena, AddedColumn, tally->width + 1);
    if (!added || !stream->added)
        return fail_memory(error);
    if (!check_explainable(tally->predictors->model, error))
        return false;
    memcpy(added, stream->added, tally->width * sizeof *added);
    added[stream->added_count++].spec = (ColumnSpec){.name = "rules", .type = COLUMN_TEXT};
    stream->added = added;
    stream->annotate = annotate;
    tally->explains = true;
    return true;
}

static void collect(void *context, const Values *values, size_t rows, const double *added) {
    (void)values;
    Tally *tally = context;
    tally->rows += rows;
    for (size_t row = 0; row < rows; row++, added += tally->width + tally->explains) {
        tally->empty += isnan(*added) != 0;
        tally->outside += added[tally->width - 1] == 1;
    }
}

static void copy_ready(void *context, size_t worker, const Values *values, size_t rows,
                       double *added) {
    (void)worker;
    (void)values;
    Tally *tally = context;
    const size_t cells = size_min(rows, tally->left) * tally->width;
    for (size_t cell = 0; cell < rows * tally->width; cell++)
        added[cell] = cell < cells ? tally->ready[cell] : NAN;
    tally->ready += cells;
    tally->left -= cells / tally->width;
}

/* A series is predicted whole. A second pass then copies its cells as the file spelt them, unless
 * it can be read only once. */
static bool stream_series(const Model *model, const char *input, Stream stream,
                          const netling_options *options, Pool *pool, Watch *watch,
                          netling_error *error) {
    Tally *tally = stream.context;
    Table *table = table_read_like(input, &model->series->sources, options, error);
    double *predictions =
        table ? ARENA_NEW(&table->arena, double, (table->rows + 1) * tally->width) : NULL;
    bool ok = table && arena_ok(&table->arena, error) &&
              predict_series(model, table, option_flag(options, OPTION_BARE), predictions, pool,
                             watch, error) &&
              (!watch->cancelled || fail_cancelled(error));
    if (ok && file_is_regular(input)) {
        stream.schema = &model->series->sources;
        stream.wanted = stream.schema->count;
        stream.compute = copy_ready;
        tally->ready = predictions;
        tally->left = table->rows;
        watch->muted = true;
        ok = table_stream(input, &stream, options, NULL, watch, error);
    } else if (ok) {
        collect(tally, NULL, table->rows, predictions);
        ok = !stream.output ||
             table_write(table, stream.added, tally->width, predictions, stream.output, error);
    }
    netling_table_free(table);
    return ok;
}

char *netling_predict_file(const netling_model *model, const char *input, const char *output,
                           const netling_options *options, netling_error *error) {
    Arena arena = {0};
    Watch watch;
    watch_start(&watch, options, "predicting");
    bool bare = option_flag(options, OPTION_BARE);
    Pool *pool = pool_new(threads_wanted(options), &watch);
    Tally tally = {.predictors = predictors_make(model, bare, pool_size(pool), &arena),
                   .width = model_width(model, bare)};
    Stream stream = {.schema = &model->schema,
                     .wanted = model->encoding.column_count,
                     .added = prediction_columns(model, bare, &arena),
                     .added_count = tally.width,
                     .output = output,
                     .compute = compute,
                     .collect = collect,
                     .context = &tally};
    bool ok = arena_ok(&arena, error) && check_samplable(model, options, error) &&
              (!option_flag(options, OPTION_EXPLAIN) || explain(&stream, &arena, error)) &&
              (model->series ? stream_series(model, input, stream, options, pool, &watch, error)
                             : points_stream(model, input, &stream, options, pool, &watch, error));
    pool_free(pool);
    arena_free(&arena);
    if (!ok)
        return NULL;
    json_t *report = json_pack("{sI so sI}", "rows", (json_int_t)tally.rows, "outside",
                               bare ? json_null() : json_integer((json_int_t)tally.outside),
                               "empty", (json_int_t)tally.empty);
    json_merge_text(&report, "kind", model_kind(model));
    return json_finish(report, error);
}
