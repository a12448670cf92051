/* Predictions as columns to add to a table. */
#pragma once

#include "model/model.h"
#include "table/stream.h"

/* model_width of them; NULL if memory runs out. */
AddedColumn *prediction_columns(const Model *model, bool bare, Arena *arena);
