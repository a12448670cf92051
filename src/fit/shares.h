/* Weighing kinds of member by their held-out outputs. */
#pragma once

#include "fit/recipe.h"

/* Each kind's outputs on the same held-out records, and their targets, as one long tile. */
typedef struct {
    const Kernels *kernels;
    Comparison comparison;
    size_t rows, size;          /* `size` is that of one kind's outputs */
    float *outputs[KIND_COUNT]; /* NULL for a kind that takes no part */
    float *blended;
    float *spare_weights;
} Stack;

bool stack_make(Stack *stack, const Kernels *kernels, const Samples *samples, Rows rows,
                size_t outputs, Arena *arena, netling_error *error);
/* Lets a kind take part, and returns the place for its outputs. */
float *stack_open(Stack *stack, KindId kind, Arena *arena);
/* Sets each kind's share: none negative, and at least one above zero. They need not add up to 1:
 * their sum shrinks noisy numbers, and calibrates class probabilities. */
void stack_weigh(const Stack *stack, double shares[KIND_COUNT]);
/* The same as if some rows were not there, so that they can judge the result fairly. */
void stack_weigh_without(const Stack *stack, Span rows, double shares[KIND_COUNT]);
