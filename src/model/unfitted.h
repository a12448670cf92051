/* A model round a network that no table has shaped: an imported one, or an untrained one. */
#pragma once

#include "model/model.h"

/* Completes a new model whose one member is `member`, which lies in the model's arena. Columns are
 * numbers, which reach the network as they are. They are x1, x2, ... and y1, y2, ..., unless the
 * options `inputs` and `target` name them. There are no intervals, and no range of inputs. */
bool model_around(Model *model, Member member, const char *method, const netling_options *options,
                  netling_error *error);
