/* A message's rows as cells in a model's terms. */
#pragma once

#include "netling.h"

#include <jansson.h>

typedef struct {
    double *cells; /* row by row */
    size_t count, width;
    const json_t **fields; /* where each cell came from; NULL unless rows_read made them */
} Rows;

/* Takes the inputs, or with `labelled` the targets too. Free the rows even if it fails. */
bool rows_read(Rows *rows, const netling_model *model, const json_t *list, bool labelled,
               netling_error *error);
void rows_free(Rows *rows);

static inline double *row_at(const Rows *rows, size_t row) {
    return rows->cells + row * rows->width;
}

size_t column_count(const netling_model *model);
/* Past the last, one with no name. */
netling_column column_at(const netling_model *model, size_t index);
/* Whether cells mean the same to both. */
bool have_same_columns(const netling_model *one, const netling_model *other);
/* Why a row with targets cannot be learnt from, or NULL. `column` is then the one at fault. */
const char *row_lack(const double *row, size_t inputs, size_t width, size_t *column);
