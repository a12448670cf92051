/* Plain twins of the kernels for activations, losses and lookup tables. */
#include "../plain.h"
#include "trial.h"

enum { MOST_OUTPUTS = 7, MOST_TABLES = 19 };

void try_activate(const Kernels *set) {
    const Activation activation = (Activation)pick(0, ACTIVATION_COUNT - 1);
    const size_t count = pick_stride(set);
    float *values = floats(count, toss() ? 4 : pow(10, uniform(-3, 4)));
    float *slopes = toss() ? floats(count, 1) : NULL;
    /* SiLU multiplies its gate's error by as much as 16. */
    const double tolerance = activation == ACTIVATION_SILU ? 1e-5 : 1.5e-6;
    remember();
    for (size_t at = 0; at < count; at++) {
        double sum = values[at], step = 1e-6 * fabs(sum) + 1e-9;
        double rise =
            plain_activation(activation, sum + step) - plain_activation(activation, sum - step);
        expect(&values[at], plain_activation(activation, sum), tolerance);
        if (slopes)
            expect(&slopes[at], rise / (2 * step), tolerance);
    }
    set->activate(activation, values, slopes, count);
}

static void read_row(const float *tile, size_t count, size_t stride, double *row) {
    for (size_t line = 0; line < count; line++)
        row[line] = tile[line * stride];
}

void try_softmax(const Kernels *set) {
    const size_t classes = pick(1, MOST_OUTPUTS), stride = pick_stride(set);
    float *tile = floats(classes * stride, toss() ? 3 : 200);
    remember();
    for (size_t row = 0; row < stride; row++) {
        double logits[MOST_OUTPUTS];
        read_row(tile + row, classes, stride, logits);
        for (size_t line = 0; line < classes; line++)
            expect(&tile[line * stride + row],
                   plain_prediction(LOSS_SOFTMAX, logits, classes, line), 1e-6);
    }
    set->softmax(tile, classes, stride);
}

static Comparison random_comparison(const Kernels *set) {
    const Loss loss = (Loss)pick(0, LOSS_COUNT - 1);
    const size_t outputs = loss == LOSS_LOGISTIC ? 1 : pick(1, MOST_OUTPUTS);
    const size_t stride = pick_stride(set);
    float *targets = floats(outputs * stride, 2), *weights = floats(stride, 2);
    for (size_t row = 0; row < stride; row++) {
        weights[row] = fmaxf(weights[row], 0);
        if (loss != LOSS_SQUARED)
            targets[row] = (float)pick(0, loss == LOSS_LOGISTIC ? 1 : outputs - 1);
    }
    Comparison comparison = {
        .loss = loss, .outputs = outputs, .stride = stride, .targets = targets, .weights = weights};
    comparison.values = floats(outputs * stride, toss() ? 3 : 100);
    comparison.units = loss == LOSS_SQUARED && toss() ? floats(outputs, 3) : NULL;
    comparison.deltas = floats(outputs * stride, 1);
    return comparison;
}

void try_compare(const Kernels *set) {
    const Comparison c = random_comparison(set);
    Errors *errors = (Errors *)doubles(sizeof(Errors) / sizeof(double), 1);
    Errors sum = *errors;
    remember();
    for (size_t row = 0; row < c.stride; row++) {
        double outputs[MOST_OUTPUTS] = {0}, targets[MOST_OUTPUTS] = {0}, weight = c.weights[row];
        read_row(c.values + row, c.outputs, c.stride, outputs);
        read_row(c.targets + row, c.outputs, c.stride, targets);
        sum.loss += weight * plain_loss(c.loss, outputs, c.outputs, targets);
        sum.weight += weight;
        for (size_t output = 0; output < c.outputs; output++) {
            double miss = plain_miss(c.loss, outputs, c.outputs, targets, output);
            sum.squares += weight * pow(miss * (c.units ? c.units[output] : 1), 2);
            expect(&c.deltas[output * c.stride + row], weight * miss, 2e-6);
        }
    }
    expect(&errors->loss, sum.loss, 5e-6);
    expect(&errors->squares, sum.squares, 5e-6);
    expect(&errors->weight, sum.weight, 1e-6);
    set->compare(&c, errors);
}

/* Positions also fall off both ends of their tables, and some are NaN. */
static Lookups random_lookups(const Kernels *set, Lookup *tables, size_t *weight_count) {
    enum { LINES = 3 };
    const size_t count = pick(1, MOST_TABLES), width = MOST_LANES * pick(1, 5);
    const size_t rows = pick(1, TILE_ROWS), stride = round_up(rows, set->lanes);
    float *positions = floats(LINES * stride, 6);
    positions[pick(0, LINES * stride - 1)] = NAN;
    *weight_count = MOST_LANES;
    for (Lookup *table = tables; table < tables + count; table++) {
        *table = (Lookup){.offset = *weight_count, .entries = pick(2, 6)};
        table->input = pick(0, LINES - 1);
        table->scale = toss() ? 1 : (float)uniform(0.2, 1);
        *weight_count += table->entries * width;
    }
    return (Lookups){tables, count, width, positions, rows, stride};
}

/* Where the lower of a row's two vectors starts in the weights. */
static size_t lower_vector(const Lookups *lookups, const Lookup *table, size_t row, double *share) {
    float position = lookups->positions[table->input * lookups->stride + row];
    return table->offset + plain_entry(table, position, share) * lookups->width;
}

void try_look_up(const Kernels *set) {
    Lookup tables[MOST_TABLES];
    size_t weight_count;
    const Lookups lookups = random_lookups(set, tables, &weight_count);
    const float *weights = floats(weight_count, 1);
    float *sums = floats(lookups.stride * lookups.width, 1);
    remember();
    for (size_t at = 0; at < lookups.stride * lookups.width; at++) {
        const size_t row = at / lookups.width, unit = at % lookups.width;
        double sum = 0, share;
        for (size_t table = 0; row < lookups.rows && table < lookups.count; table++) {
            const float *lower = weights + lower_vector(&lookups, &tables[table], row, &share);
            sum += (1 - share) * lower[unit] + share * lower[lookups.width + unit];
        }
        expect(&sums[at], sum, 3e-6);
    }
    set->look_up(&lookups, weights, sums);
}

void try_look_back(const Kernels *set) {
    Lookup tables[MOST_TABLES];
    size_t weight_count;
    const Lookups lookups = random_lookups(set, tables, &weight_count);
    const float *deltas = floats(lookups.rows * lookups.width, 1);
    float *gradient = floats(weight_count, 1);
    double *added = doubles(weight_count, 0);
    for (size_t at = 0; at < lookups.rows * lookups.count; at++) {
        const size_t row = at / lookups.count;
        double share;
        double *lower = added + lower_vector(&lookups, &tables[at % lookups.count], row, &share);
        for (size_t unit = 0; unit < lookups.width; unit++) {
            lower[unit] += (1 - share) * deltas[row * lookups.width + unit];
            lower[lookups.width + unit] += share * deltas[row * lookups.width + unit];
        }
    }
    remember();
    for (size_t at = 0; at < weight_count; at++)
        expect(&gradient[at], gradient[at] + added[at], added[at] ? 1e-5 : 0);
    set->look_back(&lookups, deltas, gradient);
}
