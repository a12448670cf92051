/* A model's own error, as something to draw: normal on the scale on which the target was fitted,
 * and as wide as makes the prediction interval hold its share. */
#pragma once

#include "base/normal.h"
#include "model/model.h"

/* The half-widths of an interval in one standard deviation; 0 for a model without intervals. */
static inline double noise_unit(const Model *model) {
    const double level = json_measure_or(json_object_get(model->report, "level"), 0);
    return model->targets && level > 0 && level < 1 ? 1 / normal_quantile((1 + level) / 2) : 0;
}

/* `predicted` is a value and the ends of its interval. A bound may have cut one end short, so the
 * longer side gives the half-width. */
static inline double noise_added(const Target *target, const double predicted[3], double widths) {
    double value = predicted[0];
    const double up = target->logged ? predicted[2] / value : predicted[2] - value;
    const double down = target->logged ? value / predicted[1] : value - predicted[1];
    const double reach = (up + down + fabs(up - down)) / 2; /* the greater, with no branch */
    if (!isfinite(reach))
        return value;
    value = target->logged ? value * pow(reach, widths) : value + reach * widths;
    value = value < target->least ? target->least : value;
    return value > target->most ? target->most : value;
}
