/* Reading a network that FANN saved: layered, sparse or with shortcuts. */
#include "base/number.h"
#include "exchange/import.h"
#include "model/unfitted.h"

#include <float.h>
#include <math.h>

/* FANN holds steepness * sum within this over the steepness. */
static const double SUM_LIMIT = 150;

/* The numbers on one line of the file. */
typedef struct {
    const double *values;
    size_t count;
    Place place;
} Numbers;

/* One with no links is a bias: its value is always 1. */
typedef struct {
    size_t links;
    const Foreign *function;
    double steepness;
    size_t tier;        /* FANN's layer */
    size_t layer, unit; /* in the network made here, where a layer has one function */
} Neuron;

typedef struct {
    Text text;
    const char *path;
    Arena scratch;
    netling_error *error;

    bool has_shortcuts;
    Neuron *neurons;
    size_t neuron_count, tier_count, link_count;
    size_t *tiers; /* of each layer */
    Member member;
} Reading;

/* What follows the = of the line that starts with `key`. False if there is none. */
static bool find_line(const Reading *reading, const char *key, Text *value, Place *place) {
    *place = (Place){reading->path, 1, NULL};
    const char *end = text_end(reading->text);
    for (const char *start = reading->text.start; start < end; place->row++) {
        const char *stop = memchr(start, '\n', (size_t)(end - start));
        *value = text_between(start, stop ? stop : end);
        start = stop ? stop + 1 : end;
        if (!text_skip(value, key) || !(text_skip(value, "=") || text_skip(value, " (")))
            continue;
        const char *sign =
            value->start[-1] == '(' ? memchr(value->start, '=', value->length) : NULL;
        *value = text_between(sign ? sign + 1 : value->start, text_end(*value));
        return true;
    }
    return false;
}

/* `count` is how many there must be, or SIZE_MAX for any. */
static bool read_numbers(Reading *reading, const char *key, size_t count, Numbers *numbers) {
    Text line;
    *numbers = (Numbers){0};
    if (!find_line(reading, key, &line, &numbers->place)) {
        fail_at(reading->error, NETLING_BAD_DATA, (Place){.file = reading->path},
                "there is no line for %s; the file is damaged or cut short", key);
        return false;
    }
    double *values = ARENA_NEW(&reading->scratch, double, line.length / 2 + 1);
    if (!arena_ok(&reading->scratch, reading->error))
        return false;
    numbers->values = values;
    bool apart = true;
    for (const char *at = line.start, *next; at < text_end(line); at = next) {
        bool is_gap = *at && strchr("(), \t\r", *at);
        next = is_gap ? at + 1 : NULL;
        if (!is_gap && apart)
            next = number_scan(at, text_end(line), &values[numbers->count++]);
        apart = is_gap;
        if (!next)
            return fail_at(reading->error, NETLING_BAD_DATA, numbers->place,
                           "%s holds \"%.*s\" where a finite number should be", key,
                           (int)size_min((size_t)(text_end(line) - at), 12), at);
    }
    return count == SIZE_MAX || numbers->count == count ||
           fail_at(
               reading->error, NETLING_BAD_DATA, numbers->place,
               "%s has %zu numbers, but the network needs %zu; the file is damaged or cut short",
               key, numbers->count, count);
}

static bool is_index(double value, size_t bound) {
    return value >= 0 && value < (double)bound && value == floor(value);
}

static bool read_tiers(Reading *reading) {
    Numbers kind, sizes;
    if (!read_numbers(reading, "network_type", 1, &kind) ||
        !read_numbers(reading, "layer_sizes", SIZE_MAX, &sizes))
        return false;
    reading->has_shortcuts = kind.values[0] != 0;
    reading->tier_count = sizes.count;
    bool ok = sizes.count >= 2;
    for (size_t tier = 0; ok && tier < sizes.count; tier++) {
        /* Each neuron takes several bytes of the file. */
        ok = is_index(sizes.values[tier] - 1, reading->text.length / 6 - reading->neuron_count);
        reading->neuron_count += ok ? (size_t)sizes.values[tier] : 0;
    }
    if (!ok)
        return fail_at(reading->error, NETLING_BAD_DATA, sizes.place,
                       "layer_sizes does not fit the rest; the file is damaged or cut short");
    reading->neurons = ARENA_NEW(&reading->scratch, Neuron, reading->neuron_count);
    Neuron *neuron = reading->neurons;
    for (size_t tier = 0; neuron && tier < sizes.count; tier++)
        for (size_t left = (size_t)sizes.values[tier]; left; left--)
            (neuron++)->tier = tier;
    return arena_ok(&reading->scratch, reading->error);
}

static bool ends_tier(const Reading *reading, size_t index) {
    return index + 1 == reading->neuron_count ||
           reading->neurons[index + 1].tier != reading->neurons[index].tier;
}

