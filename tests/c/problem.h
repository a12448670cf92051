/* Random networks of every topology with rows to match, and the same networks run plainly in
 * double, so that derivatives can be taken by finite differences. */
#pragma once

#include "solve/objective.h"

#include "plain.h"
#include "testing.h"

enum { MOST_TEST_LAYERS = 8, MOST_TEST_UNITS = 160, TEST_LOOKUPS = 2 };

/* A letter for each layer: input, hidden, output, context, or a hidden one with lookup tables.
 * Links name layers by position: 0>1 connects, 0=1 is frozen, 0#1 freezes the second's biases too,
 * and in 0~1 the second copies the first. With no links, they are drawn at random. */
typedef struct {
    const char *layers, *links;
} Shape;

static const Shape SHAPES[] = {
    {"io", "0>1"},
    {"iho", "0>1 1>2"},
    {"ihhho", "0>1 1>2 2>3 3>4"},
    {"ihho", "0>1 1>2 2>3 0>2 0>3 1>3"}, /* skips */
    {"ohhi", "1>0 2>1 3>2"},             /* named backwards */
    {"iihho", "0>2 1>2 1>3 2>4 3>4"},
    {"ihoo", "0>1 1>2 1>3 0>3"},
    {"iohoi", "0>1 1>2 2>3 4>3"}, /* an output that feeds on */
    {"ihho", "0=1 1>2 2=3 0>3"},
    {"ihhho", "0>1 1#2 2>3 3>4"},
    {"icho", "0>2 1>2 2>3 2~1"},          /* Elman's */
    {"ihocc", "0>1 1>2 3>1 4>1 2~3 0~4"}, /* Jordan's, and a delayed input */
    {"ilho", "0>1 1>2 2>3"},
    {"ihhho", NULL},
    {"iihhhho", NULL},
    {"ihohho", NULL},
    {"iihhhoo", NULL},
};

typedef struct {
    Shape shape;
    Activation hidden, output;
    Loss loss;
    size_t rows;
    size_t widest; /* of the hidden layers; 0 for small ones */
    size_t sequence_length;
    uint64_t seed;
    const Kernels *kernels; /* or NULL for the usual ones */
    Pool *pool;
} Recipe;

typedef struct {
    Arena arena;
    Random random;
    Net net;
    Samples samples;
    Objective objective;
    Rows rows;
    float *weights;
    double *plain_weights;
    double (*values)[MOST_TEST_UNITS]; /* of each row's units */
} Problem;

static inline float draw(Problem *problem, double size) {
    return (float)(size * (2 * random_uniform(&problem->random) - 1));
}

static inline void add_layers(Problem *problem, const Recipe *recipe) {
    Net *net = &problem->net;
    for (const char *letter = recipe->shape.layers; *letter; letter++) {
        Layer layer = {.name = "layer", .size = 1 + random_below(&problem->random, 6)};
        if (*letter == 'i' || *letter == 'c') {
            layer.role = *letter == 'i' ? LAYER_INPUT : LAYER_CONTEXT;
        } else if (*letter == 'o') {
            layer.role = LAYER_OUTPUT;
            layer.activation = recipe->output;
            layer.size = recipe->loss == LOSS_LOGISTIC ? 1 : layer.size + (recipe->loss > 0);
        } else {
            layer.role = LAYER_HIDDEN;
            layer.activation = recipe->hidden;
            layer.size = *letter == 'l' ? MOST_LANES : size_max(layer.size, recipe->widest);
        }
        net->layers[net->layer_count++] = layer;
    }
}

static inline void add_links(Net *net, const char *links) {
    for (size_t at = 0; at < strlen(links); at += sizeof "0>1") {
        size_t from = (size_t)(links[at] - '0'), to = (size_t)(links[at + 2] - '0');
        if (links[at + 1] == '~') {
            net->layers[to].source = from;
            net->layers[to].size = net->layers[from].size;
        } else {
            net->connections[net->connection_count++] =
                (Connection){.from = from, .to = to, .frozen = links[at + 1] != '>'};
            net->layers[to].frozen |= links[at + 1] == '#';
        }
    }
}

/* Each layer feeds the next that computes, and half of the later ones. */
static inline void add_random_links(Net *net, Random *random) {
    for (size_t from = 0; from < net->layer_count; from++) {
        for (size_t to = from + 1, seen = 0; to < net->layer_count; to++) {
            if (layer_computes(&net->layers[to]) && (!seen++ || random_below(random, 2)))
                net->connections[net->connection_count++] =
                    (Connection){.from = from, .to = to, .frozen = !random_below(random, 5)};
        }
    }
}

