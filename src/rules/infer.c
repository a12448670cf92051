/* Applying fuzzy rules to a tile of rows. Each loop runs along the rows, and has no branches. */
#include "rules/infer.h"

/* A bracket leaves at most an OR and an AND waiting. */
enum { STACK_LINES = 2 * (DEEPEST_CONDITION + 2) };

Inference *inference_make(const Rules *rules, Arena *arena) {
    const Inference inference = {.rules = rules,
                                 .inputs = ARENA_NEW(arena, Degrees, rules->input_count),
                                 .outputs = ARENA_NEW(arena, Degrees, rules->output_count),
                                 .memberships = ARENA_NEW(arena, Degrees, rules->term_count),
                                 .stack = ARENA_NEW(arena, Degrees, STACK_LINES),
                                 .lines = ARENA_NEW(arena, const double *, STACK_LINES),
                                 .channels = ARENA_NEW(arena, Degrees, rules->channel_count),
                                 .ramps = ARENA_NEW(arena, Ramp, rules->channel_count),
                                 .bends = ARENA_NEW(arena, double, rules->channel_count + 1)};
    return arena_copy(arena, &inference, 1, sizeof inference);
}

static double lesser(double a, double b) {
    return a < b ? a : b;
}

static double greater(double a, double b) {
    return a > b ? a : b;
}

/* Each stretch sets the rows that lie past its start. At an upright edge, the top counts. */
static void find_membership(const Term *term, const double *restrict values, size_t rows,
                            double *restrict degrees) {
    for (size_t row = 0; row < rows; row++)
        degrees[row] = term->corners->y;
    for (size_t index = 1; index < term->corner_count; index++) {
        const Corner from = term->corners[index - 1];
        const Corner to = term->corners[index];
        const double slope = (to.y - from.y) / (to.x - from.x);
        const double start =
            to.y > from.y && !isfinite(slope) ? nextafter(from.x, -INFINITY) : from.x;
        const double steepness = isfinite(slope) ? slope : 0;
        for (size_t row = 0; row < rows; row++) {
            const double degree = to.y + steepness * lesser(values[row] - to.x, 0);
            degrees[row] = values[row] > start ? lesser(greater(degree, 0), 1) : degrees[row];
        }
    }
}

void inference_start(Inference *inference, size_t rows, bool any_missing) {
    inference->any_missing = any_missing;
    const Rules *rules = inference->rules;
    inference->rows = rows;
    for (size_t index = 0; index < rules->term_count; index++) {
        const Variable *variable = &rules->variables[rules->terms[index].variable];
        if (!variable->is_output)
            find_membership(&rules->terms[index], inference->inputs[variable->place], rows,
                            inference->memberships[index]);
    }
}

static void join_lines(Operator join, const double *a, const double *b, size_t rows,
                       double *joined) {
    for (size_t row = 0; join == JOIN_MIN && row < rows; row++)
        joined[row] = lesser(a[row], b[row]);
    for (size_t row = 0; join == JOIN_MAX && row < rows; row++)
        joined[row] = greater(a[row], b[row]);
    for (size_t row = 0; join == JOIN_PROD && row < rows; row++)
        joined[row] = a[row] * b[row];
    for (size_t row = 0; join == JOIN_ASUM && row < rows; row++)
        joined[row] = a[row] + b[row] - a[row] * b[row];
    for (size_t row = 0; join == JOIN_BDIF && row < rows; row++)
        joined[row] = greater(a[row] + b[row] - 1, 0);
    for (size_t row = 0; join == JOIN_BSUM && row < rows; row++)
        joined[row] = lesser(a[row] + b[row], 1);
}

static const double *without_missing(const Inference *inference, const Rule *rule,
                                     const double *degrees) {
    const Rules *rules = inference->rules;
    double *kept = inference->stack[0];
    memmove(kept, degrees, inference->rows * sizeof *kept);
    for (const RuleStep *step = rules->steps + rule->steps.first;
         step < rules->steps + rule->steps.first + rule->steps.count; step++) {
        if (step->kind != STEP_TERM)
            continue;
        const double *values =
            inference->inputs[rules->variables[rules->terms[step->term].variable].place];
        for (size_t row = 0; row < inference->rows; row++)
            kept[row] = isnan(values[row]) ? 0 : kept[row];
    }
    return kept;
}

const double *inference_condition(Inference *inference, const Rule *rule) {
    const RuleStep *steps = inference->rules->steps + rule->steps.first;
    const double **lines = inference->lines;
    size_t top = 0;
    lines[0] = inference->memberships[steps->term];
    for (const RuleStep *step = steps + 1; step < steps + rule->steps.count; step++) {
        if (step->kind == STEP_TERM) {
            lines[++top] = inference->memberships[step->term];
            continue;
        }
        top -= step->kind != STEP_NOT;
        double *result = inference->stack[top];
        for (size_t row = 0; step->kind == STEP_NOT && row < inference->rows; row++)
            result[row] = 1 - lines[top][row];
        if (step->kind != STEP_NOT)
            join_lines(step->kind == STEP_AND ? rule->conjunction : rule->disjunction, lines[top],
                       lines[top + 1], inference->rows, result);
        lines[top] = result;
    }
    return inference->any_missing ? without_missing(inference, rule, lines[0]) : lines[0];
}

