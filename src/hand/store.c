/* A network built by hand, to and from a file in the container that models use. */
#include "hand/hand.h"
#include "model/archive.h"

/* Whether a layer's biases are frozen, and then each connection into it. */
static json_t *frozen_json(const Net *shape, size_t layer) {
    json_t *frozen = json_pack("[b]", shape->layers[layer].frozen);
    for (size_t index = 0; index < shape->connection_count; index++) {
        if (shape->connections[index].to == layer)
            json_push(&frozen, json_boolean(shape->connections[index].frozen));
    }
    return frozen;
}

static void load_frozen(Net *shape, size_t layer, const json_t *frozen) {
    size_t next = 0;
    shape->layers[layer].frozen = json_is_true(json_array_get(frozen, next));
    for (size_t index = 0; index < shape->connection_count; index++) {
        if (shape->connections[index].to != layer)
            continue;
        const json_t *flag = json_array_get(frozen, ++next);
        shape->connections[index].frozen = json_is_true(flag);
    }
}

bool netling_net_save(const netling_net *net, const char *path, netling_error *error) {
    json_t *layers = json_array();
    for (size_t index = 0; index < net->shape.layer_count; index++) {
        const netling_layer *layer = &net->described[index];
        json_t *json =
            json_pack("{ss sI sb so}", "name", layer->name, "size", (json_int_t)layer->size,
                      "output", layer->output, "frozen", frozen_json(&net->shape, index));
        json_merge_text(&json, "from", layer->from);
        json_merge_text(&json, "activation", layer->activation);
        json_merge_text(&json, "copies", layer->copies);
        json_push(&layers, json);
    }
    Archive archive = {0};
    archive_add(&archive, "weights", net->weights, net->shape.weight_count, false);
    archive_add(&archive, "activations", net->activations, net->shape.unit_count, false);
    bool ok = archive_save(&archive, json_pack("{so}", "net", layers), path, error);
    archive_free(&archive);
    return ok;
}

/* Its text stays in `json`. */
static bool load_layer(netling_layer *layer, json_t *json) {
    json_int_t size = 0;
    int output = 0;
    bool ok = json_unpack(json, "{ss sI s?s s?s s?s sb}", "name", &layer->name, "size", &size,
                          "from", &layer->from, "activation", &layer->activation, "copies",
                          &layer->copies, "output", &output) == 0;
    layer->size = (size_t)size;
    layer->output = output;
    return ok;
}

static Hand *load_net(const json_t *json, const Archive *archive, const char *path,
                      netling_error *error) {
    const size_t count = json_array_size(json);
    Arena arena = {0};
    netling_error cause = {0};
    netling_layer *layers = ARENA_NEW(&arena, netling_layer, count);
    bool ok = arena_ok(&arena, &cause);
    for (size_t index = 0; ok && index < count; index++)
        ok = load_layer(&layers[index], json_array_get(json, index));
    Hand *net = ok ? netling_net_new(layers, count, NULL, &cause) : NULL;
    arena_free(&arena);
    for (size_t index = 0; net && index < count; index++)
        load_frozen(&net->shape, index, json_object_get(json_array_get(json, index), "frozen"));
    if (net && archive_get(archive, "weights", net->weights, net->shape.weight_count, false) &&
        archive_get(archive, "activations", net->activations, net->shape.unit_count, false))
        return net;
    netling_net_free(net);
    fail_at(error, cause.status == NETLING_NO_MEMORY ? cause.status : NETLING_BAD_DATA,
            (Place){.file = path}, "the network cannot be loaded: %s",
            cause.status ? cause.message : "its parts do not fit together");
    return NULL;
}

netling_net *netling_net_load(const char *path, netling_error *error) {
    Archive archive;
    json_t *description = archive_load(&archive, path, error);
    const json_t *layers = json_object_get(description, "net");
    Hand *net = layers ? load_net(layers, &archive, path, error) : NULL;
    if (description && !layers)
        fail_at(error, NETLING_BAD_DATA, (Place){.file = path},
                "this is a model, not a network built by hand; use netling_model_load");
    json_decref(description);
    archive_free(&archive);
    return net;
}
