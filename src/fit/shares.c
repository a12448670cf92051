/* Weighing kinds of member by their held-out outputs: stacking (Wolpert 1992; Breiman 1996). */
#include "fit/shares.h"

#include <math.h>
#include <string.h>

enum { MOST_SWEEPS = 30 };
static const double FINEST_STEP = 0.01;
static const double LEAST_SHARE = 0.04; /* of the sum; a smaller one is not worth a member */
/* The upper limit keeps logits from growing without end when every row is classed rightly. */
static const double LEAST_SUM = 1e-3, MOST_SUM = 1.5;
/* With this many rows, the search is trusted as much as each kind's own error. */
static const double DOUBTFUL_ROWS = 500;
/* A kind whose own loss is worse than the best by this share counts 1/e as much. */
static const double LOSS_SCALE = 0.1;

bool stack_make(Stack *stack, const Kernels *kernels, const Samples *samples, Rows rows,
                size_t outputs, Arena *arena, netling_error *error) {
    const size_t stride = round_up(rows.count, MOST_LANES);
    const size_t lines = samples->width - samples->target;
    float *truth = ARENA_NEW(arena, float, lines *stride);
    float *deltas = ARENA_NEW(arena, float, outputs *stride);
    *stack = (Stack){.kernels = kernels,
                     .rows = rows.count,
                     .size = outputs * stride,
                     .spare_weights = ARENA_NEW(arena, float, stride),
                     .blended = ARENA_NEW(arena, float, outputs *stride)};
    if (!arena_ok(arena, error))
        return false;
    kernels->transpose(samples->records + samples->target, samples->width, rows.items, rows.count,
                       lines, truth, stride);
    stack->comparison = (Comparison){.loss = samples->loss,
                                     .outputs = outputs,
                                     .stride = stride,
                                     .values = stack->blended,
                                     .targets = truth,
                                     .weights = truth + (lines - 1) * stride,
                                     .deltas = deltas};
    return true;
}

float *stack_open(Stack *stack, KindId kind, Arena *arena) {
    return stack->outputs[kind] = ARENA_NEW(arena, float, stack->size);
}

/* The squared error of a blend: of numbers, or of probabilities. */
static double blend_loss(const Stack *stack, const double *shares) {
    memset(stack->blended, 0, stack->size * sizeof *stack->blended);
    for (KindId kind = 0; kind < KIND_COUNT; kind++) {
        if (shares[kind] > 0)
            stack->kernels->blend(stack->blended, 1, stack->outputs[kind], (float)shares[kind],
                                  stack->size);
    }
    Errors errors = {0};
    stack->kernels->compare(&stack->comparison, &errors);
    double loss =
        (stack->comparison.loss == LOSS_SQUARED ? errors.loss : errors.squares) / errors.weight;
    return isnan(loss) ? INFINITY : loss;
}

static double sum_of(const double *shares) {
    double sum = 0;
    for (KindId kind = 0; kind < KIND_COUNT; kind++)
        sum += shares[kind];
    return sum;
}

static void scale_to(double *shares, double sum) {
    const double factor = sum / sum_of(shares);
    for (KindId kind = 0; kind < KIND_COUNT; kind++)
        shares[kind] *= factor;
}

/* Shares that follow from each kind's own loss. They are crude, but hardly fit the noise. */
static void share_by_merit(const Stack *stack, double *shares) {
    double least = INFINITY;
    for (KindId kind = 0; kind < KIND_COUNT; kind++) {
        double alone[KIND_COUNT] = {0};
        alone[kind] = 1;
        shares[kind] = stack->outputs[kind] ? blend_loss(stack, alone) : INFINITY;
        least = fmin(least, shares[kind]);
    }
    for (KindId kind = 0; kind < KIND_COUNT; kind++) {
        bool best = stack->outputs[kind] && shares[kind] == least;
        shares[kind] = best ? 1 : fmax(exp((1 - shares[kind] / least) / LOSS_SCALE), 0);
    }
    scale_to(shares, 1);
}

typedef struct {
    double shares[KIND_COUNT];
    double loss;
} Blend;

static bool adopt_if_better(const Stack *stack, Blend *blend, Blend tried) {
    tried.loss = blend_loss(stack, tried.shares);
    if (!(tried.loss < blend->loss))
        return false;
    *blend = tried;
    return true;
}

static bool try_scaling(const Stack *stack, Blend *blend, double factor) {
    Blend tried = *blend;
    scale_to(tried.shares, fmax(fmin(factor * sum_of(tried.shares), MOST_SUM), LEAST_SUM));
    return adopt_if_better(stack, blend, tried);
}

static bool try_trade(const Stack *stack, Blend *blend, KindId from, KindId to, double step) {
    Blend tried = *blend;
    double amount = fmin(step * sum_of(tried.shares), tried.shares[from]);
    tried.shares[from] -= amount;
    tried.shares[to] += amount;
    return amount > 0 && from != to && stack->outputs[to] && adopt_if_better(stack, blend, tried);
}

/* A compass search. Trading shares between kinds follows the narrow valley that their likeness
 * makes. */
static void search(const Stack *stack, Blend *blend) {
    double step = 0.25;
    blend->loss = blend_loss(stack, blend->shares);
    for (size_t sweep = 0; sweep < MOST_SWEEPS && step >= FINEST_STEP; sweep++) {
        bool moved = try_scaling(stack, blend, 1 + step) || try_scaling(stack, blend, 1 - step);
        for (size_t pair = 0; pair < (size_t)KIND_COUNT * KIND_COUNT; pair++)
            moved |= try_trade(stack, blend, pair / KIND_COUNT, pair % KIND_COUNT, step);
        step /= moved ? 1 : 2;
    }
}

/* How much of a blend of numbers to believe, given that chance alone would make one seem to explain
 * a few rows' worth of variance (after James and Stein 1961). */
static double credibility(const Stack *stack, double loss) {
    static const double CHANCE_ROWS = 6;
    const double gain = blend_loss(stack, (double[KIND_COUNT]){0}) - loss;
    return gain > 0 ? 1 - pow(CHANCE_ROWS * loss / (gain * (double)stack->rows), 2) : 0;
}

void stack_weigh(const Stack *stack, double shares[KIND_COUNT]) {
    Blend found;
    share_by_merit(stack, shares);
    memcpy(found.shares, shares, sizeof found.shares);
    search(stack, &found);

    const double sum = sum_of(found.shares);
    const double doubt = DOUBTFUL_ROWS / (DOUBTFUL_ROWS + (double)stack->rows);
    for (KindId kind = 0; kind < KIND_COUNT; kind++) {
        double share = doubt * shares[kind] + (1 - doubt) * found.shares[kind] / sum;
        shares[kind] = share >= LEAST_SHARE ? share : 0;
    }
    const bool numbers = stack->comparison.loss == LOSS_SQUARED;
    scale_to(shares, fmax(sum * (numbers ? credibility(stack, found.loss) : 1), LEAST_SUM));
}

void stack_weigh_without(const Stack *stack, Span rows, double shares[KIND_COUNT]) {
    Stack rest = *stack;
    rest.comparison.weights = memcpy(stack->spare_weights, stack->comparison.weights,
                                     stack->comparison.stride * sizeof(float));
    memset(stack->spare_weights + rows.first, 0, rows.count * sizeof(float));
    stack_weigh(&rest, shares);
}
