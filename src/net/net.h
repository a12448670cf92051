/* The shape of a network: named layers, joined in any forward pattern.
 *
 * Weights are kept apart, in one flat vector: each layer's biases in layer order, then each
 * connection as [to][from] in the order made, then the lookup tables. */
#pragma once

#include "base/arena.h"
#include "base/random.h"
#include "kernel/kernel.h"
#include "net/foreign.h"

enum { MOST_LAYERS = 1000 };

typedef enum {
    LAYER_INPUT,
    LAYER_HIDDEN,
    LAYER_OUTPUT,
    LAYER_CONTEXT, /* holds what its source held one row earlier */
    LAYER_ROLE_COUNT
} LayerRole;

typedef struct {
    const char *name;
    size_t size;
    LayerRole role;
    Activation activation;
    size_t source;          /* of a context layer */
    bool frozen;            /* its biases */
    const Foreign *foreign; /* of an imported layer, whose `activation` is then linear */
    float sum_limit;        /* for that */

    /* Set by net_finish. Input layers lie together, first, and so do output layers, last. */
    size_t unit, bias;
} Layer;

typedef struct {
    size_t from, to;
    bool frozen;
    size_t offset; /* set by net_finish */
} Connection;

typedef struct {
    Layer *layers;
    Connection *connections;
    Lookup *lookups;
    size_t layer_count, connection_count, lookup_count;
    size_t lookup_layer; /* the hidden layer that the lookups feed */
    float flat_spot;     /* added to the slope of each sigmoid unit (Fahlman 1988) */

    /* Set by net_finish. */
    size_t *order; /* the layers that compute, each after all that feed it */
    size_t order_count;
    size_t input_count, output_count, unit_count, widest;
    size_t bias_count, dense_count, weight_count; /* each includes the one before */
    bool recurrent;
} Net;

extern const char *const ACTIVATION_NAMES[ACTIVATION_COUNT];
extern const char *const LAYER_ROLE_NAMES[LAYER_ROLE_COUNT];
/* ACTIVATION_COUNT for an unknown name. */
Activation activation_named(const char *name);

static inline bool layer_computes(const Layer *layer) {
    return layer->role == LAYER_HIDDEN || layer->role == LAYER_OUTPUT;
}

static inline const char *layer_function_name(const Layer *layer) {
    return layer->foreign ? layer->foreign->name : ACTIVATION_NAMES[layer->activation];
}

static inline size_t connection_size(const Net *net, const Connection *connection) {
    return net->layers[connection->from].size * net->layers[connection->to].size;
}

/* Roughly what one row costs, in multiplications. */
static inline size_t net_effort(const Net *net) {
    return net->dense_count + 12 * net->unit_count + 256 * net->lookup_count;
}

/* Checks the layers, connections and lookups that the caller filled in, and lays them out. */
bool net_finish(Net *net, Arena *arena, netling_error *error);

/* Fills in a chain of layers, given their sizes from input to output. Call net_finish next. */
bool net_chain(Net *net, const size_t *sizes, size_t count, Activation hidden, Activation output,
               Arena *arena, netling_error *error);

/* How many weights lead into each unit of a layer. */
size_t net_fan_in(const Net *net, size_t layer);
bool net_feeds_any(const Net *net, size_t layer);

/* Random starting weights that suit each layer's activation and standardised inputs. */
void net_randomize(const Net *net, float *weights, Random *random);
/* Zeroes the weights into the output layers, so that the net starts by predicting their biases. */
void net_silence(const Net *net, float *weights);
