/* Running one tile of rows through a network. */
#include "net/pass.h"

#include "base/arithmetic.h"

#include <string.h>

/* With this few units at either end, dot products beat transposing for a full product. */
enum { NARROW_LAYER = 3 };

void pass_make(Pass *pass, const Kernels *kernels, const Net *largest, bool learning,
               Arena *arena) {
    size_t tile = largest->unit_count * TILE_ROWS;
    *pass = (Pass){
        .kernels = kernels,
        .values = ARENA_NEW(arena, float, tile),
        .slopes = learning ? ARENA_NEW(arena, float, tile) : NULL,
        .deltas = learning ? ARENA_NEW(arena, float, tile) : NULL,
        .by_row = ARENA_NEW(arena, float, round_up(largest->widest, MOST_LANES) * TILE_ROWS),
    };
}

void pass_resize(Pass *pass, size_t rows) {
    size_t spare = pass->kernels->lanes - 1;
    pass->rows = rows;
    pass->stride = (rows + spare) & ~spare;
}

static float *lines_of(const Pass *pass, float *tile, const Layer *layer) {
    return tile + layer->unit * pass->stride;
}

const float *pass_layer(const Pass *pass, const Layer *layer) {
    return (layer->role == LAYER_INPUT ? pass->inputs : pass->values) + layer->unit * pass->stride;
}

float *pass_output_deltas(const Pass *pass, const Net *net) {
    return pass->deltas + (net->unit_count - net->output_count) * pass->stride;
}

/* Such a layer's value shows its slope, so the product alone does all its work. */
static bool is_gated(const Layer *layer) {
    return layer->activation == ACTIVATION_RELU && layer->role == LAYER_HIDDEN;
}

static bool keeps_slopes(const Layer *layer) {
    return layer_computes(layer) && (layer->foreign || layer->activation != ACTIVATION_LINEAR) &&
           !is_gated(layer);
}

static Lookups lookups_of(const Pass *pass, const Net *net) {
    return (Lookups){.tables = net->lookups,
                     .count = net->lookup_count,
                     .width = net->layers[net->lookup_layer].size,
                     .positions = pass->inputs,
                     .rows = pass->rows,
                     .stride = pass->stride};
}

/* The first connection from `start` on that leads into a layer, or out of it; or NULL. */
static const Connection *next_connection(const Net *net, const Connection *start, size_t layer,
                                         bool into) {
    for (; start < net->connections + net->connection_count; start++) {
        if ((into ? start->to : start->from) == layer)
            return start;
    }
    return NULL;
}

/* With a funnel, the sums go into that and are not kept. */
static void sum_tile(Pass *pass, const Net *net, const float *weights, size_t index,
                     const Funnel *funnel) {
    const Kernels *kernels = pass->kernels;
    const Layer *layer = &net->layers[index];
    float *values = lines_of(pass, pass->values, layer);
    bool started = net->lookup_count && index == net->lookup_layer;
    if (started) {
        Lookups lookups = lookups_of(pass, net);
        kernels->look_up(&lookups, weights, pass->by_row);
        kernels->transpose(pass->by_row, layer->size, NULL, pass->rows, layer->size, values,
                           pass->stride);
    }
    const float *bias = weights + layer->bias;
    const Connection *next = next_connection(net, net->connections, index, true);
    for (; next; started = true, bias = NULL) {
        const Layer *from = &net->layers[next->from];
        const float *matrix = weights + next->offset;
        next = next_connection(net, next + 1, index, true);
        const Product product = {
            .m = layer->size,
            .n = pass->stride,
            .k = from->size,
            .a = matrix,
            .a_i = from->size,
            .a_p = 1,
            .b = pass_layer(pass, from),
            .b_p = pass->stride,
            .c = values,
            .c_i = pass->stride,
            .bias = bias,
            .add = started,
            .finish = !next && is_gated(layer) ? FINISH_RELU : FINISH_PLAIN,
            .factor = NULL,
        };
        if (funnel && !next)
            kernels->funnel(&product, funnel);
        else
            kernels->product(&product);
    }
}

const float *pass_flip(const Net *net, const float *weights, Arena *arena) {
    float *flipped = ARENA_NEW(arena, float, net->dense_count + MOST_LANES);
    for (size_t index = 0; flipped && index < net->connection_count; index++) {
        const Connection *connection = &net->connections[index];
        const size_t from = net->layers[connection->from].size;
        const size_t to = net->layers[connection->to].size;
        for (size_t at = 0; at < from * to; at++)
            flipped[connection->offset + at % from * to + at / from] =
                weights[connection->offset + at];
    }
    return flipped;
}

/* A lone row would use one lane of each vector, so its units fill the lanes instead. Each sum has
 * the same terms in the same order as in sum_tile, and so the same bits. */
