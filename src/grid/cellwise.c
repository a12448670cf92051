/* Operations on each cell by itself: reclass and blend. */
#include "base/number.h"
#include "base/text.h"
#include "grid/job.h"

/* Values from `low` up to `high` become `result`. A range holds its low end and not its high one.
 */
typedef struct {
    double low, high, result;
    bool is_for_voids;
} Rule;

typedef struct {
    Rule *rules;
    size_t count;
} Rules;

static bool read_number(Text text, double otherwise, double *value) {
    text = text_trim(text);
    *value = otherwise;
    return text.length ? number_scan(text.start, text_end(text), value) == text_end(text)
                       : !isnan(otherwise);
}

static bool is_word(Text text, const char *word) {
    return text_equal_any_case(text_trim(text), text_of(word));
}

/* VALUE=NEW, LOW:HIGH=NEW with either end open, or none=NEW; NEW may be none. */
static bool read_rule(Text text, Rule *rule) {
    const char *equals = memchr(text.start, '=', text.length);
    if (!equals)
        return false;
    const Text from = text_between(text.start, equals);
    const Text to = text_between(equals + 1, text_end(text));
    const char *colon = memchr(from.start, ':', from.length);
    *rule = (Rule){NAN, NAN, NAN, is_word(from, "none")};
    if (!is_word(to, "none") && !read_number(to, NAN, &rule->result))
        return false;
    if (!colon)
        return rule->is_for_voids ||
               (read_number(from, NAN, &rule->low) && read_number(from, NAN, &rule->high));
    return read_number(text_between(from.start, colon), -INFINITY, &rule->low) &&
           read_number(text_between(colon + 1, equals), INFINITY, &rule->high) &&
           rule->low < rule->high;
}

/* The 0.1 of a rule must meet the 0.1 of a raster of floats. */
static bool matches(const Rule *rule, double value, bool is_float) {
    if (isnan(value))
        return rule->is_for_voids;
    if (is_float)
        return (float)value == (float)rule->low ||
               ((float)value > (float)rule->low && (float)value < (float)rule->high);
    return value == rule->low || (value > rule->low && value < rule->high);
}

static bool reclass(const GridJob *job, size_t worker, const Piece *piece, netling_error *error) {
    (void)worker, (void)error;
    const Rules *rules = job->plan;
    const Rule *end = rules->rules + rules->count;
    for (size_t index = 0; index < window_cells(piece->window); index++) {
        double value = cell_at(piece->layers[0], index);
        const Rule *rule = rules->rules;
        while (rule < end && !matches(rule, value, !piece->layers[0].doubles))
            rule++;
        piece->bands[index] = (float)(rule < end ? rule->result : value);
    }
    return true;
}

static bool read_rules(GridJob *job, Rules *rules, netling_error *error) {
    const char *list = option_text(job->options, OPTION_RULES);
    if (!list)
        return fail(error, NETLING_BAD_OPTION, "reclass needs --rules, such as 0:10=1,10:=2");
    rules->rules = ARENA_NEW(&job->stack.arena, Rule, strlen(list) + 1);
    for (Text item; rules->rules && list_next(&list, &item); rules->count++) {
        Rule *rule = &rules->rules[rules->count];
        if (!read_rule(item, rule))
            return fail(error, NETLING_BAD_OPTION,
                        "--rules takes VALUE=NEW or LOW:HIGH=NEW, not \"%.*s\"", TEXT_SHOWN(item));
    }
    return arena_ok(&job->stack.arena, error);
}

json_t *grid_reclass(GridJob *job, netling_error *error) {
    Rules rules = {0};
    if (!job_add_inputs(job, true, error) || !read_rules(job, &rules, error))
        return NULL;
    job->stack.layers->nearest = true;
    return job_open(job, NULL, NULL, error) ? job_sweep(job, reclass, &rules, error) : NULL;
}

static bool blend(const GridJob *job, size_t worker, const Piece *piece, netling_error *error) {
    (void)worker, (void)error;
    const double *weights = job->plan;
    for (size_t index = 0; index < window_cells(piece->window); index++) {
        double sum = 0;
        for (size_t layer = 0; layer < job->operands; layer++)
            sum += weights[layer] * cell_at(piece->layers[layer], index);
        piece->bands[index] = (float)sum;
    }
    return true;
}

json_t *grid_blend(GridJob *job, netling_error *error) {
    const char *list = option_text(job->options, OPTION_WEIGHTS);
    if (!job_add_inputs(job, false, error))
        return NULL;
    double *weights = ARENA_NEW(&job->stack.arena, double, job->operands);
    if (!arena_ok(&job->stack.arena, error))
        return NULL;
    for (size_t layer = 0; layer < job->operands; layer++) {
        weights[layer] = 1;
        job->stack.layers[layer].nearest = job->stack.layers[layer].band->legend.count > 0;
    }
    if (list && !read_numbers(list, weights, job->operands)) {
        fail(error, NETLING_BAD_OPTION, "--weights takes a number for each of the %zu layers",
             job->operands);
        return NULL;
    }
    return job_open(job, NULL, NULL, error) ? job_sweep(job, blend, weights, error) : NULL;
}
