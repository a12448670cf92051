/* Error measures as tables and in plain words, for fit, show and score. */
#pragma once

#include "report.h"
#include "terminal.h"

/* Adds a row of measures, under headings if it is the first. A NULL score adds nothing. */
void add_score(Grid *grid, const char *label, const json_t *score);
/* A row for each of several targets; else the same as add_score. */
void add_scores_by_target(Grid *grid, const char *label, const json_t *score);
/* What the measures mean. `level` is that of the intervals. */
void print_meaning(FILE *stream, const json_t *score, double level);
void print_confusion(FILE *stream, const json_t *score);

/* From a model's description: its errors beside the baselines, and whether it is worth having. */
void print_model_errors(FILE *stream, const json_t *model);
