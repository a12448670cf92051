/* Running a network built by hand, forward for its outputs and backward for their slopes. */
#include "hand/hand.h"

#include <string.h>

/* Starts a tile whose first row holds the net's activations, and whose spare lanes are clear. */
static void load_activations(Hand *net, size_t rows) {
    Pass *pass = &net->pass;
    pass_resize(pass, rows);
    memset(pass->values, 0, net->shape.unit_count * pass->stride * sizeof(float));
    for (size_t unit = 0; unit < net->shape.unit_count; unit++)
        pass->values[unit * pass->stride] = net->activations[unit];
}

static void load_inputs(Hand *net, const double *inputs, size_t rows) {
    const size_t width = net->shape.input_count;
    load_activations(net, rows);
    for (size_t row = 0; row < rows; row++) {
        for (size_t unit = 0; unit < width; unit++)
            net->pass.values[unit * net->pass.stride + row] = (float)inputs[row * width + unit];
    }
}

static void copy_row(const Pass *pass, size_t row, size_t units, float *values) {
    for (size_t unit = 0; unit < units; unit++)
        values[unit] = pass->values[unit * pass->stride + row];
}

void hand_run(Hand *net, const double *inputs, size_t rows, double *outputs,
              const Samples *records) {
    const Net *shape = &net->shape;
    Pass *pass = &net->pass;
    for (size_t done = 0; done < rows; done += pass->rows) {
        load_inputs(net, inputs + done * shape->input_count,
                    shape->recurrent ? 1 : size_min(rows - done, TILE_ROWS));
        const float *lines = pass_forward(pass, shape, net->weights);
        for (size_t row = 0; row < pass->rows; row++) {
            for (size_t unit = 0; outputs && unit < shape->output_count; unit++)
                *outputs++ = lines[unit * pass->stride + row];
            if (records)
                copy_row(pass, row, given_units(shape), sample_record(records, done + row));
        }
        pass_remember(pass, shape);
        copy_row(pass, pass->rows - 1, shape->unit_count, net->activations);
    }
}

void netling_net_run(netling_net *net, const double *inputs, size_t rows, double *outputs) {
    hand_run(net, inputs, rows, outputs, NULL);
}

void netling_net_forget(netling_net *net) {
    load_activations(net, 1);
    pass_forget(&net->pass, &net->shape);
    copy_row(&net->pass, 0, net->shape.unit_count, net->activations);
}

/* The net with only those layers left to compute that `first` feeds, directly or not. */
static Net downstream(Hand *net, size_t first) {
    const Net *shape = &net->shape;
    Net part = *shape;
    part.order = net->order;
    part.order_count = 0;
    memset(net->reached, false, shape->layer_count * sizeof *net->reached);
    net->reached[first] = true;
    for (size_t step = 0; step < shape->order_count; step++) {
        const size_t layer = shape->order[step];
        for (size_t index = 0; index < shape->connection_count; index++) {
            const Connection *connection = &shape->connections[index];
            net->reached[layer] |= connection->to == layer && net->reached[connection->from];
        }
        if (net->reached[layer] && layer != first)
            part.order[part.order_count++] = layer;
    }
    return part;
}

bool netling_net_propagate(netling_net *net, const char *from, netling_error *error) {
    size_t first = 0;
    if (from && !hand_find_layer(net, from, &first, error))
        return false;
    const Net part = from ? downstream(net, first) : net->shape;
    load_activations(net, 1);
    pass_forward(&net->pass, &part, net->weights);
    copy_row(&net->pass, 0, part.unit_count, net->activations);
    return true;
}

void netling_net_slopes(netling_net *net, const double *inputs, double *slopes) {
    const Net *shape = &net->shape;
    Pass *pass = &net->pass;
    load_inputs(net, inputs, 1);
    pass_forward(pass, shape, net->weights);
    for (size_t output = 0; output < shape->output_count; output++) {
        float *deltas = pass_output_deltas(pass, shape);
        memset(deltas, 0, shape->output_count * pass->stride * sizeof *deltas);
        deltas[output * pass->stride] = 1;
        pass_backward(pass, shape, net->weights, true);
        for (size_t input = 0; input < shape->input_count; input++)
            *slopes++ = pass->deltas[input * pass->stride];
    }
}
