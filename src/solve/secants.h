/* What recent steps have shown of the curvature: the two-loop recursion of L-BFGS (Nocedal 1980).
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { MOST_SECANTS = 16 };

/* Step i and the change that it made to the gradient are lines i % MOST_SECANTS of the arrays. */
typedef struct {
    size_t size; /* of each line */
    float *steps, *changes;
    size_t count; /* ever added */
} Secants;

/* Ignores a step along which the loss does not curve upward. */
void secants_add(Secants *secants, const float *weights, const float *new_weights,
                 const float *gradient, const float *new_gradient);
/* The direction to go in. Returns the loss's slope along it. */
double secants_direction(const Secants *secants, const float *gradient, double *direction);
