/* What a linear model and a constant achieve on the same folds, to show what the networks add. */
#include "fit/scorer.h"

#include <math.h>
#include <string.h>

enum { MOST_ROWS = 10000, MOST_WEIGHTS_FOR_LM = 150, LM_EPOCHS = 6, LBFGS_EPOCHS = 60 };
/* A ridge as strong as this many rows keeps collinear or separable data in hand. */
static const double NUMBER_RIDGE = 1e-3, CLASS_RIDGE = 1;

typedef struct {
    const Fit *fit;
    Model model; /* the fit's, with plain features and one member that has no hidden layer */
    Member member;
    Samples samples;
    Rows records, picks;
    Scorer linear, constant;
    Arena arena;
} Baselines;

/* The biases that give each target's mean, or each class's share. */
static void start_constant(const Baselines *baselines, Rows rows) {
    const Model *model = &baselines->model;
    const Samples *samples = &baselines->samples;
    float *weights = baselines->member.weights;
    memset(weights, 0, baselines->member.net.weight_count * sizeof *weights);
    for (size_t output = 0; output < model_output_units(model); output++) {
        double sum = 0;
        double total = 0;
        for (size_t row = 0; row < rows.count; row++) {
            const float *targets = sample_record(samples, row) + samples->target;
            sum += sample_weight(samples, row) *
                   (model->loss == LOSS_SOFTMAX ? *targets == (float)output : targets[output]);
            total += sample_weight(samples, row);
        }
        double share = (sum + 0.5) / (total + 1);
        weights[output] = (float)(model->loss == LOSS_SOFTMAX    ? log(share)
                                  : model->loss == LOSS_LOGISTIC ? log(share / (1 - share))
                                                                 : sum / total);
    }
}

static bool judge_fold(Baselines *baselines, const Fold *fold, netling_error *error) {
    const Fit *fit = baselines->fit;
    const Model *model = &baselines->model;
    const Net *net = &baselines->member.net;
    const Span span = {0, size_min(fold->training.count, baselines->picks.count)};
    const Cases held = fit_cases(fit->columns, fold->held);
    const bool small = net->weight_count <= MOST_WEIGHTS_FOR_LM;
    Random random = random_stream(fit->seed, STREAM_BASELINES);
    rows_sample(fold->training, &random, rows_within(baselines->picks, span));
    if (!encode_samples(fit, model, fit_cases(fit->columns, rows_within(baselines->picks, span)),
                        &baselines->samples, 0, error))
        return false;
    Trainer trainer = {
        .objective = {.kernels = model->kernels,
                      .net = net,
                      .samples = &baselines->samples,
                      .pool = fit->pool},
        .plan = {.solver = small ? &SOLVER_LM : &SOLVER_LBFGS,
                 .seed = fit->seed,
                 .decay = (model->class_count ? CLASS_RIDGE : NUMBER_RIDGE) / (double)span.count,
                 .epochs = small ? LM_EPOCHS : LBFGS_EPOCHS,
                 .validate_every = 1,
                 .goal = -1},
        .rows = rows_within(baselines->records, span)};
    start_constant(baselines, trainer.rows);
    bool ok = scorer_judge(&baselines->constant, fit, model, held, error) &&
              trainer_start(&trainer, baselines->member.weights, error) &&
              trainer_run(&trainer, error);
    if (ok)
        memcpy(baselines->member.weights, trainer.weights, net->weight_count * sizeof(float));
    arena_free(&trainer.arena);
    return ok && scorer_judge(&baselines->linear, fit, model, held, error);
}

static bool start_baselines(Baselines *baselines, netling_error *error) {
    Model *model = &baselines->model;
    Net *net = &baselines->member.net;
    Arena *arena = &baselines->arena;
    const size_t rows = size_min(baselines->fit->rows.count, MOST_ROWS);
    model->members = &baselines->member;
    model->member_count = 1;
    if (!plan_features(baselines->fit, true, &model->encoding, arena, error))
        return false;
    const size_t sizes[] = {model->encoding.dense_count, model_output_units(model)};
    if (!net_chain(net, sizes, 2, ACTIVATION_LINEAR, ACTIVATION_LINEAR, arena, error) ||
        !net_finish(net, arena, error))
        return false;
    baselines->member.weights = ARENA_NEW(arena, float, net->weight_count);
    baselines->records = rows_all(rows, arena);
    baselines->picks = rows_all(rows, arena);
    make_samples(model, rows, &baselines->samples, arena);
    return scorer_start(&baselines->linear, model, true, arena, error) &&
           scorer_start(&baselines->constant, model, true, arena, error);
}

static json_t *brief_json(const Scorer *scorer) {
    json_t *json = scorer_json(scorer);
    json_object_del(json, "classes");
    json_object_del(json, "confusion");
    return json;
}

bool report_baselines(const Fit *fit, netling_error *error) {
    Baselines baselines = {.fit = fit, .model = *fit->model, .member.share = 1};
    bool ok = start_baselines(&baselines, error);
    for (size_t fold = 0; ok && fold < fit->fold_count; fold++)
        ok = judge_fold(&baselines, &fit->folds[fold], error);
    if (ok)
        json_merge(&fit->model->report,
                   json_pack("{s{so so}}", "baselines", "linear", brief_json(&baselines.linear),
                             "constant", brief_json(&baselines.constant)));
    arena_free(&baselines.arena);
    return ok && (fit->model->report || fail_memory(error));
}
