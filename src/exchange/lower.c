/* A model's prediction as stages. It mirrors model/encoding.c, net/pass.c and model/predictor.c. */
#include "exchange/graph.h"

#include <math.h>

/* A list for `count` stages, and the NULL that ends it. */
static const Stage **new_list(Graph *graph, size_t count) {
    return ARENA_NEW(&graph->arena, const Stage *, count + 1);
}

static const Stage *join(Graph *graph, const Stage *const *parts) {
    size_t width = 0;
    for (const Stage *const *part = parts; part && *part; part++)
        width += (*part)->width;
    return graph_add(graph, (Stage){STAGE_JOIN, .width = width}, parts);
}

static const Stage *part_of(Graph *graph, const Stage *whole, size_t first, size_t width) {
    if (width == whole->width)
        return whole;
    return graph_add(graph, (Stage){STAGE_PART, .width = width, .first = first}, OF(whole));
}

static const Stage *reduce(Graph *graph, StageKind kind, const Stage *source) {
    return graph_add(graph, (Stage){kind, .width = 1}, OF(source));
}

/* `sums` is NULL to start from `bias`. */
static const Stage *dense(Graph *graph, const Stage *source, const float *matrix, size_t width,
                          const float *bias, const Stage *sums) {
    Stage stage = {STAGE_DENSE, .width = width, .table = matrix,
                   .table_size = width * source->width, .bias = sums ? NULL : bias};
    return graph_add(graph, stage, OF(source, sums));
}

/* ---- From cells to features ---- */

static const Stage *read_cell(Graph *graph, size_t column) {
    const ColumnSpec *spec = &graph->model->schema.columns[column];
    const Stage *cell =
        graph_add(graph, (Stage){STAGE_INPUT, AS_DOUBLE, 1, .column = column}, NULL);
    for (size_t index = 0; spec->type == COLUMN_NUMBER && index < spec->code_count; index++)
        cell =
            graph_formula(graph, AS_DOUBLE, "(if (= a #0) nan a)", OF(cell), &spec->codes[index]);
    return cell;
}

/* A category's item in a list, or 0. `items` has `count` + 1 places, and the first is that 0. */
static const Stage *item_of(Graph *graph, const Stage *cell, const float *items, size_t count) {
    const Stage *index = graph_formula(graph, AS_FLOAT, "(if (and (<= 0 a) (< a #0)) (+ a 1) 0)",
                                       OF(cell), WITH((double)count));
    return graph_add(
        graph, (Stage){STAGE_ITEM, .width = 1, .table = items, .table_size = count + 1}, OF(index));
}

static const Stage *standardized(Graph *graph, const Stage *cell, const Scaling *scaling) {
    return graph_formula(graph, AS_DOUBLE,
                         "(if (empty a) #2 (max -1e15 (min 1e15 (* (- a #0) #1))))", OF(cell),
                         WITH(scaling->centre, scaling->scale, scaling->missing));
}

/* The kernels' vector_inverse_root of -2 * half, to the last bit, with arithmetic in place of its
 * shift of a float's bits. A true root differs by 5e-6, which closely spaced knots magnify. */
static const Stage *inverse_root(Graph *graph, const Stage *half) {
    const Stage *power =
        graph_formula(graph, AS_DOUBLE, "(/ (log (* a -2)) #0)", OF(half), WITH(M_LN2));
    power = graph_formula(graph, AS_DOUBLE, "(- a (mod a 1))", OF(power), NULL);
    const Stage *bits =
        graph_formula(graph, AS_DOUBLE, "(* #0 (+ (+ b 126) (/ (* a -2) (pow 2 b))))",
                      OF(half, power), WITH(0x1p23));
    bits = graph_formula(graph, AS_DOUBLE, "(/ (- #1 (/ (- a (mod a 2)) 2)) #0)", OF(bits),
                         WITH(0x1p23, 0x5f375a86));
    const Stage *root = graph_formula(
        graph, AS_DOUBLE, "(* (pow 2 (- (- a (mod a 1)) 127)) (+ 1 (mod a 1)))", OF(bits), NULL);
    for (int newton_step = 0; newton_step < 2; newton_step++) {
        const Stage *product = graph_formula(graph, AS_FLOAT, "(* a b)", OF(half, root), NULL);
        const Stage *fused =
            graph_formula(graph, AS_DOUBLE, "(+ (* a b) 1.5)", OF(product, root), NULL);
        root = graph_formula(graph, AS_FLOAT, "(* a b)", OF(root, fused), NULL);
    }
    return root;
}

