/* The weights that a message carries: a list for each of a model's networks. */
#pragma once

#include "netling.h"

#include <jansson.h>

size_t weight_count(const netling_model *model);
/* A copy of the model with those weights. */
netling_model *weights_read(const netling_model *model, const json_t *networks,
                            netling_error *error);
