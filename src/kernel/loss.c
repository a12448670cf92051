/* Comparing outputs with targets, and turning logits into probabilities. */
#include "kernel/functions.h"
#include "kernel/set.h"

typedef struct {
    Vector loss, squares;
} Misses;

INLINE Vector is_class(Vector target, size_t class) {
    return choose(target == (float)class, splat(1), splat(0));
}

/* Writes the probabilities of one vector of rows. Returns the log of the sum of exp(logit - top).
 */
INLINE Vector normalize(const float *logits, size_t classes, size_t stride, float *out,
                        Vector *top) {
    *top = load(logits);
    for (size_t class = 1; class < classes; class ++)
        *top = larger(*top, load(logits + class * stride));
    Vector sum = {0};
    for (size_t class = 0; class < classes; class ++) {
        Vector odds = vector_decay(load(logits + class * stride) - *top);
        store(out + class * stride, odds);
        sum += odds;
    }
    Vector share = 1 / sum;
    for (size_t class = 0; class < classes; class ++)
        store(out + class * stride, load(out + class * stride) * share);
    return vector_log(sum);
}

void KERNEL(softmax)(float *tile, size_t classes, size_t stride) {
    Vector top;
    for (size_t row = 0; row < stride; row += LANES)
        normalize(tile + row, classes, stride, tile + row, &top);
}

static Misses compare_squared(const Comparison *c, size_t row, Vector weight) {
    Misses misses = {0};
    for (size_t output = 0, at = row; output < c->outputs; output++, at += c->stride) {
        Vector target = c->loss == LOSS_SQUARED ? load(c->targets + at)
                                                : is_class(load(c->targets + row), output);
        Vector miss = load(c->values + at) - target;
        Vector in_units = c->units ? miss * c->units[output] : miss;
        misses.loss += miss * miss * 0.5F;
        misses.squares += in_units * in_units;
        store(c->deltas + at, miss * weight);
    }
    return misses;
}

static Misses compare_logistic(const Comparison *c, size_t row, Vector weight) {
    Vector logit = load(c->values + row);
    Vector target = load(c->targets + row);
    Vector odds = vector_decay(smaller(logit, -logit)); /* of the less likely class */
    Vector unlikely = odds / (1 + odds);
    Vector miss = choose(logit > 0, (1 - target) - unlikely, unlikely - target);
    store(c->deltas + row, miss * weight);
    Vector loss = (larger(splat(0), logit) - logit * target) + vector_log(1 + odds);
    return (Misses){loss, miss * miss};
}

static Misses compare_softmax(const Comparison *c, size_t row, Vector weight) {
    Vector top;
    Misses misses = {normalize(c->values + row, c->outputs, c->stride, c->deltas + row, &top), {0}};
    for (size_t class = 0, at = row; class < c->outputs; class ++, at += c->stride) {
        Vector target = is_class(load(c->targets + row), class);
        Vector miss = load(c->deltas + at) - target;
        misses.loss += target * (top - load(c->values + at));
        misses.squares += miss * miss;
        store(c->deltas + at, miss * weight);
    }
    return misses;
}

void KERNEL(compare)(const Comparison *comparison, Errors *errors) {
    Misses total = {0};
    Vector total_weight = {0};
    for (size_t row = 0; row < comparison->stride; row += LANES) {
        Vector weight = load(comparison->weights + row);
        Misses misses = comparison->loss == LOSS_SOFTMAX ? compare_softmax(comparison, row, weight)
                        : comparison->loss == LOSS_LOGISTIC
                            ? compare_logistic(comparison, row, weight)
                            : compare_squared(comparison, row, weight);
        total.loss += misses.loss * weight;
        total.squares += misses.squares * weight;
        total_weight += weight;
    }
    errors->loss += sum_of_lanes(total.loss);
    errors->squares += sum_of_lanes(total.squares);
    errors->weight += sum_of_lanes(total_weight);
}