static const Stage *limited(Graph *graph, const Stage *values, float limit) {
    if (!(limit > 0))
        return values;
    const Stage *ratio = graph_formula(graph, AS_FLOAT, "(* a #0)", OF(values), WITH(1 / limit));
    const Stage *square = graph_formula(graph, AS_DOUBLE, "(+ (* a a) 1)", OF(ratio), NULL);
    const Stage *half = graph_formula(graph, AS_FLOAT, "(* a -0.5)", OF(square), NULL);
    return graph_formula(graph, AS_FLOAT, "(* a b)", OF(values, inverse_root(graph, half)), NULL);
}

/* Sets the lines of all the numbers that have this limit, in one go. */
static void encode_numbers(Graph *graph, const Stage *const *cells, float limit,
                           const Stage **lines) {
    const Encoding *encoding = &graph->model->encoding;
    const Stage **values = new_list(graph, encoding->feature_count);
    size_t *places = ARENA_NEW(&graph->arena, size_t, encoding->feature_count), count = 0;
    for (size_t index = 0; values && places && index < encoding->feature_count; index++) {
        const Feature *feature = &encoding->features[index];
        if (feature->kind == FEATURE_NUMBER && feature->scaling.limit == limit) {
            places[count] = feature->line;
            values[count++] = standardized(graph, cells[feature->column], &feature->scaling);
        }
    }
    const Stage *all = limited(graph, join(graph, values), limit);
    for (size_t index = 0; index < count; index++)
        lines[places[index]] = part_of(graph, all, index, 1);
}

/* Any feature but a number. `before` is the feature before this one. */
static const Stage *encode(Graph *graph, const Feature *feature, const Stage *cell,
                           const Stage *before) {
    switch (feature->kind) {
    case FEATURE_MISSING:
        return graph_formula(graph, AS_DOUBLE, "(if (empty a) 1 0)", OF(cell), NULL);
    case FEATURE_LEVEL:
        return graph_formula(graph, AS_DOUBLE, "(if (<= 0 a) (if (= a #0) 1 0) #1)", OF(cell),
                             WITH(feature->level, feature->scaling.missing));
    case FEATURE_WAVE:
        return graph_formula(graph, AS_DOUBLE,
                             "(if (empty a) 0 (* #0 (sin (* #1 (+ (mod (/ a #2) 1) #3)))))",
                             OF(cell), WITH(M_SQRT2, 2 * M_PI, feature->period, feature->phase));
    case FEATURE_RANK:
        return graph_add(graph,
                         (Stage){STAGE_RANK, .width = 1, .table = feature->table,
                                 .table_size = feature->table_size},
                         OF(before));
    default: {
        float *items = ARENA_NEW(&graph->arena, float, feature->table_size + 1);
        for (size_t index = 0; items && index < feature->table_size; index++)
            items[index + 1] = feature->table[index];
        return item_of(graph, cell, items, feature->table_size);
    }
    }
}

static const Stage *encode_all(Graph *graph, const Stage *const *cells) {
    const Encoding *encoding = &graph->model->encoding;
    const Stage **lines = new_list(graph, encoding->feature_count), *before = NULL;
    for (size_t index = 0; lines && index < encoding->feature_count; index++) {
        const Feature *feature = &encoding->features[index];
        if (feature->kind != FEATURE_NUMBER)
            lines[feature->line] = encode(graph, feature, cells[feature->column], before);
        else if (!lines[feature->line])
            encode_numbers(graph, cells, feature->scaling.limit, lines);
        before = lines[feature->line];
    }
    return join(graph, lines);
}

/* ---- Networks ---- */

static const char *const ACTIVATIONS[ACTIVATION_COUNT] = {
    [ACTIVATION_TANH] = "(tanh a)",
    [ACTIVATION_SIGMOID] = "(logistic a)",
    [ACTIVATION_RELU] = "(max a 0)",
    [ACTIVATION_SILU] = "(* a (logistic a))",
};

static const char *const CURVES[CURVE_COUNT] = {
    [CURVE_LINE] = "a",
    [CURVE_STEP] = "(if (< a 0) 0 1)",
    [CURVE_TANH] = "(tanh a)",
    /* Each piece is flatter than the one within it, so the whole is the least of their lines. */
    [CURVE_TANH_IN_PIECES] =
        ("(* (if (< a 0) -1 1) (if (< (abs a) 2.6466529) (min (* (abs a) 0.91023922)"
         " (min (+ (* (abs a) 0.43341023) 0.26192509)"
         " (+ (* (abs a) 0.076632685) 0.78717988))) 1))"),
    [CURVE_BELL] = "(exp (- 0 (* a a)))",
    [CURVE_ELLIOT] = "(/ a (+ 1 (abs a)))",
    [CURVE_RAMP] = "(max 0 (min 1 a))",
    [CURVE_CLIPPED] = "(max -1 (min 1 a))",
    [CURVE_SINE] = "(sin a)",
    [CURVE_COSINE] = "(cos a)",
    [CURVE_RELU] = "(max a 0)",
    [CURVE_LEAKY_RELU] = "(max a (* a 0.01))",
};