/* Each table reads a line of its own, after the inputs. */
static inline void add_lookups(Net *net, Arena *arena) {
    net->lookups = ARENA_NEW(arena, Lookup, TEST_LOOKUPS);
    net->lookup_layer = 1;
    for (size_t table = 0; table < TEST_LOOKUPS; table++)
        net->lookups[net->lookup_count++] =
            (Lookup){.entries = 3 + table, .input = net->layers[0].size + table, .scale = 2.5F};
}

static inline void add_rows(Problem *problem, const Recipe *recipe) {
    const Net *net = &problem->net;
    Samples *samples = &problem->samples;
    samples_make(samples, recipe->rows, net->input_count + net->lookup_count,
                 recipe->loss == LOSS_SQUARED ? net->output_count : 1, &problem->arena);
    samples->loss = recipe->loss;
    samples->sequence_length = recipe->sequence_length;
    for (size_t row = 0; row < recipe->rows; row++) {
        float *record = sample_record(samples, row);
        for (size_t at = 0; at < samples->width; at++)
            record[at] = draw(problem, 1.5);
        if (recipe->loss != LOSS_SQUARED)
            record[samples->target] =
                (float)random_below(&problem->random, (uint32_t)size_max(net->output_count, 2));
        record[samples->width - 1] = 1 + draw(problem, 0.9);
    }
    problem->rows = rows_all(recipe->rows, &problem->arena);
}

static inline double plain_lookups(const Problem *problem, size_t row, size_t unit) {
    const Net *net = &problem->net;
    const size_t width = net->layers[net->lookup_layer].size;
    double sum = 0, share;
    for (const Lookup *table = net->lookups; table < net->lookups + net->lookup_count; table++) {
        size_t entry =
            plain_entry(table, sample_record(&problem->samples, row)[table->input], &share);
        const double *lower = problem->plain_weights + table->offset + entry * width + unit;
        sum += (1 - share) * lower[0] + share * lower[width];
    }
    return sum;
}

static inline void plain_layer(const Problem *problem, size_t row, size_t index, bool *done) {
    const Net *net = &problem->net;
    const Layer *layer = &net->layers[index];
    double *values = problem->values[row], *sums = values + layer->unit;
    if (done[index] || !layer_computes(layer))
        return;
    for (size_t unit = 0; unit < layer->size; unit++)
        sums[unit] =
            problem->plain_weights[layer->bias + unit] +
            (net->lookups && index == net->lookup_layer ? plain_lookups(problem, row, unit) : 0);
    for (size_t link = 0; link < net->connection_count; link++) {
        const Connection *connection = &net->connections[link];
        const Layer *from = &net->layers[connection->from];
        if (connection->to != index)
            continue;
        plain_layer(problem, row, connection->from, done);
        for (size_t at = 0; at < layer->size * from->size; at++)
            sums[at / from->size] += problem->plain_weights[connection->offset + at] *
                                     values[from->unit + at % from->size];
    }
    for (size_t unit = 0; unit < layer->size; unit++)
        sums[unit] = plain_activation(layer->activation, sums[unit]);
    done[index] = true;
}

/* From the inputs and context in problem->values. As in Elman's training, the context is taken as
 * given: it does not follow a change in the weights. */
static inline const double *plain_outputs(const Problem *problem, size_t row) {
    bool done[MOST_TEST_LAYERS] = {0};
    for (size_t index = 0; index < problem->net.layer_count; index++)
        plain_layer(problem, row, index, done);
    return problem->values[row] + problem->net.unit_count - problem->net.output_count;
}

static inline double plain_row_loss(const Problem *problem, size_t row) {
    const Samples *samples = &problem->samples;
    double targets[MOST_TEST_UNITS] = {0};
    for (size_t at = samples->target; at + 1 < samples->width; at++)
        targets[at - samples->target] = sample_record(samples, row)[at];
    return sample_weight(samples, row) * plain_loss(samples->loss, plain_outputs(problem, row),
                                                    problem->net.output_count, targets);
}

static inline void run_plainly(Problem *problem) {
    const Net *net = &problem->net;
    const size_t length = problem->samples.sequence_length;
    for (size_t row = 0; row < problem->rows.count; row++) {
        bool first = length ? row % length == 0 : row == 0;
        for (size_t input = 0; input < net->input_count; input++)
            problem->values[row][input] = sample_record(&problem->samples, row)[input];
        for (const Layer *layer = net->layers; layer < net->layers + net->layer_count; layer++) {
            for (size_t unit = 0; layer->role == LAYER_CONTEXT && unit < layer->size; unit++)
                problem->values[row][layer->unit + unit] =
                    first ? 0.5 : problem->values[row - 1][net->layers[layer->source].unit + unit];
        }
        plain_outputs(problem, row);
    }
}

static const double NUDGE = 1e-7;

