/* Checking a network's shape, and laying out its units and weights. */
#include "net/net.h"

#include "base/arithmetic.h"

#include <string.h>

/* Lookup kernels index the weights with 32 bits. */
enum { MOST_UNITS = 1 << 24, MOST_WEIGHTS = 1 << 28 };

const char *const ACTIVATION_NAMES[] = {"linear", "tanh", "sigmoid", "relu", "silu"};
const char *const LAYER_ROLE_NAMES[] = {"input", "hidden", "output", "context"};

Activation activation_named(const char *name) {
    Activation activation = 0;
    while (activation < ACTIVATION_COUNT && strcmp(name, ACTIVATION_NAMES[activation]) != 0)
        activation++;
    return activation;
}

size_t net_fan_in(const Net *net, size_t layer) {
    size_t fan_in = 0;
    for (size_t index = 0; index < net->connection_count; index++) {
        if (net->connections[index].to == layer)
            fan_in += net->layers[net->connections[index].from].size;
    }
    return fan_in;
}

bool net_feeds_any(const Net *net, size_t layer) {
    for (size_t index = 0; index < net->connection_count; index++) {
        if (net->connections[index].from == layer)
            return true;
    }
    return false;
}

static const char *layer_fault(const Net *net, size_t index) {
    const Layer *layer = &net->layers[index];
    if (layer->size == 0 || layer->size > MOST_UNITS)
        return "needs from 1 to 16 million units";
    if (layer_computes(layer) != (net_fan_in(net, index) > 0))
        return layer_computes(layer) ? "has no connection into it" : "cannot take a connection";
    if (layer->role == LAYER_HIDDEN && !net_feeds_any(net, index))
        return "has no connection out of it";
    if (layer->role == LAYER_CONTEXT &&
        (layer->source >= net->layer_count || net->layers[layer->source].size != layer->size ||
         net->layers[layer->source].role == LAYER_CONTEXT))
        return "must copy an ordinary layer of its own size";
    return NULL;
}

static bool check_shape(const Net *net, netling_error *error) {
    if (net->layer_count > MOST_LAYERS || net->connection_count > 10 * MOST_LAYERS)
        return fail(error, NETLING_BAD_OPTION, "a network can have %d layers and %d connections",
                    MOST_LAYERS, 10 * MOST_LAYERS);
    for (size_t index = 0; index < net->connection_count; index++) {
        if (size_max(net->connections[index].from, net->connections[index].to) >= net->layer_count)
            return fail(error, NETLING_BAD_OPTION, "a connection names no layer");
    }
    for (size_t index = 0; index < net->layer_count; index++) {
        const char *fault = layer_fault(net, index);
        if (fault)
            return fail(error, NETLING_BAD_OPTION, "layer \"%s\" %s", net->layers[index].name,
                        fault);
    }
    bool usable = !net->lookup_count || (net->lookup_layer < net->layer_count &&
                                         net->layers[net->lookup_layer].role == LAYER_HIDDEN &&
                                         net->layers[net->lookup_layer].size % MOST_LANES == 0);
    for (size_t index = 0; index < net->lookup_count; index++)
        usable &= net->lookups[index].entries >= 2 && net->lookups[index].entries <= MOST_UNITS;
    return usable || fail(error, NETLING_BAD_OPTION, "a lookup table does not fit its layer");
}

/* Kahn's algorithm. */
static bool sort_layers(Net *net, Arena *arena, netling_error *error) {
    size_t *waiting = ARENA_NEW(arena, size_t, net->layer_count);
    size_t *queue = ARENA_NEW(arena, size_t, net->layer_count);
    if (!arena_ok(arena, error))
        return false;
    for (size_t index = 0; index < net->connection_count; index++)
        waiting[net->connections[index].to]++;
    size_t queued = 0;
    for (size_t layer = 0; layer < net->layer_count; layer++) {
        if (!waiting[layer])
            queue[queued++] = layer;
    }
    net->order = queue + queued;
    net->order_count = net->layer_count - queued;
    for (size_t next = 0; next < queued; next++) {
        for (size_t index = 0; index < net->connection_count; index++) {
            const Connection *connection = &net->connections[index];
            if (connection->from == queue[next] && --waiting[connection->to] == 0)
                queue[queued++] = connection->to;
        }
    }
    return queued == net->layer_count ||
           fail(error, NETLING_BAD_OPTION, "the connections form a loop; use a context layer");
}

static size_t place_units(Net *net, LayerRole role) {
    size_t before = net->unit_count;
    for (Layer *layer = net->layers; layer < net->layers + net->layer_count; layer++) {
        if (layer->role == role) {
            layer->unit = net->unit_count;
            net->unit_count += layer->size;
            net->widest = size_max(net->widest, layer->size);
        }
    }
    return net->unit_count - before;
}

static void place_weights(Net *net) {
    size_t count = 0;
    for (Layer *layer = net->layers; layer < net->layers + net->layer_count; layer++) {
        layer->bias = count;
        count += layer_computes(layer) ? layer->size : 0;
    }
    net->bias_count = count;
    for (size_t index = 0; index < net->connection_count; index++) {
        net->connections[index].offset = count;
        count += connection_size(net, &net->connections[index]);
    }
    net->dense_count = count;
    for (size_t index = 0; index < net->lookup_count && count <= MOST_WEIGHTS; index++) {
        /* Tables are read a whole cache line at a time. */
        net->lookups[index].offset = count = round_up(count, MOST_LANES);
        count += net->lookups[index].entries * net->layers[net->lookup_layer].size;
    }
    net->weight_count = count;
}

bool net_finish(Net *net, Arena *arena, netling_error *error) {
    if (!check_shape(net, error) || !sort_layers(net, arena, error))
        return false;
    net->unit_count = net->widest = 0;
    net->input_count = place_units(net, LAYER_INPUT);
    net->recurrent = place_units(net, LAYER_CONTEXT) > 0;
    place_units(net, LAYER_HIDDEN);
    net->output_count = place_units(net, LAYER_OUTPUT);
    place_weights(net);
    if (!net->input_count || !net->output_count)
        return fail(error, NETLING_BAD_OPTION, "a network needs an input and an output layer");
    return net->weight_count <= MOST_WEIGHTS ||
           fail(error, NETLING_BAD_OPTION, "the network has %zu weights, and the limit is %d",
                net->weight_count, MOST_WEIGHTS);
}

bool net_chain(Net *net, const size_t *sizes, size_t count, Activation hidden, Activation output,
               Arena *arena, netling_error *error) {
    *net = (Net){.layers = ARENA_NEW(arena, Layer, count),
                 .connections = ARENA_NEW(arena, Connection, count - 1),
                 .layer_count = count,
                 .connection_count = count - 1};
    if (!arena_ok(arena, error))
        return false;
    net->layers[0] = (Layer){.name = "input", .size = sizes[0], .role = LAYER_INPUT};
    for (size_t index = 1; index < count; index++) {
        bool last = index + 1 == count;
        net->layers[index] = (Layer){
            .name = last ? "output" : arena_format(arena, "hidden%zu", index),
            .size = sizes[index],
            .role = last ? LAYER_OUTPUT : LAYER_HIDDEN,
            .activation = last ? output : hidden,
        };
        net->connections[index - 1] = (Connection){.from = index - 1, .to = index};
    }
    return arena_ok(arena, error);
}