static const Stage *activate(Graph *graph, const Layer *layer, const Stage *sums) {
    if (!layer->foreign)
        return layer->activation == ACTIVATION_LINEAR
                   ? sums
                   : graph_formula(graph, AS_FLOAT, ACTIVATIONS[layer->activation], OF(sums), NULL);
    const Stage *held = graph_formula(graph, AS_FLOAT, "(max #0 (min #1 a))", OF(sums),
                                      WITH(-layer->sum_limit, layer->sum_limit));
    const Stage *curve =
        graph_formula(graph, AS_FLOAT, CURVES[layer->foreign->curve], OF(held), NULL);
    return graph_formula(graph, AS_FLOAT, "(+ #0 (* #1 a))", OF(curve),
                         WITH(layer->foreign->offset, layer->foreign->gain));
}

static const Stage *run_layer(Graph *graph, const Member *member, size_t index,
                              const Stage *const *layers, const Stage *inputs) {
    const Net *net = &member->net;
    const Layer *layer = &net->layers[index];
    const Stage *sums = NULL;
    for (const Connection *link = net->connections; link < net->connections + net->connection_count;
         link++)
        if (link->to == index)
            sums = dense(graph, layers[link->from], member->weights + link->offset, layer->size,
                         member->weights + layer->bias, sums);
    if (net->lookup_count && index == net->lookup_layer)
        sums = graph_add(graph, (Stage){STAGE_LOOKUPS, .width = layer->size, .member = member},
                         OF(sums, inputs));
    return activate(graph, layer, sums);
}

static const Stage *run_member(Graph *graph, const Member *member, const Stage *inputs) {
    const Net *net = &member->net;
    const Stage **layers = new_list(graph, net->layer_count);
    const Stage **outputs = new_list(graph, net->layer_count);
    if (!layers || !outputs)
        return &graph->spare;
    for (size_t index = 0; index < net->layer_count; index++)
        if (net->layers[index].role == LAYER_INPUT)
            layers[index] =
                part_of(graph, inputs, net->layers[index].unit, net->layers[index].size);
    for (const size_t *index = net->order; index < net->order + net->order_count; index++)
        layers[*index] = run_layer(graph, member, *index, layers, inputs);
    size_t count = 0;
    for (size_t index = 0; index < net->layer_count; index++)
        if (net->layers[index].role == LAYER_OUTPUT)
            outputs[count++] = layers[index];
    return count == 1 ? outputs[0] : join(graph, outputs);
}

static const Stage *blend(Graph *graph, const Stage *features) {
    const Model *model = graph->model;
    const Stage *sum = NULL;
    for (size_t index = 0; index < model->member_count; index++) {
        const Member *member = &model->members[index];
        if (member->share == 0 && sum)
            continue;
        graph->block = index + 1;
        sum = graph_formula(graph, AS_FLOAT, sum ? "(+ b (* #0 a))" : "(* #0 a)",
                            OF(run_member(graph, member, features), sum), WITH(member->share));
    }
    graph->block = 0;
    return sum;
}

/* ---- From outputs to answers ---- */

static void add_result(Graph *graph, const Stage *result) {
    graph->results[graph->result_count++] = result;
}

static const Stage *decode(Graph *graph, const Target *target, const Stage *output) {
    return graph_formula(graph, AS_DOUBLE,
                         target->logged ? "(min #3 (max #2 (exp (+ #0 (* #1 a)))))"
                                        : "(min #3 (max #2 (+ #0 (* #1 a))))",
                         OF(output),
                         WITH(target->centre, target->scale, target->least, target->most));
}

static void decode_numbers(Graph *graph, const Stage *outputs, const Stage *features) {
    const Model *model = graph->model;
    const Stage *spreads = run_member(graph, &model->spread, join(graph, OF(outputs, features)));
    for (size_t index = 0; index < model->target_count; index++) {
        const Target *target = &model->targets[index];
        const Stage *output = part_of(graph, outputs, index, 1);
        add_result(graph, decode(graph, target, output));
        for (int side = -1; !graph->bare && side <= 1; side += 2) {
            const Stage *end = graph_formula(
                graph, AS_FLOAT, "(+ a (* #0 (exp (min #2 (max #1 b)))))",
                OF(output, part_of(graph, spreads, index, 1)),
                WITH(side * target->reach, target->least_spread, target->most_spread));
            add_result(graph, isnan(target->reach) ? end : decode(graph, target, end));
        }
    }
}

