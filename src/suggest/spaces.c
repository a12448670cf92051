/* Cases as points: their places among the inputs, and sketches of their gradients.
 *
 * The gradient by one connection's weights is the outer product of its inputs and its deltas. The
 * product of a random projection of each keeps dot products between gradients, on average, without
 * forming them (Holzmüller et al. 2023). The members of an ensemble divide the sketch among them.
 */
#include "suggest/search.h"

/* Generators sketch many more cases than they pick from, so their sketches are narrower. */
enum {
    POOL_SKETCH_WIDTH = 512,
    GENERATED_SKETCH_WIDTH = 256,
    MOST_SKETCHED = 8,
    MOST_CENTRES = 2048
};
static const float FARTHEST_PLACE = 1e4F; /* in spans */
static const float BIAS_INPUT = 0.3F;

struct Sketch {
    const Member *member;
    Span lines;
    float *signs; /* for each connection: lines x from, lines x 1 for the bias, lines x to */
};

static size_t signs_needed(const Net *net, const Connection *connection, size_t lines) {
    return lines * (net->layers[connection->from].size + 1 + net->layers[connection->to].size);
}

static float *fill_signs(float *signs, size_t count, float size, Random *random) {
    for (size_t index = 0; index < count; index++)
        signs[index] = random_bits(random) & 1 ? size : -size;
    return signs + count;
}

/* Inputs count over the root of their number, as they do in a step of training. */
static void draw_sketch(struct Sketch *sketch, Random *random, Arena *arena) {
    const Net *net = &sketch->member->net;
    const size_t lines = sketch->lines.count;
    size_t count = 0;
    for (size_t index = 0; index < net->connection_count; index++)
        count += signs_needed(net, &net->connections[index], lines);
    float *signs = sketch->signs = ARENA_NEW(arena, float, count);
    for (size_t index = 0; signs && index < net->connection_count; index++) {
        const size_t from = net->layers[net->connections[index].from].size;
        const size_t to = net->layers[net->connections[index].to].size;
        signs = fill_signs(signs, lines * from, 1 / sqrtf((float)from), random);
        signs = fill_signs(signs, lines, BIAS_INPUT, random);
        signs = fill_signs(signs, lines * to, sqrtf(fabsf(sketch->member->share) / (float)lines),
                           random);
    }
}

static bool needs_gradients(const Search *search) {
    return search->sort == SORT_VARIANCE || search->sort == SORT_LCMD ||
           (seeks_novelty(search) &&
            (descends(search) || search->sort == SORT_AMBIGUITY || search->sort == SORT_BOTH));
}

static size_t width_of(const Search *search, SpaceKind kind) {
    if (kind == SPACE_PLACES)
        return search->place_width;
    return search->method == METHOD_POOL ? POOL_SKETCH_WIDTH : GENERATED_SKETCH_WIDTH;
}

bool prepare_spaces(Search *search, netling_error *error) {
    const Model *model = search->model;
    if (!needs_gradients(search))
        return true;
    Random random = random_stream(search->seed, DRAW_SKETCH);
    Net largest = {0};
    const size_t width = width_of(search, SPACE_GRADIENTS);
    const size_t count = search->sketch_count = size_min(model->member_count, MOST_SKETCHED);
    search->sketches = ARENA_NEW(&search->arena, struct Sketch, count);
    for (size_t index = 0; search->sketches && index < count; index++) {
        struct Sketch *sketch = &search->sketches[index];
        sketch->member = &model->members[index * model->member_count / count];
        sketch->lines = span_part(width, count, index, 1);
        draw_sketch(sketch, &random, &search->arena);
        largest.unit_count = size_max(largest.unit_count, sketch->member->net.unit_count);
        largest.widest = size_max(largest.widest, sketch->member->net.widest);
    }
    for (Desk *desk = search->desks; desk < search->desks + pool_size(search->pool); desk++) {
        pass_make(&desk->pass, model->kernels, &largest, true, &search->arena);
        desk->halves = ARENA_NEW(&search->arena, float, 2 * width * TILE_ROWS);
        desk->tile = cloud_make(model->kernels, TILE_ROWS, width, &search->arena);
    }
    return arena_ok(&search->arena, error) &&
           embed_labelled(search, SPACE_GRADIENTS, &search->learnt, error);
}

