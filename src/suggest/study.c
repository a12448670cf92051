/* Planning a study, and running its trials side by side. */
#include "suggest/study.h"

#include "fit/fit.h"
#include "table/stream.h"

enum {
    USUAL_LABELS = 300,
    USUAL_ROUNDS = 10,
    LEAST_START = 10,
    MOST_OPEN_ROWS = 50000,
    MOST_TEST_ROWS = 20000,
};
static const double FIXED_SHARE = 0.25; /* of a constant's loss */

static bool outline_model(Study *study, const Table *table, netling_error *error) {
    Fit fit = {
        .table = table, .options = study->options, .model = study->outline, .watch = &study->watch};
    const bool ok = choose_columns(&fit, error) && choose_rows(&fit, error);
    study->arena = fit.arena;
    study->rows = fit_cases(fit.columns, fit.rows);
    return ok;
}

static double constant_log_loss(Study *study) {
    const Model *model = study->outline;
    double *shares = ARENA_NEW(&study->arena, double, model->class_count);
    double entropy = 0;
    for (size_t row = 0; shares && row < study->rows.count; row++)
        shares[(size_t)case_value(study->rows, row, model->encoding.column_count)] +=
            1 / (double)study->rows.count;
    for (size_t class = 0; shares && class < model->class_count; class ++)
        entropy -= shares[class] > 0 ? shares[class] * log(shares[class]) : 0;
    return entropy;
}

static double usual_fixed_error(Study *study) {
    const Model *model = study->outline;
    if (model->class_count)
        return FIXED_SHARE * constant_log_loss(study);
    const Rows rows = {(uint32_t *)study->rows.picks, study->rows.count};
    const bool logged = option_is(study->options, OPTION_TRANSFORM, "log");
    double variance = 0;
    for (size_t column = model->encoding.column_count; column < model->schema.count; column++)
        variance += pow(summarize(&study->rows.columns[column], rows, logged).deviation, 2);
    return sqrt(FIXED_SHARE * variance / (double)model->target_count);
}

static bool plan_rounds(Study *study, const char *source, netling_error *error) {
    const netling_options *options = study->options;
    const size_t rows = study->rows.count;
    study->test_rows =
        size_clamp((size_t)(option_number(options, OPTION_TEST) * (double)rows), 1, MOST_TEST_ROWS);
    const size_t left = rows - study->test_rows;
    study->labels = (size_t)option_number_or(
        options, OPTION_LABELS, (double)size_min(rows / 2, size_min(left, USUAL_LABELS)));
    study->open_rows = size_min(left, size_max(MOST_OPEN_ROWS, 2 * study->labels));
    study->start = (size_t)option_number_or(
        options, OPTION_START,
        (double)size_max(study->labels / USUAL_ROUNDS, size_min(LEAST_START, study->labels / 2)));
    if (study->labels > left || study->start < 2)
        return fail_at(error, NETLING_BAD_DATA, (Place){.file = source},
                       "too few rows: %zu are left to label after the %zu for testing%s", left,
                       study->test_rows, study->labels > left ? "; lower --labels or --test" : "");
    if (study->start >= study->labels)
        return fail(error, NETLING_BAD_OPTION, "--start must be less than the %zu of --labels",
                    study->labels);
    const size_t asked = study->labels - study->start;
    study->step =
        (size_t)option_number_or(options, OPTION_CASES, (double)divide_up(asked, USUAL_ROUNDS));
    study->round_count = 1 + divide_up(asked, study->step);
    study->repeats = option_size(options, OPTION_REPEATS);
    study->fixed_error = option_number_or(options, OPTION_FIXED_ERROR, usual_fixed_error(study));
    return true;
}

