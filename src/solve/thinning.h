/* Drawing the weights of unhelpful inputs to zero, so that a net can ignore most of a wide table.
 */
#pragma once

#include "solve/train.h"

/* Shrinks the first layer's weights, input by input, and each lookup table as a whole. `distance`
 * is how far Adam could have moved a weight since the last call. `scratch` has a float for each
 * input and for each lookup. */
void thin_inputs(const Trainer *trainer, float distance, float *scratch);