/* A number's whole span is a distance of 1, and so is a change of category. */
static void place_tile(const Search *search, Cases tile, float *lines) {
    for (size_t input = 0; input < search->inputs; input++) {
        const Axis *axis = &search->axes[input];
        for (size_t row = 0; row < tile.count; row++) {
            const double value = case_value(tile, row, input);
            if (axis->is_category && value >= 0)
                lines[(axis->line + (size_t)value % axis->lines) * TILE_ROWS + row] =
                    (float)M_SQRT1_2;
            if (!axis->is_category && !isnan(value))
                lines[axis->line * TILE_ROWS + row] = (float)fmin(
                    fmax((value - axis->typical) / axis->span, -FARTHEST_PLACE), FARTHEST_PLACE);
        }
    }
}

/* For classes, the gradient is that of the contest between the two likeliest, and fades as the
 * contest is settled. */
static void set_deltas(const Search *search, const Desk *desk, float *deltas) {
    const size_t classes = search->model->class_count;
    const size_t stride = desk->pass.stride;
    for (size_t at = 0; at < model_output_units(search->model) * stride; at++)
        deltas[at] = classes ? 0 : 1;
    for (size_t row = 0; classes && row < desk->pass.rows; row++) {
        const double *logs = desk->logs + row * classes;
        const size_t first = likeliest(logs, classes, NOT_FOUND);
        const size_t second = likeliest(logs, classes, first);
        const float size = (float)exp((logs[first] + logs[second]) / 2);
        deltas[(classes > 2 ? size_min(first, second) * stride : 0) + row] = size;
        if (classes > 2)
            deltas[size_max(first, second) * stride + row] = -size;
    }
}

static void project(const Pass *pass, const float *signs, const float *bias, size_t lines,
                    const float *units, size_t count, float *out) {
    pass->kernels->product(&(Product){.m = lines,
                                      .n = pass->stride,
                                      .k = count,
                                      .a = signs,
                                      .a_i = count,
                                      .a_p = 1,
                                      .b = units,
                                      .b_p = pass->stride,
                                      .c = out,
                                      .c_i = TILE_ROWS,
                                      .bias = bias});
}

static void sketch_member(const Search *search, Desk *desk, const struct Sketch *sketch,
                          float *restrict out) {
    Pass *pass = &desk->pass;
    const Net *net = &sketch->member->net;
    const size_t lines = sketch->lines.count;
    pass_forward(pass, net, sketch->member->weights);
    set_deltas(search, desk, pass_output_deltas(pass, net));
    pass_backward(pass, net, sketch->member->weights, false);
    float *left = desk->halves;
    float *right = left + lines * TILE_ROWS;
    const float *signs = sketch->signs;
    for (size_t index = 0; index < net->connection_count; index++) {
        const Layer *from = &net->layers[net->connections[index].from];
        const Layer *to = &net->layers[net->connections[index].to];
        const float *bias = signs + lines * from->size;
        project(pass, signs, bias, lines, pass_layer(pass, from), from->size, left);
        project(pass, bias + lines, NULL, lines, pass->deltas + to->unit * pass->stride, to->size,
                right);
        for (size_t at = 0; at < lines * TILE_ROWS; at += TILE_ROWS)
            for (size_t row = 0; row < pass->rows; row++)
                out[at + row] += left[at + row] * right[at + row];
        signs += signs_needed(net, &net->connections[index], lines);
    }
}

/* Each gradient gets the root of its length, so that outliers do not take every pick, times the
 * root of the width of its interval, since that is where the errors are. */
static void temper_gradients(const Search *search, Desk *desk, const Cloud *cloud, size_t index) {
    const Model *model = search->model;
    const float *spreads = model->spread.weights ? predictor_spreads(desk->predictor) : NULL;
    _Alignas(64) float factors[TILE_ROWS] = {0};
    cloud_measure(cloud, index);
    for (size_t row = 0; row < desk->pass.rows; row++) {
        const float norm = cloud->norms[index * TILE_ROWS + row];
        double spread = 0;
        for (size_t target = 0; spreads && target < model->target_count; target++)
            spread += fmin(fmax(spreads[target * desk->pass.stride + row],
                                model->targets[target].least_spread),
                           model->targets[target].most_spread) /
                      (double)model->target_count;
        factors[row] = norm > 0 ? expf((float)spread / 2) / sqrtf(sqrtf(norm)) : 0;
    }
    float *lines = cloud_point(cloud, index * TILE_ROWS);
    model->kernels->scale_lines(lines, cloud->width, factors, TILE_ROWS, lines);
}

