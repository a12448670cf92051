/* A fit from start to finish. */
#include "fit/fit.h"
#include "base/order.h"
#include "fit/scorer.h"

#include <math.h>

enum { LEAST_ENSEMBLE_ROWS = 10, LEAST_DATED_ROWS = 50 };
static const double LATEST_SHARE = 0.2;
/* Under --time, this much of it goes to training; the rest is for judging the result. */
static const double TRAINING_SHARE = 0.85;
/* One network that is fitted within this time would only be slowed by starting threads. */
static const double BRIEF_SECONDS = 0.002;

double fit_seconds_left(const Fit *fit) {
    double limit = option_number(fit->options, OPTION_TIME) * fit->time_share;
    return limit > 0 ? fmax(TRAINING_SHARE * limit - (clock_seconds() - fit->started), 1e-6) : 0;
}

static bool train_model(Fit *fit, netling_error *error) {
    Model *model = fit->model;
    bool ensemble = !fit->by_hand && fit->rows.count >= LEAST_ENSEMBLE_ROWS;
    fit->started = clock_seconds();
    watch_stage(fit->watch, "training");
    if (!plan_targets(fit, error) ||
        !plan_features(fit, !ensemble, &model->encoding, &model->arena, error) ||
        !(ensemble ? fit_ensemble(fit, error) : fit_network(fit, error)))
        return false;
    watch_stage(fit->watch, "checking");
    watch_poll(fit->watch);
    return assess_model(fit, model, error);
}

/* The first input that is a date, or the number of inputs. */
static size_t date_column(const Model *model) {
    size_t column = 0;
    while (column < model->encoding.column_count &&
           model->schema.columns[column].type != COLUMN_DATE)
        column++;
    return column;
}

static bool split_by_date(const Fit *fit, const Values *dates, Arena *arena, Rows *earlier,
                          Rows *latest, netling_error *error) {
    double *sorted = ARENA_NEW(arena, double, fit->rows.count);
    *earlier = (Rows){ARENA_NEW(arena, uint32_t, fit->rows.count), 0};
    *latest = (Rows){ARENA_NEW(arena, uint32_t, fit->rows.count), 0};
    if (!arena_ok(arena, error))
        return false;
    size_t dated = 0;
    for (size_t index = 0; index < fit->rows.count; index++) {
        sorted[dated] = value_at(dates, fit->rows.items[index]);
        dated += !isnan(sorted[dated]);
    }
    sort_doubles(sorted, dated);
    double cut = dated ? sorted[(size_t)((1 - LATEST_SHARE) * (double)dated)] : NAN;
    for (size_t index = 0; index < fit->rows.count; index++) {
        double date = value_at(dates, fit->rows.items[index]);
        Rows *side = date < cut ? earlier : latest;
        if (!isnan(date))
            side->items[side->count++] = fit->rows.items[index];
    }
    return true;
}

/* Shuffled folds flatter dated rows, whose neighbours in time are then among the training rows. So
 * the same fit is made again without the latest rows, and judged on those. */
static bool report_latest(const Fit *fit, netling_error *error) {
    netling_options options = fit->options ? *fit->options : (netling_options){0};
    for (OptionId id = OPTION_REPORT_EVERY; id <= OPTION_HISTORY; id++)
        options.given[id] = id == OPTION_VALIDATE_EVERY ? options.given[id] : NULL;
    Fit past = *fit;
    past.arena = (Arena){0};
    past.options = &options;
    past.resumed = NULL;
    past.model = model_new(error);
    Rows latest;
    Scorer scorer;
    bool ok = past.model && split_by_date(fit, &fit->columns[date_column(fit->model)], &past.arena,
                                          &past.rows, &latest, error);
    if (ok && past.rows.count >= LEAST_DATED_ROWS / 2) {
        past.model->schema = fit->model->schema;
        past.model->encoding.column_count = fit->model->encoding.column_count;
        past.model->target_count = fit->model->target_count;
        past.model->class_count = fit->model->class_count;
        past.groups = NULL;
        watch_note(
            fit->watch,
            "The rows are dated: fitting again without the latest %zu, to be judged on those.",
            latest.count);
        fit->watch->muted = true;
        ok = train_model(&past, error) &&
             scorer_start(&scorer, past.model, false, &past.arena, error) &&
             scorer_judge(&scorer, fit, past.model, fit_cases(fit->columns, latest), error);
        fit->watch->muted = false;
        if (ok && !fit->watch->cancelled)
            json_merge(&fit->model->report, json_pack("{so}", "latest", scorer_json(&scorer)));
    }
    netling_model_free(past.model);
    arena_free(&past.arena);
    return ok;
}

static bool run_stages(Fit *fit, netling_error *error) {
    if (!check_settings(fit, error) || !choose_columns(fit, error) || !choose_rows(fit, error))
        return false;
    if (fit->by_hand && option_size(fit->options, OPTION_RESTARTS) == 1)
        pool_hold_back(fit->pool, BRIEF_SECONDS);
    bool dated = date_column(fit->model) < fit->model->encoding.column_count &&
                 fit->rows.count >= LEAST_DATED_ROWS;
    fit->time_share = dated ? 0.5 : 1;
    if (!train_model(fit, error))
        return false;
    if (!fit->held_by)
        watch_note(fit->watch, "No rows were held out, so the errors and intervals come from the "
                               "training rows and may flatter.");
    const char *held_out = option_text(fit->options, OPTION_HELD_OUT);
    if (held_out && !fit->held_by)
        return fail(error, NETLING_BAD_DATA, "too few rows to hold any out; leave out --held-out");
    return fit->watch->cancelled || ((fit->fold_count == 1 || report_baselines(fit, error)) &&
                                     (!dated || report_latest(fit, error)) &&
                                     (!held_out || write_held_out(fit, held_out, error)));
}

static Model *fit_table(const Table *table, const netling_options *options, const Snapshot *resumed,
                        netling_error *error) {
    const double started = clock_seconds();
    const size_t threads = threads_wanted(options);
    Watch watch;
    watch_start(&watch, options, "training");
    Fit fit = {.table = table,
               .options = options,
               .resumed = resumed,
               .model = model_new(error),
               .pool = pool_new(threads, &watch),
               .watch = &watch,
               .seed = (uint64_t)option_number(options, OPTION_SEED)};
    Model *model = fit.model;
    bool ok = model && run_stages(&fit, error);
    pool_free(fit.pool);
    arena_free(&fit.arena);
    if (ok)
        model->run = json_pack("{sf ss sI}", "train_seconds", clock_seconds() - started, "isa",
                               model->kernels->name, "threads", (json_int_t)threads);
    if (ok && ((model->run && model->report) || fail_memory(error)))
        return model;
    netling_model_free(model);
    return NULL;
}

netling_model *netling_fit(const netling_table *table, const netling_options *options,
                           netling_error *error) {
    if (!option_given(options, OPTION_RESUME))
        return fit_table(table, options, NULL, error);
    Snapshot snapshot = {0};
    Model *model = snapshot_open(&snapshot, options, error)
                       ? fit_table(table, snapshot.options, &snapshot, error)
                       : NULL;
    snapshot_close(&snapshot);
    return model;
}
