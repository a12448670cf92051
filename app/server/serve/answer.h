/* Writing answers, and the journal's rows. */
#pragma once

#include "../bytes.h"
#include "message.h"
#include "rows.h"

typedef struct {
    const netling_model *model;
    const netling_options *options; /* as given to the predictor */
    const double *values;
    size_t rows;
} Predictions;

void write_predictions(Bytes *out, Format format, size_t version, const Predictions *predictions);

/* These two have no CSV form, and give JSON for it. A receipt is an object of numbers and truths;
 * `model` is NULL unless its weights go with it. */
void write_weights(Bytes *out, Format format, size_t version, const netling_model *model);
void write_receipt(Bytes *out, Format format, json_t *receipt, const netling_model *model);

/* A JSON list of the rows as they were sent, but with just the model's columns. */
void write_rows(Bytes *out, const netling_model *model, const Rows *rows);
void write_json_string(Bytes *out, const char *text);
