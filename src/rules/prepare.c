/* Checking parsed rules, and cutting each output into strips that can be integrated exactly. */
#include "base/order.h"
#include "rules/rules.h"

#include <stdlib.h>

enum { MOST_LAYERS = 6, MOST_WORK = 1 << 22 };

typedef struct {
    Rules *rules;
    const char *path;
    netling_error *error;
    Buffer strips, slopes, cuts;
} Cutting;

static bool settle_variable(const Cutting *cutting, Variable *variable) {
    const Term *terms = cutting->rules->terms + variable->terms.first;
    Range extent = range_empty();
    size_t singletons = 0;
    for (const Term *term = terms; term < terms + variable->terms.count; term++) {
        extent =
            range_join(extent, (Range){term->corners->x, term->corners[term->corner_count - 1].x});
        singletons += term->is_singleton;
    }
    if (variable->range.least > variable->range.most)
        variable->range = extent;
    if (variable->method == METHOD_UNSET || variable->method == METHOD_COG)
        variable->method = singletons ? METHOD_COGS : METHOD_COG;
    variable->accumulation =
        variable->accumulation == JOIN_UNSET ? JOIN_MAX : variable->accumulation;
    const char *fault = NULL;
    if (!variable->terms.count)
        fault = variable->is_output ? "has no terms; give it a DEFUZZIFY block"
                                    : "has no terms; give it a FUZZIFY block";
    else if (variable->is_output && (singletons || variable->method == METHOD_COGS) &&
             singletons < variable->terms.count)
        fault = "has singletons or the method COGS, so all its terms must be singletons";
    else if (singletons && variable->method == METHOD_COA)
        fault = "has singletons, which have no area for COA; use COGS";
    return !fault || fail_in_rules(cutting->error, cutting->path, variable->spot, "%s %s",
                                   variable->name, fault);
}

/* Clipped terms cannot be added before they are clipped; all else can. */
static size_t channel_for(Rules *rules, Variable *output, Channel wanted) {
    const bool is_shared = output->accumulation == JOIN_MAX || wanted.activation == JOIN_PROD;
    for (size_t index = output->channels.first; is_shared && index < rules->channel_count;
         index++) {
        if (rules->channels[index].term == wanted.term &&
            rules->channels[index].activation == wanted.activation)
            return index;
    }
    output->channels.count++;
    rules->channels[rules->channel_count] = wanted;
    return rules->channel_count++;
}

static void open_channels(Rules *rules, Variable *output) {
    output->channels.first = rules->channel_count;
    output->is_layered = output->method == METHOD_COG && output->accumulation == JOIN_MAX;
    for (const Rule *rule = rules->rules; rule < rules->rules + rules->rule_count; rule++) {
        for (size_t index = 0; index < rule->conclusions.count; index++) {
            Conclusion *conclusion = &rules->conclusions[rule->conclusions.first + index];
            const Term *term = &rules->terms[conclusion->term];
            if (&rules->variables[term->variable] != output)
                continue;
            conclusion->channel = channel_for(
                rules, output,
                (Channel){conclusion->term, term->is_singleton ? JOIN_PROD : rule->activation});
            output->is_layered &= rule->activation == JOIN_MIN;
        }
    }
}

/* Over a stretch that holds none of the term's corners. */
static Slope slope_of(const Term *term, double left, double right) {
    const Corner *after = term->corners;
    while (after < term->corners + term->corner_count && after->x <= left)
        after++;
    if (after == term->corners || after == term->corners + term->corner_count) {
        const double level = after == term->corners ? after->y : after[-1].y;
        return (Slope){0, level, level};
    }
    const Corner *before = after - 1;
    const double run = after->x - before->x;
    return (Slope){0, before->y + (after->y - before->y) * ((left - before->x) / run),
                   before->y + (after->y - before->y) * ((right - before->x) / run)};
}

static int compare_slopes(const void *first, const void *second) {
    const Slope *a = first;
    const Slope *b = second;
    const double gap = (b->left + b->right) - (a->left + a->right);
    return gap != 0 ? (gap > 0) - (gap < 0) : (a->channel > b->channel) - (a->channel < b->channel);
}

static void add_strip(Cutting *cutting, const Variable *output, double left, double right) {
    const Rules *rules = cutting->rules;
    Strip strip = {left, right, {BUFFER_COUNT(&cutting->slopes, Slope), 0}};
    for (size_t channel = output->channels.first;
         channel < output->channels.first + output->channels.count; channel++) {
        Slope slope = slope_of(&rules->terms[rules->channels[channel].term], left, right);
        slope.channel = channel;
        if (slope.left > 0 || slope.right > 0)
            buffer_add(&cutting->slopes, &slope, sizeof slope);
    }
    strip.slopes.count = BUFFER_COUNT(&cutting->slopes, Slope) - strip.slopes.first;
    if (!strip.slopes.count)
        return;
    qsort(BUFFER_ITEMS(&cutting->slopes, Slope) + strip.slopes.first, strip.slopes.count,
          sizeof(Slope), compare_slopes);
    buffer_add(&cutting->strips, &strip, sizeof strip);
}