static void feed_channel(const Inference *inference, const Conclusion *conclusion,
                         const double *restrict degrees) {
    const Rules *rules = inference->rules;
    const bool is_highest =
        rules->variables[rules->terms[conclusion->term].variable].accumulation == JOIN_MAX;
    const double weight = conclusion->weight;
    const size_t rows = inference->rows;
    double *restrict channel = inference->channels[conclusion->channel];
    for (size_t row = 0; is_highest && row < rows; row++)
        channel[row] = greater(channel[row], weight * degrees[row]);
    for (size_t row = 0; !is_highest && row < rows; row++)
        channel[row] += weight * degrees[row];
}

/* Areas, and their moments about the start of the output's range. */
typedef struct {
    Degrees areas, moments;
} Masses;

/* Adds what lies under a slope, and between two heights. */
static void add_layer(Masses *restrict masses, const Strip *strip, const Slope *slope,
                      double origin, const double *restrict bottoms, const double *restrict tops,
                      size_t rows) {
    const double low = lesser(slope->left, slope->right);
    const double high = greater(slope->left, slope->right);
    const double per_height = high - low > 1e-100 ? 1 / (high - low) : 0;
    const double width = strip->right - strip->left;
    const double foot = (slope->left < slope->right ? strip->left : strip->right) - origin;
    const double run = slope->left < slope->right ? width : -width;
    for (size_t row = 0; row < rows; row++) {
        const double bottom = lesser(bottoms[row], high);
        const double top = lesser(tops[row], high);
        /* A rectangle, less the triangle that the slope leaves open beside its foot. */
        const double open_bottom = greater(bottom - low, 0);
        const double open_top = greater(top - low, 0);
        const double squares = (open_top * open_top - open_bottom * open_bottom) * per_height;
        const double cubes =
            (open_top * open_top * open_top - open_bottom * open_bottom * open_bottom) *
            per_height * per_height;
        const double area = width * (top - bottom - squares * 0.5);
        masses->areas[row] += area;
        masses->moments[row] +=
            foot * area + width * run * ((top - bottom) * 0.5 - cubes * (1.0 / 6));
    }
}

/* In a strip, each clipped term adds only what lies above the clips of the terms over it. */
static void weigh_layers(const Inference *inference, const Variable *output, Masses *masses) {
    const Rules *rules = inference->rules;
    for (size_t index = 0; index < output->strips.count; index++) {
        const Strip *strip = &rules->strips[output->strips.first + index];
        Degrees heights[2];
        memset(heights[0], 0, sizeof *heights);
        for (size_t layer = 0; layer < strip->slopes.count; layer++) {
            const Slope *slope = &rules->slopes[strip->slopes.first + layer];
            const double *bottoms = heights[layer % 2];
            double *tops = heights[1 - layer % 2];
            join_lines(JOIN_MAX, bottoms, inference->channels[slope->channel], inference->rows,
                       tops);
            add_layer(masses, strip, slope, output->range.least, bottoms, tops, inference->rows);
        }
    }
}

static double singleton_of(const Rules *rules, size_t channel) {
    return rules->terms[rules->channels[channel].term].corners->x;
}

static double most_height(const Variable *output) {
    return output->accumulation == JOIN_BSUM ? 1 : INFINITY;
}

static void weigh_singletons(const Inference *inference, const Variable *output,
                             Masses *restrict masses) {
    const double most = most_height(output);
    const size_t rows = inference->rows;
    for (size_t channel = output->channels.first;
         channel < output->channels.first + output->channels.count; channel++) {
        const double place = singleton_of(inference->rules, channel) - output->range.least;
        const double *restrict heights = inference->channels[channel];
        for (size_t row = 0; row < rows; row++) {
            masses->areas[row] += lesser(heights[row], most);
            masses->moments[row] += lesser(heights[row], most) * place;
        }
    }
}

static double highest_singleton(const Inference *inference, const Variable *output, size_t row) {
    double best = NAN;
    double highest = 0;
    for (size_t channel = output->channels.first;
         channel < output->channels.first + output->channels.count; channel++) {
        const double height = lesser(inference->channels[channel][row], most_height(output));
        const double place = singleton_of(inference->rules, channel);
        if (height > highest ||
            (height == highest && (output->method == METHOD_LM ? place < best : place > best)))
            best = place;
        highest = greater(highest, height);
    }
    return best;
}

static void defuzzify(const Inference *inference, const Variable *output) {
    double *values = inference->outputs[output->place];
    if (output->method != METHOD_COGS && !output->is_layered) {
        const bool has_singletons = inference->rules->terms[output->terms.first].is_singleton;
        for (size_t row = 0; row < inference->rows; row++)
            values[row] =
                (has_singletons ? highest_singleton : defuzzify_outline)(inference, output, row);
        return;
    }
    Masses masses = {0};
    (output->is_layered ? weigh_layers : weigh_singletons)(inference, output, &masses);
    for (size_t row = 0; row < inference->rows; row++)
        values[row] = output->range.least + masses.moments[row] / masses.areas[row];
}

void inference_conclude(Inference *inference) {
    const Rules *rules = inference->rules;
    memset(inference->channels, 0, rules->channel_count * sizeof(Degrees));
    for (const Rule *rule = rules->rules; rule < rules->rules + rules->rule_count; rule++) {
        const double *degrees = inference_condition(inference, rule);
        for (size_t index = 0; index < rule->conclusions.count; index++)
            feed_channel(inference, &rules->conclusions[rule->conclusions.first + index], degrees);
    }
    for (const Variable *variable = rules->variables;
         variable < rules->variables + rules->variable_count; variable++) {
        if (variable->is_output)
            defuzzify(inference, variable);
    }
}
