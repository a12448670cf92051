/* Applying fuzzy rules to a tile of rows. */
#pragma once

#include "rules/rules.h"

enum { RULE_ROWS = 64 };
typedef double Degrees[RULE_ROWS];

/* What one rule, or several of one term, adds to an output over a strip: a line, up to a cap. */
typedef struct {
    double start, rise, cap;
} Ramp;

/* One thread's scratch space. */
typedef struct Inference {
    const Rules *rules;
    size_t rows;
    Degrees *inputs;  /* which the caller fills in, with NaN for a missing value */
    Degrees *outputs; /* NaN where no rule fires */
    bool any_missing;
    Degrees *memberships, *stack, *channels;
    const double *
        *lines; /* where each operand of a condition lies: in the stack, or a membership */
    Ramp *ramps;
    double *bends;
} Inference;

/* NULL if memory runs out. */
Inference *inference_make(const Rules *rules, Arena *arena);
/* Finds the memberships of that many rows of inputs. Then one of the next two may follow. */
void inference_start(Inference *inference, size_t rows, bool any_missing);
/* How far a rule's condition holds; 0 if it reads a missing input. Valid until the next call. */
const double *inference_condition(Inference *inference, const Rule *rule);
void inference_conclude(Inference *inference);

/* outline.c: one row's value of an output that has an area, by any method; NaN if that is 0. */
double defuzzify_outline(const Inference *inference, const Variable *output, size_t row);
