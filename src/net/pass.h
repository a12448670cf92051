/* Running one tile of rows through a network, forward and backward. */
#pragma once

#include "net/net.h"

/* One thread's scratch space. Each array is a tile with a line for each unit. */
typedef struct {
    const Kernels *kernels;
    size_t rows, stride;
    const float *inputs; /* the input layers' lines, and any that lookups read */
    float *values;
    float *slopes, *deltas; /* NULL unless made for learning */
    float *by_row;          /* one layer, transposed */
    const float *flipped;   /* from pass_flip, for the net in hand; or NULL */
} Pass;

/* The pass serves any net with no more units, and no wider layer, than `largest`. */
void pass_make(Pass *pass, const Kernels *kernels, const Net *largest, bool learning, Arena *arena);
/* Sets the stride for the next tile, which has at most TILE_ROWS rows. */
void pass_resize(Pass *pass, size_t rows);

/* A copy of the connections as [from][to], with which a tile of one row runs much faster. */
const float *pass_flip(const Net *net, const float *weights, Arena *arena);

/* Returns the outputs' lines. */
float *pass_forward(Pass *pass, const Net *net, const float *weights);
/* The same bits sooner, for a caller that will look at no other layer. */
const float *pass_outputs(Pass *pass, const Net *net, const float *weights);

/* The caller writes the derivatives by the outputs here, then calls pass_backward. */
float *pass_output_deltas(const Pass *pass, const Net *net);
/* Leaves the derivative by each computing unit's sum in `deltas`, and by each input if asked. */
void pass_backward(Pass *pass, const Net *net, const float *weights, bool to_inputs);
/* After pass_backward: the sum over rows, added or stored. Frozen weights are left alone. */
void pass_gradient(Pass *pass, const Net *net, float *gradient, bool add);
/* After pass_backward: each row's own derivatives, a line for each of net->dense_count weights. */
void pass_jacobian(const Pass *pass, const Net *net, float *lines);

const float *pass_layer(const Pass *pass, const Layer *layer);

/* A recurrent net takes one row at a time. Between rows its context layers copy their sources; a
 * new sequence starts them at one half. */
void pass_remember(Pass *pass, const Net *net);
void pass_forget(Pass *pass, const Net *net);