/* METHOD:SORT, or either alone. */
static bool read_way(const Study *study, Text item, Way *way, netling_error *error) {
    const char *colon = memchr(item.start, ':', item.length);
    way->method = method_named(colon ? text_between(item.start, colon) : item);
    way->sort = sort_named(colon ? text_between(colon + 1, text_end(item)) : item);
    if (!colon && way->method != METHOD_COUNT)
        way->sort = usual_sort(study->outline);
    else if (!colon)
        way->method = METHOD_POOL;
    if (way->method == METHOD_COUNT || way->sort == SORT_COUNT)
        return fail(error, NETLING_BAD_OPTION,
                    "--compare takes METHOD, SORT or METHOD:SORT, not \"%.*s\". The methods are "
                    "pool|invert|perturb|average|uniform, and the sorts %s",
                    TEXT_SHOWN(item), netling_option_at(OPTION_SORT)->value);
    return check_sort(study->outline, way->sort, error);
}

static void add_way(Study *study, Way way) {
    for (const Way *known = study->ways; known < study->ways + study->way_count; known++)
        if (known->method == way.method && known->sort == way.sort &&
            known->is_brief == way.is_brief)
            return;
    study->ways[study->way_count++] = way;
}

static bool add_ways(Study *study, bool is_brief, netling_error *error) {
    const char *list = option_text(study->options, OPTION_COMPARE);
    list = list ? list : "pool,lcmd,invert,perturb,average";
    add_way(study, (Way){METHOD_POOL, SORT_RANDOM, is_brief});
    for (Text item; list_next(&list, &item);) {
        Way way = {.is_brief = is_brief};
        if (!read_way(study, item, &way, error))
            return false;
        add_way(study, way);
    }
    return true;
}

static bool plan_ways(Study *study, netling_error *error) {
    const netling_options *options = study->options;
    const bool is_ensemble = option_given(options, OPTION_EFFORT);
    if (is_ensemble && option_given(options, OPTION_TRAINING) &&
        !option_is(options, OPTION_TRAINING, "full"))
        return fail(error, NETLING_BAD_OPTION,
                    "brief training is for one network, and --effort asks for an ensemble");
    study->ways = ARENA_NEW(&study->arena, Way, (size_t)2 * METHOD_COUNT * SORT_COUNT);
    return arena_ok(&study->arena, error) &&
           (option_is(options, OPTION_TRAINING, "brief") || add_ways(study, false, error)) &&
           (option_is(options, OPTION_TRAINING, "full") || is_ensemble ||
            add_ways(study, true, error));
}

static void trial_task(void *context, size_t index, size_t worker) {
    (void)worker;
    Study *study = context;
    if (!study->failed && !run_trial(study, study->ways[index % study->way_count],
                                     index / study->way_count, &study->trials[index]))
        study->failed = true;
}

/* Nothing says that an oracle can run twice at once. */
static bool run_trials(Study *study, netling_error *error) {
    const size_t count = study->repeats * study->way_count;
    study->trials = ARENA_NEW(&study->arena, Trial, count);
    for (size_t index = 0; study->trials && index < count; index++)
        study->trials[index].rounds =
            arena_allocate(&study->arena, study->round_count, sizeof(double[MEASURE_COUNT]));
    if (!arena_ok(&study->arena, error))
        return false;
    Pool *pool = pool_new(study->oracle ? 1 : threads_wanted(study->options), &study->watch);
    pool_run(pool, count, trial_task, study);
    pool_free(pool);
    if (study->watch.cancelled)
        return fail_cancelled(error);
    for (size_t index = count; error && index-- > 0;)
        if (study->trials[index].error.status)
            *error = study->trials[index].error;
    return !study->failed;
}

char *netling_study(const netling_table *table, const char *output, const netling_options *options,
                    netling_error *error) {
    Study study = {.options = options,
                   .outline = model_new(error),
                   .oracle = option_text(options, OPTION_ORACLE)};
    watch_start(&study.watch, options, "studying");
    bool ok = study.outline && (!output || table_check_output(output, table->source, error)) &&
              outline_model(&study, table, error) && plan_rounds(&study, table->source, error) &&
              plan_ways(&study, error) && run_trials(&study, error);
    json_t *report = ok ? study_json(&study) : NULL;
    if (report && output && !study_write(report, output, error)) {
        json_decref(report);
        ok = false;
    }
    netling_model_free(study.outline);
    arena_free(&study.arena);
    return ok ? json_finish(report, error) : NULL;
}
