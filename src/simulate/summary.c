/* Running every draw of every scenario, and reporting their distributions. */
#include "base/pipeline.h"
#include "simulate/shares.h"
#include "simulate/simulate.h"
#include "simulate/tally.h"

enum { HISTOGRAM_BINS = 50 };
/* Histograms reach from this quantile to its opposite. */
static const double HISTOGRAM_TAIL = 0.001;
static const double NO_CHANGE = 0;

typedef struct {
    Span draws;
    double *lines; /* of each scenario in turn */
} Block;

typedef struct {
    const Study *study;
    Arena arena;
    Crew crew;
    Block *blocks; /* for each worker */
    size_t taken;
    /* For each scenario and output. Differences are from the first scenario. */
    Tally *values, *differences;
    size_t *outside;
    Shares shares;
} Summing;

static bool prepare(Summing *summing, netling_error *error) {
    const Study *study = summing->study;
    Arena *arena = &summing->arena;
    const size_t workers = pool_size(summing->crew.pool);
    const size_t series = study->scenario_count * study->output_count;
    summing->crew.trials = trials_make(study, workers, arena);
    summing->blocks = ARENA_NEW(arena, Block, workers);
    summing->values = ARENA_NEW(arena, Tally, series);
    summing->differences = ARENA_NEW(arena, Tally, series);
    summing->outside = ARENA_NEW(arena, size_t, study->scenario_count);
    shares_make(&summing->shares, study, arena);
    for (size_t worker = 0; !arena->failed && worker < workers; worker++)
        summing->blocks[worker].lines =
            ARENA_NEW(arena, double, study->scenario_count *trial_lines(study) * study->block);
    for (size_t index = 0; !arena->failed && index < series; index++) {
        tally_make(&summing->values[index], study->thresholds, study->threshold_count, arena);
        if (index >= study->output_count)
            tally_make(&summing->differences[index], &NO_CHANGE, 1, arena);
    }
    return arena_ok(arena, error);
}

static double *line_of(const Study *study, const Block *block, size_t scenario, size_t line) {
    return block->lines + (scenario * trial_lines(study) + line) * study->block;
}

static bool take_block(void *context, size_t worker, bool *got, netling_error *error) {
    Summing *summing = context;
    const Study *study = summing->study;
    const Span draws = {summing->taken, size_min(study->block, study->draws - summing->taken)};
    summing->blocks[worker].draws = draws;
    summing->taken += draws.count;
    *got = draws.count > 0;
    return watch_fraction(summing->crew.watch, (double)draws.first / (double)study->draws) ||
           fail_cancelled(error);
}

static bool run_block(void *context, size_t worker, netling_error *error) {
    (void)error;
    const Summing *summing = context;
    const Study *study = summing->study;
    const Block *block = &summing->blocks[worker];
    for (size_t scenario = 0; scenario < study->scenario_count; scenario++)
        trial_run(&summing->crew.trials[worker], &study->scenarios[scenario], PLAIN_MIX,
                  block->draws, line_of(study, block, scenario, 0), study->block);
    return true;
}

static bool tally_block(void *context, size_t worker, netling_error *error) {
    (void)error;
    const Summing *summing = context;
    const Study *study = summing->study;
    const Block *block = &summing->blocks[worker];
    const size_t count = block->draws.count;
    for (size_t scenario = 0, series = 0; scenario < study->scenario_count; scenario++) {
        const double *flags = line_of(study, block, scenario, study->output_count);
        size_t outside = 0;
        for (size_t draw = 0; draw < count; draw++)
            outside += flags[draw] > 0;
        summing->outside[scenario] += outside;
        for (size_t output = 0; output < study->output_count; output++, series++) {
            double *line = line_of(study, block, scenario, output);
            const double *first = line_of(study, block, 0, output);
            tally_add(&summing->values[series], line, count);
            if (!scenario)
                continue;
            for (size_t draw = 0; draw < count; draw++)
                line[draw] -= first[draw];
            tally_add(&summing->differences[series], line, count);
        }
    }
    return true;
}

static double chance_error(double chance, size_t count) {
    return sqrt(chance * (1 - chance) / (double)count);
}

/* Scenarios share their bins, so that they can be drawn over each other. */
static Range common_range(const Study *study, const Tally *tallies, size_t first, size_t output) {
    Range range = range_empty();
    for (size_t scenario = first; scenario < study->scenario_count; scenario++) {
        const Tally *tally = &tallies[scenario * study->output_count + output];
        range = range_join(range, (Range){tally_quantile(tally, HISTOGRAM_TAIL),
                                          tally_quantile(tally, 1 - HISTOGRAM_TAIL)});
    }
    const double margin = range.least < range.most ? 0 : fmax(fabs(range.most), 1) / HISTOGRAM_BINS;
    return (Range){range.least - margin, range.most + margin};
}

static json_t *histogram_json(const Tally *tally, Range range) {
    json_t *counts = json_array();
    const size_t below = tally_below(tally, range.least);
    size_t counted = below;
    for (size_t bin = 1; bin <= HISTOGRAM_BINS; bin++) {
        const double edge = bin == HISTOGRAM_BINS ? nextafter(range.most, INFINITY)
                                                  : range.least + (range.most - range.least) *
                                                                      (double)bin / HISTOGRAM_BINS;
        const size_t reached = size_max(tally_below(tally, edge), counted);
        json_push(&counts, json_integer((json_int_t)(reached - counted)));
        counted = reached;
    }
    return json_pack("{so so so sI sI}", "min", json_measure(range.least), "max",
                     json_measure(range.most), "counts", counts, "below", (json_int_t)below,
                     "above", (json_int_t)(tally->count - counted));
}

