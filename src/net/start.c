/* Random starting weights. */
#include "net/net.h"

#include <math.h>
#include <string.h>

static void fill_uniform(float *weights, size_t count, double limit, Random *random) {
    for (size_t index = 0; index < count; index++)
        weights[index] = (float)(limit * (2 * random_uniform(random) - 1));
}

static bool sees_inputs(const Net *net, size_t layer) {
    for (size_t index = 0; index < net->connection_count; index++) {
        const Connection *connection = &net->connections[index];
        if (connection->to == layer && net->layers[connection->from].role == LAYER_INPUT)
            return true;
    }
    return false;
}

/* The typical length of the vector of weights into one unit. */
static double starting_length(const Net *net, size_t index) {
    const Layer *layer = &net->layers[index];
    if (layer->role == LAYER_OUTPUT)
        return 0.5;
    if (layer->activation != ACTIVATION_TANH && layer->activation != ACTIVATION_SIGMOID)
        return 1;
    double width = layer->activation == ACTIVATION_SIGMOID ? 2 : 1; /* of its rise */
    if (!sees_inputs(net, index))
        return width;
    /* Nguyen and Widrow (1990): many units on few inputs each take a slice of the range. */
    double slices = pow((double)layer->size, 1 / (double)net_fan_in(net, index));
    return width * fmin(0.4 * slices, 4);
}

/* Standardised inputs reach well past 1, and so should the centres of tanh units. */
static double bias_reach(const Net *net, size_t index) {
    return starting_length(net, index) *
           (net->layers[index].activation == ACTIVATION_TANH ? 1.5 : 1);
}

void net_randomize(const Net *net, float *weights, Random *random) {
    memset(weights, 0, net->weight_count * sizeof *weights);
    for (size_t index = 0; index < net->layer_count; index++) {
        const Layer *layer = &net->layers[index];
        if (layer->role == LAYER_HIDDEN && sees_inputs(net, index))
            fill_uniform(weights + layer->bias, layer->size, bias_reach(net, index), random);
    }
    for (size_t index = 0; index < net->connection_count; index++) {
        const Connection *connection = &net->connections[index];
        double limit = starting_length(net, connection->to) *
                       sqrt(3 / (double)net_fan_in(net, connection->to));
        fill_uniform(weights + connection->offset, connection_size(net, connection), limit, random);
    }
}

void net_silence(const Net *net, float *weights) {
    for (size_t index = 0; index < net->connection_count; index++) {
        const Connection *connection = &net->connections[index];
        if (net->layers[connection->to].role == LAYER_OUTPUT)
            memset(weights + connection->offset, 0,
                   connection_size(net, connection) * sizeof *weights);
    }
}
