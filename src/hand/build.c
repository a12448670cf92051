/* Making a network from a list of layers, and reaching its parts by name. */
#include "base/options.h"
#include "base/text.h"
#include "hand/hand.h"
#include "model/model.h"

#include <stdlib.h>

static bool find_among(const netling_layer *layers, size_t count, Text name, size_t *index) {
    for (*index = 0; *index < count; ++*index) {
        if (text_equal(text_of(layers[*index].name), name))
            return true;
    }
    return false;
}

static bool find_layer(const Hand *net, Text name, size_t *index, netling_error *error) {
    return find_among(net->described, net->shape.layer_count, name, index) ||
           fail(error, NETLING_BAD_OPTION, "there is no layer \"%.*s\"", TEXT_SHOWN(name));
}

bool hand_find_layer(const Hand *net, const char *name, size_t *index, netling_error *error) {
    return find_layer(net, text_of(name ? name : ""), index, error);
}

static Connection *connection_between(const Net *shape, size_t from, size_t to) {
    for (size_t index = 0; index < shape->connection_count; index++) {
        if (shape->connections[index].from == from && shape->connections[index].to == to)
            return &shape->connections[index];
    }
    return NULL;
}

static bool is_text(const char *string) {
    return !string || text_valid_length(text_of(string)) == strlen(string);
}

static const char *description_fault(const netling_layer *layers, size_t index) {
    const netling_layer *layer = &layers[index];
    Text name = text_of(layer->name ? layer->name : "");
    size_t twin = 0;
    if (!is_text(layer->name) || !is_text(layer->from) || !is_text(layer->copies))
        return "has a name that is not UTF-8";
    if (!name.length || text_has(name, ',') || text_trim(name).length != name.length)
        return "needs a name, with no comma in it and no space at either end";
    if (find_among(layers, index, name, &twin))
        return "has the name of an earlier one";
    if (layer->from && layer->copies)
        return "can be fed by others or copy one, but not both";
    if (!layer->from && (layer->activation || layer->output))
        return "computes nothing: name the layers that feed it in `from`";
    return NULL;
}

static bool copy_layers(Hand *net, const netling_layer *layers, size_t count,
                        netling_error *error) {
    Arena *arena = &net->arena;
    size_t connections = 0;
    net->described = arena_copy(arena, layers, count, sizeof *layers);
    for (size_t index = 0; net->described && index < count; index++) {
        netling_layer *layer = &net->described[index];
        const char *fault = description_fault(layers, index);
        if (fault)
            return fail(error, NETLING_BAD_OPTION, "layer %zu %s", index + 1, fault);
        layer->name = copy_string(layer->name, arena);
        layer->from = copy_string(layer->from, arena);
        layer->copies = copy_string(layer->copies, arena);
        Text item;
        for (const char *list = layer->from; list && list_next(&list, &item);)
            connections++;
    }
    net->shape = (Net){.layers = ARENA_NEW(arena, Layer, count),
                       .layer_count = count,
                       .connections = ARENA_NEW(arena, Connection, connections)};
    return arena_ok(arena, error);
}

static bool connect_layer(Hand *net, size_t to, netling_error *error) {
    Net *shape = &net->shape;
    Text name;
    for (const char *list = net->described[to].from; list && list_next(&list, &name);) {
        size_t from = 0;
        if (!find_layer(net, name, &from, error))
            return false;
        if (connection_between(shape, from, to))
            return fail(error, NETLING_BAD_OPTION, "layer \"%s\" is fed by \"%.*s\" twice",
                        net->described[to].name, TEXT_SHOWN(name));
        shape->connections[shape->connection_count++] = (Connection){.from = from, .to = to};
    }
    return true;
}

