/* Predicting tiles of rows. */
#include "model/predictor.h"

#include "base/arithmetic.h"
#include "model/ruled.h"

#include <math.h>
#include <string.h>

/* A task is about this many multiplications, which repays handing it to another thread. */
enum { TASK_PRODUCTS = 1 << 22 };

static void include_net(Net *largest, const Net *net) {
    largest->unit_count = size_max(largest->unit_count, net->unit_count);
    largest->widest = size_max(largest->widest, net->widest);
}

Predictor *predictors_make(const Model *model, bool bare, size_t workers, Arena *arena) {
    Net largest = {0};
    include_net(&largest, &model->spread.net);
    for (size_t index = 0; index < model->member_count; index++)
        include_net(&largest, &model->members[index].net);
    size_t lines = model_output_units(model) + model->encoding.feature_count;
    size_t scratch = bare ? 0 : size_max(model->domain.centre_count, model->encoding.dense_count);

    Predictor *predictors = ARENA_NEW(arena, Predictor, workers);
    for (size_t worker = 0; predictors && worker < workers; worker++) {
        Predictor *predictor = &predictors[worker];
        predictor->model = model;
        predictor->bare = bare;
        predictor->outputs = ARENA_NEW(arena, float, lines *TILE_ROWS);
        predictor->scratch = ARENA_NEW(arena, float, scratch *TILE_ROWS);
        predictor->inference = model->rules ? inference_make(model->rules, arena) : NULL;
        pass_make(&predictor->pass, model->kernels, &largest, false, arena);
    }
    return arena->failed ? NULL : predictors;
}

void predictor_encode(Predictor *predictor, Cases tile) {
    const Model *model = predictor->model;
    pass_resize(&predictor->pass, tile.count);
    predictor->features = predictor->outputs + model_output_units(model) * predictor->pass.stride;
    encode_tile(&model->encoding, model->kernels, tile, predictor->pass.stride, predictor->features,
                !predictor->bare, &predictor->oddities);
}

void predictor_blend(Predictor *predictor) {
    const Model *model = predictor->model;
    Pass *pass = &predictor->pass;
    size_t size = model_output_units(model) * pass->stride;
    memset(predictor->outputs, 0, size * sizeof(float));
    pass->inputs = predictor->features;
    for (const Member *member = model->members; member < model->members + model->member_count;
         member++) {
        pass->flipped = predictor->flipped ? predictor->flipped[member - model->members] : NULL;
        if (member->share != 0)
            model->kernels->blend(predictor->outputs, 1,
                                  pass_outputs(pass, &member->net, member->weights), member->share,
                                  size);
    }
    pass->flipped = NULL;
}

const float *predictor_spreads(Predictor *predictor) {
    const Member *spread = &predictor->model->spread;
    predictor->pass.inputs = predictor->outputs;
    return pass_outputs(&predictor->pass, &spread->net, spread->weights);
}

/* Not fmin and fmax, which compile to calls. */
static double within(double value, double least, double most) {
    value = value < least ? least : value;
    return value > most ? most : value;
}

static void decode_line(const Pass *pass, const Target *target, const float *line, double *out,
                        size_t width) {
    const Restoring restoring = {target->centre, target->scale,
                                 target->logged ? -INFINITY : target->least,
                                 target->logged ? INFINITY : target->most};
    pass->kernels->restore(line, pass->rows, &restoring, out, width);
    for (size_t row = 0; target->logged && row < pass->rows; row++)
        out[row * width] = within(exp(out[row * width]), target->least, target->most);
}

static void decode_numbers(Predictor *predictor, double *predictions, size_t width) {
    const Model *model = predictor->model;
    const size_t rows = predictor->pass.rows;
    const size_t stride = predictor->pass.stride;
    const float *spreads = predictor->bare ? NULL : predictor_spreads(predictor);
    for (size_t index = 0; index < model->target_count; index++) {
        const Target *target = &model->targets[index];
        const float *line = predictor->outputs + index * stride;
        double *out = predictions + (spreads ? 3 * index : index);
        decode_line(&predictor->pass, target, line, out, width);
        if (!spreads)
            continue;
        float low[TILE_ROWS];
        float high[TILE_ROWS];
        for (size_t row = 0; row < rows; row++) {
            double spread =
                within(spreads[index * stride + row], target->least_spread, target->most_spread);
            float reach = (float)target->reach * expf((float)spread);
            low[row] = line[row] - reach;
            high[row] = line[row] + reach;
        }
        decode_line(&predictor->pass, target, low, out + 1, width);
        decode_line(&predictor->pass, target, high, out + 2, width);
    }
}