static bool is_bias(const Reading *reading, size_t index) {
    return ends_tier(reading, index) && !(reading->has_shortcuts && reading->neurons[index].tier);
}

static bool read_neurons(Reading *reading) {
    Numbers numbers;
    if (!read_numbers(reading, "neurons", 3 * reading->neuron_count, &numbers))
        return false;
    for (size_t index = 0; index < reading->neuron_count; index++) {
        const double *own = numbers.values + 3 * index;
        Neuron *neuron = &reading->neurons[index];
        bool computes = neuron->tier && !is_bias(reading, index);
        if (!is_index(own[0], reading->text.length) || (own[0] > 0) != computes)
            return fail_at(reading->error, NETLING_BAD_DATA, numbers.place,
                           "neuron %zu cannot have %g inputs", index, own[0]);
        neuron->links = (size_t)own[0];
        neuron->function = is_index(own[1], UINT16_MAX) ? foreign_numbered((size_t)own[1]) : NULL;
        neuron->steepness = own[2];
        reading->link_count += neuron->links;
        if (computes && (!neuron->function || own[2] < 0 || own[2] > FLT_MAX))
            return fail_at(reading->error, NETLING_BAD_DATA, numbers.place,
                           "neuron %zu has the activation function %g and the steepness %g, which "
                           "Netling does not know",
                           index, own[1], own[2]);
    }
    return true;
}

/* Neighbours that behave alike share a layer. */
static void make_layers(Reading *reading, Arena *arena) {
    Net *net = &reading->member.net;
    for (size_t index = 0; index < reading->neuron_count; index++) {
        Neuron *neuron = &reading->neurons[index];
        if (is_bias(reading, index))
            continue;
        Layer layer = {.name = "input", .role = LAYER_INPUT};
        if (neuron->tier)
            layer = (Layer){.role = neuron->tier + 1 == reading->tier_count ? LAYER_OUTPUT
                                                                            : LAYER_HIDDEN,
                            .foreign = neuron->function,
                            .sum_limit = (float)fmin(SUM_LIMIT / neuron->steepness, FLT_MAX)};
        const Layer *last =
            index && neuron[-1].tier == neuron->tier ? &net->layers[neuron[-1].layer] : NULL;
        if (!last || last->foreign != layer.foreign || last->sum_limit != layer.sum_limit) {
            layer.name = arena_format(arena, "%s%zu", LAYER_ROLE_NAMES[layer.role], index);
            reading->tiers[net->layer_count] = neuron->tier;
            net->layers[net->layer_count++] = layer;
        }
        neuron->layer = net->layer_count - 1;
        neuron->unit = net->layers[neuron->layer].size++;
    }
}

static bool may_feed(const Reading *reading, size_t from_tier, size_t to_tier) {
    return reading->has_shortcuts ? from_tier < to_tier : from_tier + 1 == to_tier;
}

/* Links that a sparse network lacks get the weight 0. */
static bool make_net(Reading *reading, Arena *arena) {
    Net *net = &reading->member.net;
    net->layers = ARENA_NEW(&reading->scratch, Layer, reading->neuron_count);
    reading->tiers = ARENA_NEW(&reading->scratch, size_t, reading->neuron_count);
    if (!arena_ok(&reading->scratch, reading->error))
        return false;
    make_layers(reading, arena);
    const size_t layers = size_min(net->layer_count, MOST_LAYERS);
    net->layers = arena_copy(arena, net->layers, net->layer_count, sizeof(Layer));
    net->connections = ARENA_NEW(arena, Connection, layers * layers / 2);
    if (!arena_ok(arena, reading->error))
        return false;
    for (size_t to = 0; to < layers; to++)
        for (size_t from = 0; from < to; from++)
            if (may_feed(reading, reading->tiers[from], reading->tiers[to]))
                net->connections[net->connection_count++] = (Connection){.from = from, .to = to};
    netling_error flaw;
    if (!net_finish(net, arena, &flaw))
        return fail_at(reading->error, NETLING_BAD_DATA, (Place){.file = reading->path}, "%s",
                       flaw.message);
    reading->member.weights = ARENA_NEW(arena, float, net->weight_count);
    return arena_ok(arena, reading->error);
}

/* The connections into a layer lie together, in the order of the layers that they come from. */
static float *weight_between(const Reading *reading, const Connection *first, size_t source,
                             const Neuron *to) {
    const Net *net = &reading->member.net;
    const Neuron *from = &reading->neurons[source];
    if (is_bias(reading, source))
        return &reading->member.weights[net->layers[to->layer].bias + to->unit];
    return &reading->member.weights[first[from->layer - first->from].offset +
                                    to->unit * net->layers[from->layer].size + from->unit];
}