static void sketch_tile(const Search *search, Desk *desk, Cases tile, const Cloud *cloud,
                        size_t index) {
    weigh_tile(search, desk, tile);
    pass_resize(&desk->pass, tile.count);
    desk->pass.inputs = desk->predictor->features;
    for (const struct Sketch *sketch = search->sketches;
         sketch < search->sketches + search->sketch_count; sketch++)
        sketch_member(search, desk, sketch,
                      cloud_point(cloud, index * TILE_ROWS) + sketch->lines.first * TILE_ROWS);
    if (!search->model->class_count)
        temper_gradients(search, desk, cloud, index);
}

static void embed_tile(const Search *search, Desk *desk, SpaceKind kind, Cases tile,
                       const Cloud *cloud, size_t index) {
    float *lines = cloud_point(cloud, index * TILE_ROWS);
    memset(lines, 0, cloud->width * TILE_ROWS * sizeof *lines);
    if (kind == SPACE_PLACES)
        place_tile(search, tile, lines);
    else
        sketch_tile(search, desk, tile, cloud, index);
    cloud_measure(cloud, index);
}

typedef struct {
    Search *search;
    SpaceKind kind;
    Cases cases;
    const Cloud *cloud, *centres;
    Nearest nearest;
    size_t first;
} Job;

static void embed_task(void *context, size_t index, size_t worker) {
    const Job *job = context;
    if (watch_poll(&job->search->watch))
        embed_tile(job->search, &job->search->desks[worker], job->kind,
                   cases_tile(job->cases, index * TILE_ROWS), job->cloud, index);
}

bool embed(Search *search, SpaceKind kind, Cases cases, Cloud *cloud, Arena *arena,
           netling_error *error) {
    *cloud = cloud_make(search->model->kernels, cases.count, width_of(search, kind), arena);
    if (!arena_ok(arena, error) || !arena_ok(&search->arena, error))
        return false;
    pool_run(search->pool, cloud_tiles(cloud), embed_task,
             &(Job){search, kind, cases, .cloud = cloud});
    return !search->watch.cancelled || fail_cancelled(error);
}

bool embed_labelled(Search *search, SpaceKind kind, Cloud *cloud, netling_error *error) {
    Cases sample = search->labelled;
    if (sample.count > MOST_CENTRES) {
        uint32_t *rows = arena_copy(&search->arena, sample.picks, sample.count, sizeof *rows);
        Random random = random_stream(search->seed, DRAW_CENTRES);
        if (rows)
            random_shuffle(&random, rows, sample.count);
        sample = (Cases){.columns = sample.columns, .picks = rows, .count = MOST_CENTRES};
    }
    return embed(search, kind, sample, cloud, &search->arena, error);
}

static void meet_task(void *context, size_t index, size_t worker) {
    (void)worker;
    const Job *job = context;
    if (watch_poll(&job->search->watch))
        nearest_meet(job->nearest, job->cloud, index, job->centres, job->first);
}

void meet_centres(Search *search, Nearest nearest, const Cloud *cloud, const Cloud *centres,
                  size_t first) {
    pool_run(
        search->pool, cloud_tiles(cloud), meet_task,
        &(Job){search, .cloud = cloud, .centres = centres, .nearest = nearest, .first = first});
}

void find_novelty(const Search *search, Desk *desk, Cases tile, double *novelty) {
    float distances[TILE_ROWS];
    size_t owners[TILE_ROWS];
    for (size_t row = 0; row < TILE_ROWS; row++)
        distances[row] = INFINITY;
    embed_tile(search, desk, SPACE_GRADIENTS, tile, &desk->tile, 0);
    nearest_meet((Nearest){distances, owners}, &desk->tile, 0, &search->learnt, 0);
    for (size_t row = 0; row < tile.count; row++)
        novelty[row] = distances[row];
}