static void sum_row(Pass *pass, const Net *net, const float *weights, size_t index) {
    const Kernels *kernels = pass->kernels;
    const Layer *layer = &net->layers[index];
    float *sums = pass->by_row;
    if (net->lookup_count && index == net->lookup_layer) {
        Lookups lookups = lookups_of(pass, net);
        kernels->look_up(&lookups, weights, sums);
        for (size_t unit = 0; unit < layer->size; unit++)
            sums[unit] += weights[layer->bias + unit];
    } else {
        memcpy(sums, weights + layer->bias, layer->size * sizeof *sums);
    }
    for (const Connection *next = next_connection(net, net->connections, index, true); next;) {
        const Layer *from = &net->layers[next->from];
        const float *matrix = pass->flipped + next->offset;
        next = next_connection(net, next + 1, index, true);
        kernels->product(&(Product){
            .m = 1,
            .n = layer->size,
            .k = from->size,
            .a = pass_layer(pass, from),
            .a_p = pass->stride,
            .b = matrix,
            .b_p = layer->size,
            .c = sums,
            .add = true,
            .finish = !next && is_gated(layer) ? FINISH_RELU : FINISH_PLAIN,
        });
    }
    kernels->transpose(sums, layer->size, NULL, 1, layer->size, lines_of(pass, pass->values, layer),
                       pass->stride);
}

static void forward_layer(Pass *pass, const Net *net, const float *weights, size_t index) {
    const Kernels *kernels = pass->kernels;
    const Layer *layer = &net->layers[index];
    float *values = lines_of(pass, pass->values, layer);
    if (pass->flipped && pass->rows == 1)
        sum_row(pass, net, weights, index);
    else
        sum_tile(pass, net, weights, index, NULL);
    float *slopes = pass->slopes ? lines_of(pass, pass->slopes, layer) : NULL;
    if (layer->foreign)
        foreign_activate(layer->foreign, layer->sum_limit, values, slopes,
                         layer->size * pass->stride);
    else if (keeps_slopes(layer))
        kernels->activate(layer->activation, values, slopes, layer->size * pass->stride);
    if (net->flat_spot > 0 && pass->slopes && layer->activation == ACTIVATION_SIGMOID) {
        for (size_t at = 0; at < layer->size * pass->stride; at++)
            lines_of(pass, pass->slopes, layer)[at] += net->flat_spot;
    }
}

float *pass_forward(Pass *pass, const Net *net, const float *weights) {
    for (size_t step = 0; step < net->order_count; step++)
        forward_layer(pass, net, weights, net->order[step]);
    return pass->values + (net->unit_count - net->output_count) * pass->stride;
}

/* The connection into a lone linear output, if it has just one, from the last hidden layer. */
static const Connection *find_funnel(const Net *net) {
    const size_t output = net->order[net->order_count - 1];
    if (net->output_count != 1 || net->order_count < 2 ||
        net->layers[output].role != LAYER_OUTPUT ||
        net->layers[output].activation != ACTIVATION_LINEAR || net->layers[output].foreign)
        return NULL;
    const Connection *only = next_connection(net, net->connections, output, true);
    const bool fits = only->from == net->order[net->order_count - 2] &&
                      !net->layers[only->from].foreign &&
                      !next_connection(net, only + 1, output, true);
    return fits ? only : NULL;
}

const float *pass_outputs(Pass *pass, const Net *net, const float *weights) {
    const Connection *last = pass->stride == TILE_ROWS ? find_funnel(net) : NULL;
    if (!last)
        return pass_forward(pass, net, weights);
    for (size_t step = 0; step + 2 < net->order_count; step++)
        forward_layer(pass, net, weights, net->order[step]);
    const Layer *output = &net->layers[last->to];
    const Funnel funnel = {net->layers[last->from].activation, weights + last->offset,
                           weights[output->bias], lines_of(pass, pass->values, output)};
    sum_tile(pass, net, weights, last->from, &funnel);
    return funnel.out;
}

static void backward_layer(Pass *pass, const Net *net, const float *weights, size_t index) {
    const Layer *layer = &net->layers[index];
    float *deltas = lines_of(pass, pass->deltas, layer);
    const float *factor = lines_of(pass, is_gated(layer) ? pass->values : pass->slopes, layer);
    Finish finish = is_gated(layer)       ? FINISH_GATE
                    : keeps_slopes(layer) ? FINISH_TIMES
                                          : FINISH_PLAIN;

    const Connection *next = next_connection(net, net->connections, index, false);
    if (!next && finish == FINISH_TIMES)
        pass->kernels->scale_lines(deltas, 1, factor, layer->size * pass->stride, deltas);
    for (bool started = layer->role == LAYER_OUTPUT; next; started = true) {
        const Layer *to = &net->layers[next->to];
        const float *matrix = weights + next->offset;
        next = next_connection(net, next + 1, index, false);
        pass->kernels->product(&(Product){
            .m = layer->size,
            .n = pass->stride,
            .k = to->size,
            .a = matrix,
            .a_i = 1,
            .a_p = layer->size,
            .b = lines_of(pass, pass->deltas, to),
            .b_p = pass->stride,
            .c = deltas,
            .c_i = pass->stride,
            .bias = NULL,
            .add = started,
            .finish = next ? FINISH_PLAIN : finish,
            .factor = factor,
        });
    }
}

