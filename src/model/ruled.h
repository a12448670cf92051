/* A model that is a set of fuzzy rules. It has no members, no features and no intervals. */
#pragma once

#include "model/predictor.h"
#include "rules/infer.h"

/* Fills in a new model from the Fuzzy Control Language. `path` may be NULL. */
bool model_of_rules(Model *model, Text text, const char *path, netling_error *error);

/* What predictor_run does for such a model. */
void predict_by_rules(Predictor *predictor, Cases cases, double *predictions);
/* Adds the names of the rules that fire for one row, each with its strength. */
void explain_row(Predictor *predictor, const Values *columns, size_t row, Buffer *text);
/* Fails unless the model is of rules. */
bool check_explainable(const Model *model, netling_error *error);
