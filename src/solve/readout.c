/* Solving the weights into a linear output layer. */
#include "solve/readout.h"

#include <math.h>
#include <string.h>

/* The layer that holds every output, if the loss is quadratic in all its weights; else NULL. */
static const Layer *linear_output(const Objective *objective) {
    const Net *net = objective->net;
    const size_t last = net->order[net->order_count - 1];
    const Layer *layer = &net->layers[last];
    bool suits = objective->samples->loss == LOSS_SQUARED && !net->recurrent &&
                 layer->role == LAYER_OUTPUT && layer->size == net->output_count &&
                 layer->activation == ACTIVATION_LINEAR && !layer->frozen;
    for (size_t index = 0; index < net->connection_count; index++)
        suits &= !(net->connections[index].to == last && net->connections[index].frozen);
    return suits ? layer : NULL;
}

static bool feeds_output(const Net *net, const Connection *connection) {
    return net->layers[connection->to].role == LAYER_OUTPUT;
}

/* The bias's ones and the values that feed the outputs, then each output's residual; all times the
 * root of the row's weight. */
static void derive(const Objective *objective, Workspace *workspace, const float *weights,
                   size_t part, const CurvatureScratch *scratch) {
    (void)weights, (void)part;
    const Net *net = objective->net;
    const Pass *pass = &workspace->pass;
    const size_t stride = pass->stride;
    const float *targets = workspace->tile + objective->samples->target * stride;
    const float *roots = memcpy(scratch->lines, scratch->roots, stride * sizeof *roots);
    float *line = scratch->lines + stride;
    for (size_t index = 0; index < net->connection_count; index++) {
        const Layer *from = &net->layers[net->connections[index].from];
        if (feeds_output(net, &net->connections[index])) {
            pass->kernels->scale_lines(pass_layer(pass, from), from->size, roots, stride, line);
            line += from->size * stride;
        }
    }
    for (size_t at = 0; at < net->output_count * stride; at++)
        line[at] = scratch->outputs[at] - targets[at];
    pass->kernels->scale_lines(line, net->output_count, roots, stride, line);
}

bool readout_make(Readout *readout, const Objective *objective, size_t rows, Arena *arena,
                  netling_error *error) {
    const Net *net = objective->net;
    const Layer *layer = linear_output(objective);
    *readout = (Readout){0};
    const size_t size = layer ? 1 + net_fan_in(net, (size_t)(layer - net->layers)) : 0;
    if (!layer || rows < size)
        return true;
    readout->curvature = (Curvature){.objective = objective,
                                     .derive = derive,
                                     .parts = 1,
                                     .weights = size,
                                     .sides = layer->size};
    readout->places = ARENA_NEW(arena, size_t, size * layer->size);
    readout->change = ARENA_NEW(arena, double, size);
    if (!curvature_make(&readout->curvature, rows, false, arena, error))
        return false;
    for (size_t output = 0; output < layer->size; output++) {
        readout->places[readout->count++] = layer->bias + output;
        for (size_t index = 0; index < net->connection_count; index++) {
            const Connection *connection = &net->connections[index];
            size_t units = feeds_output(net, connection) ? net->layers[connection->from].size : 0;
            for (size_t unit = 0; unit < units; unit++)
                readout->places[readout->count++] = connection->offset + output * units + unit;
        }
    }
    return true;
}

void readout_solve(Readout *readout, float *weights, Rows rows, double damping, double penalty) {
    Curvature *curvature = &readout->curvature;
    const size_t size = curvature->weights;
    curvature_measure(curvature, weights, rows, 1);
    if (!curvature_factor(curvature, damping + penalty))
        return;
    for (size_t output = 0; output < curvature->sides; output++) {
        const size_t *places = readout->places + output * size;
        for (size_t index = 0; index < size; index++)
            readout->change[index] =
                curvature_side(curvature, output, index) + penalty * weights[places[index]];
        curvature_solve(curvature, readout->change);
        for (size_t index = 0; index < size; index++)
            weights[places[index]] -= (float)readout->change[index];
    }
}