static void decode_classes(Predictor *predictor, double *predictions, size_t width) {
    const Model *model = predictor->model;
    const size_t stride = predictor->pass.stride;
    const size_t classes = model->class_count;
    float *chances = predictor->outputs;
    if (model->loss == LOSS_SOFTMAX)
        model->kernels->softmax(chances, classes, stride);
    else if (model->loss == LOSS_LOGISTIC)
        model->kernels->activate(ACTIVATION_SIGMOID, chances, NULL, stride);

    for (size_t row = 0; row < predictor->pass.rows; row++, predictions += width) {
        double *out = predictions + 1;
        if (model->of_presences) {
            *predictions = within(chances[row], 0, 1);
            continue;
        }
        if (classes == 2) {
            out[1] = within(chances[row], 0, 1);
            out[0] = 1 - out[1];
            *predictions = out[1] > out[0];
            continue;
        }
        /* Sigmoid outputs need not add up to 1. */
        double sum = 0;
        size_t likeliest = 0;
        for (size_t class = 0; class < classes; class ++) {
            sum += out[class] = chances[class * stride + row];
            likeliest = out[class] > out[likeliest] ? class : likeliest;
        }
        for (size_t class = 0; model->loss != LOSS_SOFTMAX && class < classes; class ++)
            out[class] /= sum;
        *predictions = (double)likeliest;
    }
}

static void flag_outside(Predictor *predictor, double *flags, size_t width) {
    const Model *model = predictor->model;
    _Alignas(64) float distances[TILE_ROWS] = {0};
    _Alignas(64) float nearest[TILE_ROWS];
    if (model->domain.centre_count)
        domain_distances(&model->domain, model->kernels, predictor->features,
                         model->encoding.dense_count, predictor->pass.stride, predictor->scratch,
                         distances, nearest);
    for (size_t row = 0; row < predictor->pass.rows; row++)
        flags[row * width] =
            predictor->oddities.strange[row] || !(distances[row] <= model->domain.threshold);
}

static void decode(Predictor *predictor, double *predictions) {
    const size_t width = model_width(predictor->model, predictor->bare);
    if (predictor->model->class_count)
        decode_classes(predictor, predictions, width);
    else
        decode_numbers(predictor, predictions, width);
    if (!predictor->bare)
        flag_outside(predictor, predictions + width - 1, width);

    for (size_t row = 0; predictor->oddities.any_blank && row < predictor->pass.rows; row++) {
        for (size_t column = 0; predictor->oddities.blank[row] && column < width; column++)
            predictions[row * width + column] = !predictor->bare && column == width - 1 ? 1 : NAN;
    }
}

void predictor_run(Predictor *predictor, Cases cases, double *predictions) {
    if (predictor->model->rules) {
        predict_by_rules(predictor, cases, predictions);
        return;
    }
    const size_t width = model_width(predictor->model, predictor->bare);
    for (size_t done = 0; done < cases.count; done += TILE_ROWS) {
        predictor_encode(predictor, cases_tile(cases, done));
        predictor_blend(predictor);
        decode(predictor, predictions + done * width);
    }
}

typedef struct {
    Predictor *predictors;
    Cases cases;
    size_t tasks;
    Watch *watch;
    double *predictions;
} Job;

static void run_task(void *context, size_t index, size_t worker) {
    const Job *job = context;
    Predictor *predictor = &job->predictors[worker];
    Span span = span_part(job->cases.count, job->tasks, index, TILE_ROWS);
    if (watch_fraction(job->watch, (double)index / (double)job->tasks))
        predictor_run(predictor, cases_within(job->cases, span),
                      job->predictions +
                          span.first * model_width(predictor->model, predictor->bare));
}

void predictors_run(Predictor *predictors, Cases cases, double *predictions, Pool *pool,
                    Watch *watch) {
    const Model *model = predictors->model;
    size_t products = model_effort(model);
    size_t tasks = divide_up(cases.count, round_up(1 + TASK_PRODUCTS / products, TILE_ROWS));
    Job job = {.predictors = predictors, .cases = cases, .tasks = tasks, .watch = watch};
    job.predictions = predictions;
    pool_run(pool, tasks, run_task, &job);
}