static bool read_weights(Reading *reading) {
    Numbers links;
    if (!read_numbers(reading, "connections", 2 * reading->link_count, &links))
        return false;
    const Connection *first = reading->member.net.connections;
    const double *link = links.values;
    for (size_t index = 0; index < reading->neuron_count; index++) {
        const Neuron *to = &reading->neurons[index];
        while (to->links && first->to != to->layer)
            first++;
        for (size_t left = to->links; left; left--, link += 2) {
            if (!is_index(link[0], index) ||
                !may_feed(reading, reading->neurons[(size_t)link[0]].tier, to->tier))
                return fail_at(reading->error, NETLING_BAD_DATA, links.place,
                               "neuron %zu cannot take a connection from neuron %g", index,
                               link[0]);
            float *weight = weight_between(reading, first, (size_t)link[0], to);
            double sum = *weight + link[1] * to->steepness;
            if (fabs(sum) > FLT_MAX)
                return fail_at(reading->error, NETLING_BAD_DATA, links.place,
                               "a weight of neuron %zu is too large", index);
            *weight = (float)sum;
        }
    }
    return true;
}

/* FANN scales x to ((x - mean) / deviation + 1) * factor + new_min, which is (x - centre) / step.
 */
typedef struct {
    double mean, deviation, centre, step;
} Scale;

static Scale *read_scales(Reading *reading, const char *side, size_t count) {
    static const char *const KEYS[] = {"mean", "deviation", "new_min", "factor"};
    Numbers lines[COUNT_OF(KEYS)];
    Scale *scales = ARENA_NEW(&reading->scratch, Scale, count);
    for (size_t index = 0; index < COUNT_OF(KEYS); index++) {
        const char *key = arena_format(&reading->scratch, "scale_%s_%s", KEYS[index], side);
        if (!arena_ok(&reading->scratch, reading->error) ||
            !read_numbers(reading, key, count, &lines[index]))
            return NULL;
    }
    for (size_t index = 0; index < count; index++) {
        double mean = lines[0].values[index], deviation = lines[1].values[index];
        double new_min = lines[2].values[index], factor = lines[3].values[index];
        double step = deviation / factor;
        scales[index] = (Scale){mean, deviation, mean - (factor + new_min) * step, step};
        if (!(fabs(step) < FLT_MAX && fabs(scales[index].centre) < FLT_MAX &&
              fabs(mean) < FLT_MAX && fabs(deviation) < FLT_MAX)) {
            fail_at(reading->error, NETLING_BAD_DATA, lines[3].place,
                    "the scaling of %sput %zu cannot be undone", side, index + 1);
            return NULL;
        }
    }
    return scales;
}

static bool read_scaling(Reading *reading, Model *model) {
    Numbers included;
    if (!read_numbers(reading, "scale_included", 1, &included))
        return false;
    if (included.values[0] == 0)
        return true;
    const Scale *inputs = read_scales(reading, "in", model->encoding.column_count);
    const Scale *outputs = inputs ? read_scales(reading, "out", model->target_count) : NULL;
    for (size_t index = 0; outputs && index < model->encoding.column_count; index++) {
        Scale own = inputs[index];
        /* FANN would divide by 0 for an input that never varied. */
        double scale = fabs(own.step) > FLT_MIN ? 1 / own.step : 0;
        model->encoding.features[index].scaling =
            (Scaling){own.centre, scale,
                      .missing = (float)fmin(fmax((own.mean - own.centre) * scale, -1e15), 1e15)};
        model->encoding.seen[index] = (Seen){
            own.mean - 2 * own.deviation, own.mean + 2 * own.deviation, NAN, .typical = own.mean};
    }
    for (size_t index = 0; outputs && index < model->target_count; index++) {
        model->targets[index].centre = outputs[index].centre;
        model->targets[index].scale = outputs[index].step;
    }
    return outputs != NULL;
}

bool import_fann(Model *model, char *text, size_t size, const char *path,
                 const netling_options *options, netling_error *error) {
    Reading reading = {.text = {text, size}, .path = path, .error = error, .member.share = 1};
    text_skip(&reading.text, BYTE_ORDER_MARK);
    if (!text_skip(&reading.text, "FANN_FLO_2."))
        return fail_at(error, NETLING_BAD_DATA, (Place){.file = path},
                       "this is a fixed-point network, or one of FANN 1; save it with fann_save "
                       "from FANN 2");
    /* Some locales write decimal commas. A comma between numbers has a space after it. */
    for (size_t at = 0; at + 1 < size; at++)
        text[at] = text[at] == ',' && is_digit(text[at + 1]) ? '.' : text[at];
    bool ok = read_tiers(&reading) && read_neurons(&reading) && make_net(&reading, &model->arena) &&
              read_weights(&reading) &&
              model_around(model, reading.member, "fann", options, error) &&
              read_scaling(&reading, model);
    arena_free(&reading.scratch);
    return ok;
}