void pass_backward(Pass *pass, const Net *net, const float *weights, bool to_inputs) {
    for (size_t step = net->order_count; step-- > 0;)
        backward_layer(pass, net, weights, net->order[step]);
    for (size_t index = 0; to_inputs && index < net->layer_count; index++) {
        if (net->layers[index].role == LAYER_INPUT)
            backward_layer(pass, net, weights, index);
    }
}

/* Transposes a layer's lines into `by_row`, and returns that one's stride. */
static size_t turn(Pass *pass, const float *lines, size_t count) {
    size_t width = round_up(count, MOST_LANES);
    pass->kernels->transpose(lines, pass->stride, NULL, count, pass->rows, pass->by_row, width);
    return width;
}

static void connection_gradient(Pass *pass, const Layer *from, const Layer *to, float *gradient,
                                bool add) {
    const Kernels *kernels = pass->kernels;
    const size_t stride = pass->stride;
    const float *values = pass_layer(pass, from);
    const float *deltas = lines_of(pass, pass->deltas, to);
    if (to->size <= NARROW_LAYER) {
        for (size_t unit = 0; unit < to->size; unit++)
            kernels->dots(values, from->size, deltas + unit * stride, stride,
                          gradient + unit * from->size, 1, add);
    } else if (from->size <= NARROW_LAYER) {
        for (size_t unit = 0; unit < from->size; unit++)
            kernels->dots(deltas, to->size, values + unit * stride, stride, gradient + unit,
                          from->size, add);
    } else {
        kernels->product(&(Product){
            .m = to->size,
            .n = from->size,
            .k = pass->rows,
            .a = deltas,
            .a_i = stride,
            .a_p = 1,
            .b = pass->by_row,
            .b_p = turn(pass, values, from->size),
            .c = gradient,
            .c_i = from->size,
            .bias = NULL,
            .add = add,
            .finish = FINISH_PLAIN,
            .factor = NULL,
        });
    }
}

void pass_gradient(Pass *pass, const Net *net, float *gradient, bool add) {
    for (size_t step = 0; step < net->order_count; step++) {
        const Layer *layer = &net->layers[net->order[step]];
        if (!layer->frozen)
            pass->kernels->dots(lines_of(pass, pass->deltas, layer), layer->size, NULL,
                                pass->stride, gradient + layer->bias, 1, add);
    }
    for (size_t index = 0; index < net->connection_count; index++) {
        const Connection *connection = &net->connections[index];
        if (!connection->frozen)
            connection_gradient(pass, &net->layers[connection->from], &net->layers[connection->to],
                                gradient + connection->offset, add);
    }
    if (net->lookup_count) {
        const Layer *layer = &net->layers[net->lookup_layer];
        Lookups lookups = lookups_of(pass, net);
        if (!add)
            memset(gradient + net->dense_count, 0,
                   (net->weight_count - net->dense_count) * sizeof *gradient);
        turn(pass, lines_of(pass, pass->deltas, layer), layer->size);
        pass->kernels->look_back(&lookups, pass->by_row, gradient);
    }
}

void pass_jacobian(const Pass *pass, const Net *net, float *lines) {
    const size_t stride = pass->stride;
    for (size_t step = 0; step < net->order_count; step++) {
        const Layer *layer = &net->layers[net->order[step]];
        const size_t bytes = layer->size * stride * sizeof *lines;
        if (layer->frozen)
            memset(lines + layer->bias * stride, 0, bytes);
        else
            memcpy(lines + layer->bias * stride, lines_of(pass, pass->deltas, layer), bytes);
    }
    for (size_t index = 0; index < net->connection_count; index++) {
        const Connection *connection = &net->connections[index];
        const Layer *from = &net->layers[connection->from];
        const Layer *to = &net->layers[connection->to];
        const float *deltas = lines_of(pass, pass->deltas, to);
        float *out = lines + connection->offset * stride;
        if (connection->frozen)
            memset(out, 0, connection_size(net, connection) * stride * sizeof *out);
        for (size_t unit = 0; !connection->frozen && unit < to->size; unit++)
            pass->kernels->scale_lines(pass_layer(pass, from), from->size, deltas + unit * stride,
                                       stride, out + unit * from->size * stride);
    }
}

void pass_remember(Pass *pass, const Net *net) {
    for (const Layer *layer = net->layers; layer < net->layers + net->layer_count; layer++) {
        if (layer->role == LAYER_CONTEXT)
            memcpy(lines_of(pass, pass->values, layer),
                   pass_layer(pass, &net->layers[layer->source]),
                   layer->size * pass->stride * sizeof(float));
    }
}

void pass_forget(Pass *pass, const Net *net) {
    pass_resize(pass, 1);
    for (const Layer *layer = net->layers; layer < net->layers + net->layer_count; layer++) {
        for (size_t at = 0; layer->role == LAYER_CONTEXT && at < layer->size * pass->stride; at++)
            lines_of(pass, pass->values, layer)[at] = 0.5F;
    }
}