static void decode_classes(Graph *graph, const Stage *outputs) {
    const Model *model = graph->model;
    const Stage *chances = outputs;
    if (model->class_count == 2) {
        const Stage *second = graph_formula(
            graph, AS_FLOAT, model->loss == LOSS_LOGISTIC ? "(logistic a)" : "(max 0 (min 1 a))",
            OF(outputs), NULL);
        if (!model->of_presences) {
            add_result(graph,
                       graph_formula(graph, AS_FLOAT, "(if (< 0.5 a) 1 0)", OF(second), NULL));
            add_result(graph, graph_formula(graph, AS_DOUBLE, "(- 1 a)", OF(second), NULL));
        }
        add_result(graph, second);
        return;
    }
    if (model->loss == LOSS_SOFTMAX)
        chances = graph_formula(graph, AS_FLOAT, "(exp (- a b))",
                                OF(outputs, reduce(graph, STAGE_MOST, outputs)), NULL);
    add_result(graph, reduce(graph, STAGE_PLACE_OF_MOST, chances));
    chances = graph_formula(graph, AS_FLOAT, "(/ a b)",
                            OF(chances, reduce(graph, STAGE_SUM, chances)), NULL);
    for (size_t index = 0; index < model->class_count; index++)
        add_result(graph, part_of(graph, chances, index, 1));
}

static const Stage *is_strange(Graph *graph, size_t column, const Stage *cell) {
    const Seen *seen = &graph->model->encoding.seen[column];
    const Stage *strange = graph_formula(
        graph, AS_DOUBLE, "(if (or (< a #0) (< #1 a)) 1 (if (empty a) #2 0))", OF(cell),
        WITH(seen->least - seen->margin, seen->most + seen->margin, !seen->had_missing));
    if (!seen->absent)
        return strange;
    const size_t levels = graph->model->schema.columns[column].level_count;
    float *absent = ARENA_NEW(&graph->arena, float, levels + 1);
    for (size_t level = 0; absent && level < levels; level++)
        absent[level + 1] = seen->absent[level];
    return graph_formula(graph, AS_FLOAT, "(max a b)",
                         OF(strange, item_of(graph, cell, absent, levels)), NULL);
}

static const Stage *is_distant(Graph *graph, const Stage *features) {
    static const float NO_BIAS = 0;
    const Domain *domain = &graph->model->domain;
    const Stage *point = part_of(graph, features, 0, graph->model->encoding.dense_count);
    const Stage *nearest =
        reduce(graph, STAGE_LEAST,
               dense(graph, point, domain->pulls, domain->centre_count, domain->offsets, NULL));
    const Stage *length = dense(graph, graph_formula(graph, AS_FLOAT, "(* a a)", OF(point), NULL),
                                domain->weights, 1, &NO_BIAS, NULL);
    return graph_formula(graph, AS_FLOAT, "(if (<= (+ a b) #0) 0 1)", OF(nearest, length),
                         &domain->threshold);
}

static const Stage *is_outside(Graph *graph, const Stage *const *cells, const Stage *features,
                               const Stage *blank) {
    const size_t columns = graph->model->encoding.column_count;
    const Stage **signs = new_list(graph, columns + 2);
    if (!signs)
        return &graph->spare;
    for (size_t column = 0; column < columns; column++)
        signs[column] = is_strange(graph, column, cells[column]);
    signs[columns] = blank;
    signs[columns + 1] = graph->model->domain.centre_count ? is_distant(graph, features) : NULL;
    return graph_formula(graph, AS_DOUBLE, "a", OF(reduce(graph, STAGE_MOST, join(graph, signs))),
                         NULL);
}

bool graph_of_model(Graph *graph, const Model *model, bool bare, netling_error *error) {
    *graph = (Graph){.model = model, .bare = bare};
    const size_t columns = model->encoding.column_count;
    const Stage **cells = new_list(graph, columns), **empties = new_list(graph, columns);
    graph->results = new_list(graph, model_width(model, bare));
    if (!arena_ok(&graph->arena, error))
        return false;
    for (size_t column = 0; column < columns; column++) {
        cells[column] = read_cell(graph, column);
        empties[column] =
            graph_formula(graph, AS_DOUBLE, "(if (empty a) 1 0)", OF(cells[column]), NULL);
    }
    const Stage *blank = reduce(graph, STAGE_LEAST, join(graph, empties));
    const Stage *features = encode_all(graph, cells), *outputs = blend(graph, features);
    if (model->class_count)
        decode_classes(graph, outputs);
    else
        decode_numbers(graph, outputs, features);
    for (size_t index = 0; index < graph->result_count; index++)
        graph->results[index] = graph_formula(graph, AS_DOUBLE, "(if (= b 1) nan a)",
                                              OF(graph->results[index], blank), NULL);
    if (!bare)
        add_result(graph, is_outside(graph, cells, features, blank));
    if (!arena_ok(&graph->arena, error))
        return false;
    graph_prune(graph);
    return true;
}
