/* Tracing the outline of one row's output exactly, one straight piece after another. */
#include "base/order.h"
#include "rules/infer.h"

static const double LEVEL_SLACK = 1e-12;

typedef struct {
    const Variable *output;
    const Strip *strip; /* along which positions run from 0 to 1 */
    const Ramp *ramps;
    size_t count;

    double area, moment; /* about the start of the range */
    double highest, peak;
    double half, middle; /* of the area, once that is known, and where it is reached */
} Trace;

static void find_peak(Trace *trace, double x, double height) {
    const bool is_higher = height > trace->highest * (1 + LEVEL_SLACK);
    if (is_higher ||
        (trace->output->method == METHOD_RM && height >= trace->highest * (1 - LEVEL_SLACK)))
        trace->peak = x;
    trace->highest = is_higher ? height : trace->highest;
}

static void add_piece(Trace *trace, Corner from, Corner to) {
    const double span = trace->strip->right - trace->strip->left;
    const double left = trace->strip->left - trace->output->range.least + span * from.x;
    const double width = span * (to.x - from.x);
    const double area = width * (from.y + to.y) / 2;
    if (trace->area < trace->half && trace->area + area >= trace->half) {
        const double wanted = trace->half - trace->area;
        trace->middle =
            left +
            2 * wanted /
                (from.y + sqrt(fmax(from.y * from.y + 2 * wanted * (to.y - from.y) / width, 0)));
    }
    trace->area += area;
    trace->moment += left * area + width * width * (from.y + 2 * to.y) * (1.0 / 6);
    if (trace->output->method >= METHOD_LM) {
        find_peak(trace, left, from.y);
        find_peak(trace, left + width, to.y);
    }
}

static double height_of(const Ramp *ramp, double at) {
    const double height = ramp->start + ramp->rise * at;
    return height < ramp->cap ? height : ramp->cap;
}

static void add_sum(Trace *trace, double start, double end) {
    Corner from = {start, 0};
    Corner to = {end, 0};
    for (const Ramp *ramp = trace->ramps; ramp < trace->ramps + trace->count; ramp++) {
        from.y += height_of(ramp, start);
        to.y += height_of(ramp, end);
    }
    const double most = trace->output->accumulation == JOIN_BSUM ? 1 : INFINITY;
    if ((from.y > most) != (to.y > most)) {
        const Corner bend = {start + (end - start) * (most - from.y) / (to.y - from.y), most};
        add_piece(trace, (Corner){start, from.y < most ? from.y : most}, bend);
        from = bend;
    }
    add_piece(trace, (Corner){from.x, from.y < most ? from.y : most},
              (Corner){end, to.y < most ? to.y : most});
}

/* The highest ramp holds until the first that overtakes it, which ends higher; so this ends. */
static void add_highest(Trace *trace, double start, double end) {
    const Ramp *top = trace->ramps;
    for (const Ramp *ramp = top + 1; ramp < trace->ramps + trace->count; ramp++)
        top = height_of(ramp, start) > height_of(top, start) ? ramp : top;
    while (top) {
        const Ramp *next = NULL;
        const Corner from = {start, height_of(top, start)};
        const double last = height_of(top, end);
        double until = end;
        for (const Ramp *ramp = trace->ramps; ramp < trace->ramps + trace->count; ramp++) {
            const double lead = height_of(ramp, end) - last;
            if (lead <= 0)
                continue;
            const double lag = fabs(from.y - height_of(ramp, start));
            const double crossing = start + (end - start) * lag / (lag + lead);
            next = crossing < until ? ramp : next;
            until = crossing < until ? crossing : until;
        }
        add_piece(trace, from, (Corner){until, height_of(top, until)});
        start = until;
        top = next;
    }
}

static void trace_strip(Trace *trace, const Inference *inference, size_t row) {
    const Rules *rules = inference->rules;
    const Slope *slopes = rules->slopes + trace->strip->slopes.first;
    size_t bends = 0;
    trace->count = 0;
    for (const Slope *slope = slopes; slope < slopes + trace->strip->slopes.count; slope++) {
        const double degree = inference->channels[slope->channel][row];
        if (degree <= 0)
            continue;
        const bool clips = rules->channels[slope->channel].activation == JOIN_MIN;
        const double scale = clips ? 1 : degree;
        const Ramp ramp = {scale * slope->left, scale * (slope->right - slope->left),
                           clips ? degree : INFINITY};
        inference->ramps[trace->count++] = ramp;
        if (clips && (slope->left > degree) != (slope->right > degree))
            inference->bends[bends++] = (degree - ramp.start) / ramp.rise;
    }
    if (bends > 1)
        sort_doubles(inference->bends, bends);
    inference->bends[bends] = 1;
    for (size_t bend = 0; trace->count && bend <= bends; bend++)
        (trace->output->accumulation == JOIN_MAX ? add_highest : add_sum)(
            trace, bend ? inference->bends[bend - 1] : 0, inference->bends[bend]);
}

static Trace trace_output(const Inference *inference, const Variable *output, size_t row,
                          double half) {
    Trace trace = {.output = output, .ramps = inference->ramps, .half = half};
    for (size_t index = 0; index < output->strips.count; index++) {
        trace.strip = &inference->rules->strips[output->strips.first + index];
        trace_strip(&trace, inference, row);
    }
    return trace;
}

double defuzzify_outline(const Inference *inference, const Variable *output, size_t row) {
    const Trace trace = trace_output(inference, output, row, 0);
    if (trace.area <= 0)
        return NAN;
    if (output->method == METHOD_COA)
        return output->range.least + trace_output(inference, output, row, trace.area / 2).middle;
    return output->range.least +
           (output->method == METHOD_COG ? trace.moment / trace.area : trace.peak);
}