static json_t *distribution_json(const Study *study, const Tally *tally, Range range) {
    json_t *quantiles = json_array();
    json_t *above = json_array();
    for (const double *level = study->levels; level < study->levels + study->level_count; level++) {
        const double slack = chance_error(*level, tally->count);
        const double error =
            (tally_quantile(tally, *level + slack) - tally_quantile(tally, *level - slack)) / 2;
        json_push(&quantiles, json_pack("{sf so so}", "level", *level, "value",
                                        json_measure(tally_quantile(tally, *level)), "error",
                                        json_measure(error)));
    }
    for (size_t mark = 0; mark < tally->threshold_count; mark++) {
        const double chance = (double)tally->above[mark] / (double)tally->count;
        json_push(&above, json_pack("{sf so so}", "threshold", tally->thresholds[mark], "chance",
                                    json_measure(chance), "error",
                                    json_measure(chance_error(chance, tally->count))));
    }
    const double deviation = tally_deviation(tally);
    return json_pack("{so so so so so so so sI so}", "mean", json_measure(tally_mean(tally)),
                     "mean_error", json_measure(deviation / sqrt((double)tally->count)), "sd",
                     json_measure(deviation), "min", json_measure(tally_quantile(tally, 0)), "max",
                     json_measure(tally_quantile(tally, 1)), "quantiles", quantiles, "above", above,
                     "empty", (json_int_t)(study->draws - tally->count), "histogram",
                     histogram_json(tally, range));
}

static json_t *shares_json(const Summing *summing, const Scenario *scenario, size_t output) {
    const Study *study = summing->study;
    json_t *shares = json_array();
    for (size_t factor = 0; study->share_draws && factor <= noise_factor(study); factor++) {
        const Share *share = share_at(&summing->shares, study, factor, output);
        const char *kind = factor < study_inputs(study)   ? "input"
                           : factor < noise_factor(study) ? "rows"
                                                          : "error";
        if (factor_varies(study, scenario, factor))
            json_push(&shares, json_pack("{ss ss so so so so}", "name", factor_name(study, factor),
                                         "kind", kind, "first", json_measure(share->first.value),
                                         "first_error", json_measure(share->first.error), "total",
                                         json_measure(share->total.value), "total_error",
                                         json_measure(share->total.error)));
    }
    return shares;
}

static json_t *scenario_json(const Summing *summing, size_t index, const Range *ranges) {
    const Study *study = summing->study;
    const Scenario *scenario = &study->scenarios[index];
    if (study->share_draws)
        shares_find(&summing->shares, summing->crew, scenario);
    json_t *outputs = json_array();
    for (size_t output = 0; output < study->output_count; output++, ranges += 2) {
        const size_t series = index * study->output_count + output;
        json_t *json = json_pack("{ss}", "name", study->output_names[output]);
        json_merge(&json, distribution_json(study, &summing->values[series], ranges[0]));
        json_merge(
            &json,
            json_pack("{so so}", "shares", shares_json(summing, scenario, output), "difference",
                      index ? distribution_json(study, &summing->differences[series], ranges[1])
                            : json_null()));
        json_push(&outputs, json);
    }
    return json_pack("{ss sf so}", "name", scenario->name, "outside",
                     (double)summing->outside[index] / (double)study->draws, "outputs", outputs);
}

static json_t *report_json(Summing *summing) {
    const Study *study = summing->study;
    Range *ranges = ARENA_NEW(&summing->arena, Range, 2 * study->output_count);
    if (!ranges)
        return NULL;
    for (size_t series = 0; series < study->scenario_count * study->output_count; series++) {
        tally_finish(&summing->values[series]);
        tally_finish(&summing->differences[series]);
    }
    for (size_t output = 0; output < study->output_count; output++) {
        ranges[2 * output] = common_range(study, summing->values, 0, output);
        ranges[2 * output + 1] = common_range(study, summing->differences, 1, output);
    }
    watch_stage(summing->crew.watch, "apportioning");
    json_t *scenarios = json_array();
    for (size_t index = 0; index < study->scenario_count; index++)
        json_push(&scenarios, scenario_json(summing, index, ranges));
    return json_pack("{so}", "scenarios", scenarios);
}

json_t *summarise_study(const Study *study, const netling_options *options, Watch *watch,
                        netling_error *error) {
    Summing summing = {study,
                       .crew = {.pool = pool_new(threads_wanted(options), watch), .watch = watch}};
    const Pipeline pipeline = {take_block, run_block, tally_block, .context = &summing};
    const bool ran = prepare(&summing, error) && pipeline_run(&pipeline, summing.crew.pool, error);
    json_t *report = ran ? report_json(&summing) : NULL;
    pool_free(summing.crew.pool);
    arena_free(&summing.arena);
    if (!ran || (report && !watch->cancelled))
        return report;
    json_decref(report);
    (watch->cancelled ? fail_cancelled : fail_memory)(error);
    return NULL;
}
