/* Weighing kinds of member by their held-out outputs. */
#pragma once

#include "solve/objective.h"

enum { MOST_KINDS = 8 };

/* Each kind's outputs on the same held-out records, and their targets, as one long tile. */
typedef struct {
    const Kernels *kernels;
    Comparison comparison;
    size_t size; /* of one kind's outputs */
    float *outputs[MOST_KINDS];
    float *blended;
} Stack;

bool stack_make(Stack *stack, const Kernels *kernels, const Samples *samples, Rows rows,
                size_t outputs, size_t kinds, Arena *arena, netling_error *error);
/* The mean loss of a blend. */
double stack_loss(const Stack *stack, const double *shares, size_t kinds);
/* Sets the shares, none negative, of the kinds whose share is not zero, and returns the loss. They
 * need not add up to 1: their sum shrinks noisy numbers, and calibrates class probabilities. */
double stack_weigh(const Stack *stack, double *shares, size_t kinds);
