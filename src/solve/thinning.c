/* A group lasso (Yuan and Lin 2006) whose pull fades for the larger groups, so that it biases the
 * inputs that matter very little. */
#include "solve/thinning.h"

#include <math.h>
#include <string.h>

/* A table has many more weights with which to fit noise. */
static const float TABLE_PULL = 2;

/* Turns each group's mean square into the share of its weights to keep. */
static void find_keeps(float *groups, size_t count, float pull) {
    static const float TINY = 1e-20F;
    float mean = TINY;
    for (size_t group = 0; group < count; group++)
        mean += groups[group] / (float)count;
    for (size_t group = 0; group < count; group++)
        groups[group] =
            fmaxf(1 - pull / (sqrtf(groups[group] + TINY) * (1 + groups[group] / mean)), 0);
}

static void thin_dense(const Net *net, float *weights, float pull, float *groups) {
    const size_t inputs = net->layers[net->connections->from].size;
    const size_t units = net->layers[net->connections->to].size;
    float *matrix = weights + net->connections->offset;
    const float share = 1 / (float)units;
    memset(groups, 0, inputs * sizeof *groups);
    for (const float *line = matrix; line < matrix + units * inputs; line += inputs) {
        for (size_t input = 0; input < inputs; input++)
            groups[input] += share * line[input] * line[input];
    }
    find_keeps(groups, inputs, pull);
    for (float *line = matrix; line < matrix + units * inputs; line += inputs) {
        for (size_t input = 0; input < inputs; input++)
            line[input] *= groups[input];
    }
}

static void thin_tables(const Kernels *kernels, const Net *net, float *weights, float pull,
                        float *groups) {
    const size_t width = net->layers[net->lookup_layer].size;
    for (size_t index = 0; index < net->lookup_count; index++) {
        const float *table = weights + net->lookups[index].offset;
        size_t size = net->lookups[index].entries * width;
        kernels->dots(table, 1, table, size, &groups[index], 1, false);
        groups[index] /= (float)size;
    }
    find_keeps(groups, net->lookup_count, pull);
    for (size_t index = 0; index < net->lookup_count; index++) {
        float *table = weights + net->lookups[index].offset;
        kernels->blend(table, groups[index], table, 0, net->lookups[index].entries * width);
    }
}

void thin_inputs(const Trainer *trainer, float distance, float *scratch) {
    const Objective *objective = &trainer->objective;
    /* By chance alone, a useless input's gradient has a mean of this share of its size. */
    double chance = sqrt((double)trainer->plan.batch / (double)trainer->rows.count);
    float pull = (float)(trainer->plan.thinning * chance * distance);
    thin_dense(objective->net, trainer->weights, pull, scratch);
    thin_tables(objective->kernels, objective->net, trainer->weights, TABLE_PULL * pull, scratch);
}