/* Also fills in what the description left to be worked out. */
static bool define_layer(Hand *net, size_t index, netling_error *error) {
    netling_layer *described = &net->described[index];
    Layer *layer = &net->shape.layers[index];
    *layer = (Layer){.name = described->name, .size = described->size, .role = LAYER_INPUT};
    if (described->copies) {
        layer->role = LAYER_CONTEXT;
        return hand_find_layer(net, described->copies, &layer->source, error);
    }
    if (!described->from)
        return true;
    described->output |= !net_feeds_any(&net->shape, index);
    layer->role = described->output ? LAYER_OUTPUT : LAYER_HIDDEN;
    layer->activation = described->output ? ACTIVATION_LINEAR : ACTIVATION_TANH;
    if (described->activation)
        layer->activation = activation_named(described->activation);
    if (layer->activation == ACTIVATION_COUNT)
        return fail(error, NETLING_BAD_OPTION,
                    "layer \"%s\" can be linear, tanh, sigmoid, relu or silu, not \"%s\"",
                    layer->name, described->activation);
    described->activation = ACTIVATION_NAMES[layer->activation];
    return true;
}

static bool build(Hand *net, const netling_layer *layers, size_t count, netling_error *error) {
    Arena *arena = &net->arena;
    net->kernels = kernels_or_fail(error);
    bool ok = net->kernels && copy_layers(net, layers, count, error);
    for (size_t index = 0; ok && index < count; index++)
        ok = connect_layer(net, index, error);
    for (size_t index = 0; ok && index < count; index++)
        ok = define_layer(net, index, error);
    if (!ok || !net_finish(&net->shape, arena, error))
        return false;
    net->weights = ARENA_NEW(arena, float, net->shape.weight_count);
    net->activations = ARENA_NEW(arena, float, net->shape.unit_count);
    net->order = ARENA_NEW(arena, size_t, count);
    net->reached = ARENA_NEW(arena, bool, count);
    pass_make(&net->pass, net->kernels, &net->shape, true, arena);
    net->pass.inputs = net->pass.values;
    return arena_ok(arena, error);
}

netling_net *netling_net_new(const netling_layer *layers, size_t count,
                             const netling_options *options, netling_error *error) {
    Hand *net = calloc(1, sizeof *net);
    if (!net)
        fail_memory(error);
    if (!net || !build(net, layers, count, error)) {
        netling_net_free(net);
        return NULL;
    }
    Random random = random_stream((uint64_t)option_number(options, OPTION_SEED), 0);
    net_randomize(&net->shape, net->weights, &random);
    netling_net_forget(net);
    return net;
}

void netling_net_free(netling_net *net) {
    if (!net)
        return;
    arena_free(&net->memory.arena);
    arena_free(&net->arena);
    free(net);
}

const netling_layer *netling_net_layer(const netling_net *net, size_t index) {
    return index < net->shape.layer_count ? &net->described[index] : NULL;
}

/* A connection's weights, or a layer's biases. */
typedef struct {
    float *weights; /* NULL if there are none such */
    bool *frozen;
} Part;

static Part find_part(Hand *net, const char *from, const char *to, netling_error *error) {
    size_t source = 0;
    size_t target = 0;
    if ((from && !hand_find_layer(net, from, &source, error)) ||
        !hand_find_layer(net, to, &target, error))
        return (Part){0};
    Layer *layer = &net->shape.layers[target];
    Connection *connection = from ? connection_between(&net->shape, source, target) : NULL;
    if (connection)
        return (Part){net->weights + connection->offset, &connection->frozen};
    if (from)
        fail(error, NETLING_BAD_OPTION, "layer \"%s\" does not feed \"%s\"", from, to);
    else if (!layer_computes(layer))
        fail(error, NETLING_BAD_OPTION, "layer \"%s\" computes nothing, so it has no biases", to);
    else
        return (Part){net->weights + layer->bias, &layer->frozen};
    return (Part){0};
}

float *netling_net_weights(netling_net *net, const char *from, const char *to,
                           netling_error *error) {
    return find_part(net, from, to, error).weights;
}

bool netling_net_freeze(netling_net *net, const char *from, const char *to, bool frozen,
                        netling_error *error) {
    Part part = find_part(net, from, to, error);
    if (part.frozen)
        *part.frozen = frozen;
    return part.frozen != NULL;
}

float *netling_net_activations(netling_net *net, const char *layer, netling_error *error) {
    size_t index = 0;
    return hand_find_layer(net, layer, &index, error)
               ? net->activations + net->shape.layers[index].unit
               : NULL;
}
