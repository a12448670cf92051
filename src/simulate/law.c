/* The distributions that a scenario can draw from, each by its inverse. */
#include "simulate/law.h"

#include "base/arithmetic.h"
#include "base/normal.h"

static void apply_normal(const Law *law, bool are_normal, double *cells, size_t count) {
    const double mean = law->parameters[0];
    const double deviation = law->parameters[1];
    if (!are_normal)
        normal_quantiles(cells, count);
    for (size_t index = 0; index < count; index++)
        cells[index] = mean + deviation * cells[index];
    for (size_t index = 0; law->kind == LAW_LOGNORMAL && index < count; index++)
        cells[index] = exp(cells[index]);
}

static void apply_uniform(const Law *law, double *cells, size_t count) {
    const double least = law->parameters[0];
    const double span = law->parameters[1] - least;
    for (size_t index = 0; index < count; index++)
        cells[index] = least + span * cells[index];
}

static void apply_triangular(const Law *law, double *cells, size_t count) {
    const double ends[2] = {law->parameters[0], law->parameters[2]};
    const double span = ends[1] - ends[0];
    const double rising = (law->parameters[1] - ends[0]) / span;
    const double spans[2] = {span, -span};
    for (size_t index = 0; index < count; index++) {
        const size_t side = cells[index] >= rising;
        const double area = ((double)side - cells[index]) * ((double)side - rising);
        cells[index] = ends[side] + spans[side] * sqrt(area);
    }
}

static double chosen(const Law *law, double chance) {
    size_t first = 0;
    for (size_t left = law->count; left > 1; left -= left / 2)
        first += left / 2 * (law->limits[first + left / 2 - 1] <= chance);
    return law->values[first];
}

void law_apply(const Law *law, bool are_normal, double *cells, size_t count) {
    if (law->kind == LAW_NORMAL || law->kind == LAW_LOGNORMAL) {
        apply_normal(law, are_normal, cells, count);
        return;
    }
    for (size_t index = 0; are_normal && index < count; index++)
        cells[index] = normal_chance(cells[index]);
    if (law->kind == LAW_UNIFORM)
        apply_uniform(law, cells, count);
    if (law->kind == LAW_TRIANGULAR)
        apply_triangular(law, cells, count);
    for (size_t index = 0; law->kind == LAW_CHOICE && index < count; index++)
        cells[index] = chosen(law, cells[index]);
    for (size_t index = 0; law->kind == LAW_SAMPLE && index < count; index++)
        cells[index] =
            law->values[size_min((size_t)(cells[index] * (double)law->count), law->count - 1)];
}