/* The derivative of a row's loss by a plain weight, or by one of its plain inputs. */
static inline double loss_slope(const Problem *problem, size_t row, double *cause) {
    const double before = *cause;
    *cause = before + NUDGE;
    double above = plain_row_loss(problem, row);
    *cause = before - NUDGE;
    double below = plain_row_loss(problem, row);
    *cause = before;
    return (above - below) / (2 * NUDGE);
}

static inline bool is_frozen(const Net *net, size_t weight) {
    for (const Layer *layer = net->layers; layer < net->layers + net->layer_count; layer++) {
        if (layer->frozen && weight - layer->bias < layer->size)
            return true;
    }
    for (size_t link = 0; link < net->connection_count; link++) {
        const Connection *connection = &net->connections[link];
        if (weight - connection->offset < connection_size(net, connection))
            return connection->frozen;
    }
    return false;
}

/* The derivative of each of a row's outputs by one weight; zero if that is frozen. */
static inline void output_slopes(const Problem *problem, size_t row, size_t weight,
                                 double *slopes) {
    const double nudge = is_frozen(&problem->net, weight) ? 0 : NUDGE;
    const size_t count = problem->net.output_count;
    problem->plain_weights[weight] = problem->weights[weight] + nudge;
    memcpy(slopes, plain_outputs(problem, row), count * sizeof *slopes);
    problem->plain_weights[weight] = problem->weights[weight] - nudge;
    const double *below = plain_outputs(problem, row);
    for (size_t output = 0; output < count; output++)
        slopes[output] = (slopes[output] - below[output]) / (2 * NUDGE);
    problem->plain_weights[weight] = problem->weights[weight];
}

/* The caller frees problem->arena. */
static inline void problem_make(Problem *problem, const Recipe *recipe) {
    *problem = (Problem){.random = random_stream(recipe->seed, 0)};
    Arena *arena = &problem->arena;
    Net *net = &problem->net;
    net->layers = ARENA_NEW(arena, Layer, MOST_TEST_LAYERS);
    net->connections = ARENA_NEW(arena, Connection, MOST_TEST_LAYERS * MOST_TEST_LAYERS);
    add_layers(problem, recipe);
    if (recipe->shape.links)
        add_links(net, recipe->shape.links);
    else
        add_random_links(net, &problem->random);
    if (strchr(recipe->shape.layers, 'l'))
        add_lookups(net, arena);
    assert_true(net_finish(net, arena, NULL));
    assert_in_range(net->unit_count, 2, MOST_TEST_UNITS);

    problem->weights = ARENA_NEW(arena, float, net->weight_count);
    problem->plain_weights = ARENA_NEW(arena, double, net->weight_count);
    for (size_t weight = 0; weight < net->weight_count; weight++)
        problem->plain_weights[weight] = problem->weights[weight] =
            draw(problem, 1 / sqrt((double)net->widest));
    add_rows(problem, recipe);
    problem->values = arena_allocate(arena, recipe->rows, sizeof *problem->values);
    run_plainly(problem);
    problem->objective =
        (Objective){.kernels = recipe->kernels ? recipe->kernels : kernels_chosen(),
                    .net = net,
                    .samples = &problem->samples,
                    .pool = recipe->pool};
    assert_true(objective_make(&problem->objective, recipe->rows, arena, NULL));
}

/* Calls `check` on each shape with each loss and each activation, taking the kernel sets in turn.
 */
static inline void for_each_problem(size_t rows, void (*check)(Problem *problem)) {
    size_t set = 0;
    for (size_t index = 0; index < COUNT_OF(SHAPES) * LOSS_COUNT * ACTIVATION_COUNT; index++) {
        set = kernels_available(set + 1) ? set + 1 : 0;
        Recipe recipe = {.shape = SHAPES[index / ACTIVATION_COUNT / LOSS_COUNT],
                         .loss = (Loss)(index / ACTIVATION_COUNT % LOSS_COUNT),
                         .hidden = (Activation)(index % ACTIVATION_COUNT),
                         .rows = rows,
                         .sequence_length = index % 2 ? 3 : 0,
                         .seed = index,
                         .kernels = kernels_available(set)};
        /* Logits come from linear units, and a logistic loss takes just one. */
        bool logits = recipe.loss == LOSS_LOGISTIC || recipe.loss == LOSS_SOFTMAX;
        recipe.output = logits ? ACTIVATION_LINEAR : recipe.hidden;
        if (recipe.loss == LOSS_LOGISTIC &&
            strchr(recipe.shape.layers, 'o') != strrchr(recipe.shape.layers, 'o'))
            continue;
        Problem problem;
        problem_make(&problem, &recipe);
        check(&problem);
        arena_free(&problem.arena);
    }
}