/* Replaces the output's strips by those between the cuts. */
static bool cut_strips(Cutting *cutting, Variable *output, size_t first_slope) {
    double *cuts = BUFFER_ITEMS(&cutting->cuts, double);
    const size_t count = BUFFER_COUNT(&cutting->cuts, double);
    if (!buffer_ok(&cutting->cuts, cutting->error))
        return false;
    if (first_slope + count * output->channels.count > MOST_WORK)
        return fail_in_rules(cutting->error, cutting->path, output->spot,
                             "%s has too many points and rules; simplify its terms", output->name);
    sort_doubles(cuts, count);
    cutting->strips.size = output->strips.first * sizeof(Strip);
    cutting->slopes.size = first_slope * sizeof(Slope);
    for (size_t index = 1; index < count; index++) {
        if (cuts[index - 1] < cuts[index])
            add_strip(cutting, output, cuts[index - 1], cuts[index]);
    }
    output->strips.count = BUFFER_COUNT(&cutting->strips, Strip) - output->strips.first;
    return buffer_ok(&cutting->strips, cutting->error) &&
           buffer_ok(&cutting->slopes, cutting->error);
}

static void add_cut(Cutting *cutting, Range range, double x) {
    if (x >= range.least && x <= range.most)
        buffer_add(&cutting->cuts, &x, sizeof x);
}

static void cut_at_crossings(Cutting *cutting, const Strip *strip) {
    const Slope *slopes = BUFFER_ITEMS(&cutting->slopes, Slope) + strip->slopes.first;
    for (size_t first = 0; first < strip->slopes.count; first++) {
        for (size_t second = 0; second < first; second++) {
            const double left = slopes[first].left - slopes[second].left;
            const double right = slopes[first].right - slopes[second].right;
            if (left * right < 0)
                add_cut(cutting, (Range){strip->left, strip->right},
                        strip->left + (strip->right - strip->left) * left / (left - right));
        }
    }
}

static bool cut_output(Cutting *cutting, Variable *output) {
    const Term *terms = cutting->rules->terms + output->terms.first;
    const size_t first_slope = BUFFER_COUNT(&cutting->slopes, Slope);
    output->strips.first = BUFFER_COUNT(&cutting->strips, Strip);
    if (terms->is_singleton)
        return true;
    cutting->cuts.size = 0;
    add_cut(cutting, output->range, output->range.least);
    add_cut(cutting, output->range, output->range.most);
    for (const Term *term = terms; term < terms + output->terms.count; term++) {
        for (size_t corner = 0; corner < term->corner_count; corner++)
            add_cut(cutting, output->range, term->corners[corner].x);
    }
    if (!cut_strips(cutting, output, first_slope))
        return false;
    for (size_t index = 0; index < output->strips.count; index++) {
        const Strip *strip = BUFFER_ITEMS(&cutting->strips, Strip) + output->strips.first + index;
        output->is_layered &= strip->slopes.count <= MOST_LAYERS;
        if (output->is_layered)
            cut_at_crossings(cutting, strip);
    }
    return !output->is_layered || cut_strips(cutting, output, first_slope);
}

bool rules_prepare(Rules *rules, const char *path, Arena *arena, netling_error *error) {
    Cutting cutting = {.rules = rules, .path = path, .error = error};
    rules->channels = ARENA_NEW(arena, Channel, rules->conclusion_count);
    bool ok = arena_ok(arena, error);
    for (Variable *variable = rules->variables;
         ok && variable < rules->variables + rules->variable_count; variable++) {
        variable->place = variable->is_output ? rules->output_count++ : rules->input_count++;
        ok = settle_variable(&cutting, variable);
        if (ok && variable->is_output)
            open_channels(rules, variable);
        ok = ok && (!variable->is_output || cut_output(&cutting, variable));
    }
    if (ok && cutting.strips.size) {
        rules->strips = arena_copy(arena, cutting.strips.bytes, cutting.strips.size, 1);
        rules->slopes = arena_copy(arena, cutting.slopes.bytes, cutting.slopes.size, 1);
    }
    buffer_free(&cutting.strips);
    buffer_free(&cutting.slopes);
    buffer_free(&cutting.cuts);
    return ok && arena_ok(arena, error);
}
