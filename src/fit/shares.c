/* Weighing kinds of member by their held-out outputs: stacking (Wolpert 1992; Breiman 1996). */
#include "fit/shares.h"
#include "fit/knob.h"

#include <math.h>

enum { MOST_SWEEPS = 40 };
static const double FINEST_STEP = 0.002;
/* Keeps logits from growing without end when every held-out row is classed rightly. */
#define MOST_TOTAL KNOB("MT", 1.5)

bool stack_make(Stack *stack, const Kernels *kernels, const Samples *samples, Rows rows,
                size_t outputs, size_t kinds, Arena *arena, netling_error *error) {
    const size_t stride = round_up(rows.count, MOST_LANES);
    const size_t lines = samples->width - samples->target;
    float *truth = ARENA_NEW(arena, float, lines *stride);
    *stack = (Stack){.kernels = kernels,
                     .size = outputs * stride,
                     .blended = ARENA_NEW(arena, float, outputs *stride)};
    for (size_t kind = 0; kind < kinds; kind++)
        stack->outputs[kind] = ARENA_NEW(arena, float, stack->size);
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
                                     .deltas = ARENA_NEW(arena, float, stack->size)};
    return arena_ok(arena, error);
}

double stack_loss(const Stack *stack, const double *shares, size_t kinds) {
    for (size_t kind = 0; kind < kinds; kind++)
        stack->kernels->blend(stack->blended, kind > 0, stack->outputs[kind], (float)shares[kind],
                              stack->size);
    Errors errors = {0};
    stack->kernels->compare(&stack->comparison, &errors);
    return (stack->comparison.loss == LOSS_SQUARED || !KNOB("BRIER", 1) ? errors.loss
                                                                        : errors.squares) /
           errors.weight;
}

/* Moves `amount` from one kind to another, or scales them all if the two are the same. */
static bool try_move(const Stack *stack, double *shares, size_t kinds, size_t from, size_t to,
                     double amount, double *loss) {
    double moved[MOST_KINDS];
    double total = 0;
    for (size_t kind = 0; kind < kinds; kind++)
        total += moved[kind] = shares[kind] * (from == to ? 1 + amount : 1);
    if (from != to) {
        amount = fmin(amount, moved[from]);
        moved[from] -= amount;
        moved[to] += amount;
    }
    double tried = amount != 0 && total <= MOST_TOTAL ? stack_loss(stack, moved, kinds) : INFINITY;
    if (!(tried < *loss))
        return false;
    for (size_t kind = 0; kind < kinds; kind++)
        shares[kind] = moved[kind];
    *loss = tried;
    return true;
}

/* A compass search. Trading shares between kinds follows the narrow valley that their likeness
 * makes. */
double stack_weigh(const Stack *stack, double *shares, size_t kinds) {
    size_t open[MOST_KINDS];
    size_t count = 0;
    for (size_t kind = 0; kind < kinds; kind++) {
        if (shares[kind] > 0)
            open[count++] = kind;
    }
    for (size_t index = 0; index < count; index++)
        shares[open[index]] = 1 / (double)count;
    double loss = stack_loss(stack, shares, kinds);
    double step = 0.25;
    for (size_t sweep = 0; sweep < MOST_SWEEPS && step >= FINEST_STEP; sweep++) {
        bool moved = try_move(stack, shares, kinds, 0, 0, step, &loss) ||
                     try_move(stack, shares, kinds, 0, 0, -step, &loss);
        for (size_t pair = 0; pair < count * count; pair++) {
            if (pair / count != pair % count)
                moved |= try_move(stack, shares, kinds, open[pair / count], open[pair % count],
                                  step, &loss);
        }
        step /= moved ? 1 : 2;
    }
    return loss;
}
