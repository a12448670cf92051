/* One small network as a diagram: its units, its weights, and its activations on the shown rows. */
#include "figure/figure.h"
#include "model/predictor.h"

enum { MOST_UNITS = 100 };

/* Activations are only coloured and hovered over, so they keep three decimals. */
static const Range ACTIVATION_ROUNDING = {0, 1000};

static json_t *feature_name(const Model *model, const Feature *feature) {
    const ColumnSpec *spec = &model->schema.columns[feature->column];
    if (feature->kind == FEATURE_LEVEL && feature->level >= 0 &&
        feature->level < (double)spec->level_count)
        return json_sprintf("%s = %s", spec->name, spec->levels[(size_t)feature->level]);
    return json_sprintf("%s%s", spec->name,
                        feature->kind == FEATURE_MISSING ? " is missing"
                        : feature->kind == FEATURE_WAVE  ? " (cycle)"
                                                         : "");
}

/* Two classes share one unit, which stands for the second. */
static json_t *unit_name(const Model *model, const Net *net, size_t unit) {
    const Encoding *encoding = &model->encoding;
    for (size_t index = 0; unit < net->input_count && index < encoding->feature_count; index++)
        if (encoding->features[index].line == unit)
            return feature_name(model, &encoding->features[index]);
    if (unit < net->unit_count - net->output_count)
        return json_null();
    const size_t output = unit - (net->unit_count - net->output_count);
    return json_string(model->class_count
                           ? model_target_spec(model, 0)->levels[output + (model->class_count == 2)]
                           : model_target_spec(model, output)->name);
}

static json_t *floats_json(const float *values, size_t count) {
    json_t *list = json_array();
    for (size_t index = 0; index < count; index++)
        json_push(&list, json_rounded(values[index], (Range){0, 1}));
    return list;
}

static json_t *layer_json(const Model *model, const Layer *layer) {
    const Member *member = model->members;
    json_t *names = json_array();
    for (size_t unit = 0; unit < layer->size; unit++)
        json_push(&names, unit_name(model, &member->net, layer->unit + unit));
    const size_t biases = layer_computes(layer) ? layer->size : 0;
    return json_pack("{ss ss ss so so}", "name", layer->name, "role", LAYER_ROLE_NAMES[layer->role],
                     "activation", ACTIVATION_NAMES[layer->activation], "units", names, "biases",
                     floats_json(member->weights + (biases ? layer->bias : 0), biases));
}

/* For each shown row, the value of each unit of each layer in turn. */
static json_t *activations_json(Evidence *evidence) {
    const Member *member = evidence->model->members;
    const Net *net = &member->net;
    Predictor *predictor = predictors_make(evidence->model, true, 1, &evidence->arena);
    json_t *rows = predictor ? json_array() : NULL;
    const bool can_run = evidence->has_inputs && !net->recurrent;
    for (size_t index = 0; rows && can_run && index < evidence->shown.count; index++) {
        predictor_encode(predictor, (Cases){evidence->columns, evidence->shown.items, index, 1});
        predictor->pass.inputs = predictor->features;
        pass_forward(&predictor->pass, net, member->weights);
        json_t *units = json_array();
        for (const Layer *layer = net->layers; layer < net->layers + net->layer_count; layer++) {
            const float *lines = pass_layer(&predictor->pass, layer);
            for (size_t unit = 0; unit < layer->size; unit++)
                json_push(&units,
                          json_rounded(lines[unit * predictor->pass.stride], ACTIVATION_ROUNDING));
        }
        json_push(&rows, units);
    }
    return rows;
}

json_t *network_json(Evidence *evidence) {
    const Model *model = evidence->model;
    const Member *member = model->members;
    if (model->member_count != 1 || member->net.lookup_count || member->net.unit_count > MOST_UNITS)
        return json_null();
    const Net *net = &member->net;
    json_t *layers = json_array(), *connections = json_array();
    for (size_t index = 0; index < net->layer_count; index++)
        json_push(&layers, layer_json(model, &net->layers[index]));
    for (size_t index = 0; index < net->connection_count; index++) {
        const Connection *link = &net->connections[index];
        json_push(&connections, json_pack("{sI sI so}", "from", (json_int_t)link->from, "to",
                                          (json_int_t)link->to, "weights",
                                          floats_json(member->weights + link->offset,
                                                      connection_size(net, link))));
    }
    return json_pack("{so so so}", "layers", layers, "connections", connections, "activations",
                     activations_json(evidence));
}
