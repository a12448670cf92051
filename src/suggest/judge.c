/* What the model makes of each candidate, as a key for the shortlist. */
#include "suggest/search.h"

enum { CASES_IN_A_TASK = 16 * TILE_ROWS, CASES_AT_ONCE = 64 * CASES_IN_A_TASK };
static const double LEAST_CHANCE = 1e-6;

size_t outputs_width(const Model *model) {
    return model->class_count ? model->class_count : model->target_count;
}

bool make_desks(Search *search, netling_error *error) {
    const Model *model = search->model;
    const size_t workers = pool_size(search->pool);
    Arena *arena = &search->arena;
    Predictor *predictors = predictors_make(model, true, workers, arena);
    search->desks = ARENA_NEW(arena, Desk, workers);
    for (size_t worker = 0; !arena->failed && worker < workers; worker++)
        search->desks[worker] =
            (Desk){.predictor = &predictors[worker],
                   .predictions = ARENA_NEW(arena, double, model_width(model, true) * TILE_ROWS),
                   .logs = ARENA_NEW(arena, double, outputs_width(model) * TILE_ROWS)};
    return arena_ok(arena, error);
}

size_t likeliest(const double *chances, size_t classes, size_t but) {
    size_t best = but == 0;
    for (size_t class = best + 1; class < classes; class ++)
        if (class != but && chances[class] > chances[best])
            best = class;
    return best;
}

/* From logits rather than chances, which round to 0 and 1 and then show no way to go. */
static void take_logarithms(const Model *model, double *logs) {
    const size_t classes = model->class_count;
    const bool are_logits = model->loss != LOSS_SQUARED_CLASSES;
    if (classes == 2) {
        logs[1] = logs[0];
        logs[0] = are_logits ? 0 : 1 - logs[1];
    }
    for (size_t class = 0; !are_logits && class < classes; class ++)
        logs[class] = log(fmax(logs[class], LEAST_CHANCE));
    const double most = logs[likeliest(logs, classes, NOT_FOUND)];
    float sum = 0;
    for (size_t class = 0; class < classes; class ++)
        sum += expf((float)(logs[class] - most));
    const double total = most + logf(sum);
    for (size_t class = 0; class < classes; class ++)
        logs[class] -= total;
}

void weigh_tile(const Search *search, Desk *desk, Cases tile) {
    const Model *model = search->model;
    Predictor *predictor = desk->predictor;
    predictor_encode(predictor, tile);
    predictor_blend(predictor);
    for (size_t row = 0; row < tile.count; row++) {
        double *logs = desk->logs + row * outputs_width(model);
        for (size_t unit = 0; unit < model_output_units(model); unit++)
            logs[unit] = predictor->outputs[unit * predictor->pass.stride + row];
        if (model->class_count)
            take_logarithms(model, logs);
    }
}

/* The root of the Kullback-Leibler divergence, or of the squared error. */
double goal_miss(const Search *search, const double *logs) {
    double sum = 0;
    for (size_t index = 0; index < outputs_width(search->model); index++) {
        const double goal = search->goal[index];
        if (search->model->class_count)
            sum += goal > 0 ? goal * (log(goal) - logs[index]) : 0;
        else if (!isnan(goal))
            sum += (logs[index] - goal) * (logs[index] - goal);
    }
    return sqrt(fmax(sum, 0));
}

bool ranks_by_output(const Search *search) {
    return !seeks_novelty(search) && (search->sort == SORT_MARGIN ||
                                      search->sort == SORT_AMBIGUITY || search->sort == SORT_BOTH);
}

/* The gap between the two likeliest classes, or the entropy of them all with its sign changed. */
static double certainty(const Search *search, const double *prediction) {
    const size_t classes = search->model->class_count;
    const double *chances = prediction + 1;
    if (!model_names_classes(search->model))
        return fabs(2 * *prediction - 1);
    if (search->sort == SORT_MARGIN || classes == 2) {
        const size_t first = likeliest(chances, classes, NOT_FOUND);
        return chances[first] - chances[likeliest(chances, classes, first)];
    }
    double sum = 0;
    for (size_t class = 0; class < classes; class ++)
        sum += chances[class] > LEAST_CHANCE ? chances[class] * logf((float)chances[class]) : 0;
    return sum;
}

/* A model is unsure of a row that is mostly gaps, and yet would learn little from its label. */
static double handicap(const Search *search, Cases cases, size_t index) {
    size_t known = 0;
    for (size_t input = 0; input < search->inputs && known < search->least_known; input++)
        known += !isnan(case_value(cases, index, input));
    return known == search->least_known ? 0 : known ? SPARSE_KEY : NAN;
}

static void judge_tile(const Search *search, Desk *desk, Cases tile, double *keys) {
    const Model *model = search->model;
    if (search->goal)
        weigh_tile(search, desk, tile);
    else
        predictor_run(desk->predictor, tile, desk->predictions);
    for (size_t row = 0; row < tile.count; row++)
        keys[row] = search->goal
                        ? goal_miss(search, desk->logs + row * outputs_width(model))
                        : certainty(search, desk->predictions + row * model_width(model, true));
}

void judge_cases(const Search *search, size_t worker, Cases cases, double *keys) {
    const bool is_ranked = ranks_by_output(search);
    for (size_t done = 0; is_ranked && done < cases.count; done += TILE_ROWS)
        judge_tile(search, &search->desks[worker], cases_tile(cases, done), keys + done);
    for (size_t index = 0; index < cases.count; index++)
        keys[index] = handicap(search, cases, index) + (is_ranked ? keys[index] : 0);
}

double lot_key(const Search *search, double key, uint64_t id) {
    if (ranks_by_output(search))
        return key;
    Random lot = random_stream(random_stream(search->seed, DRAW_KEYS).state, id);
    return key + random_uniform(&lot);
}

size_t offer_case(Search *search, Cases cases, size_t index, double key) {
    const uint64_t id = search->candidates++;
    return shortlist_offer(&search->shortlist, cases, index, lot_key(search, key, id), id);
}

typedef struct {
    const Search *search;
    Cases cases;
    double *keys;
} Job;

static void judge_task(void *context, size_t index, size_t worker) {
    const Job *job = context;
    const size_t first = index * CASES_IN_A_TASK;
    const Span span = {first, size_min(job->cases.count - first, CASES_IN_A_TASK)};
    judge_cases(job->search, worker, cases_within(job->cases, span), job->keys + first);
}

bool offer_cases(Search *search, Cases cases, netling_error *error) {
    Job job = {search, .keys = ARENA_NEW(&search->arena, double, CASES_AT_ONCE)};
    if (!arena_ok(&search->arena, error))
        return false;
    for (size_t done = 0; done < cases.count; done += CASES_AT_ONCE) {
        job.cases = cases_within(cases, (Span){done, size_min(cases.count - done, CASES_AT_ONCE)});
        pool_run(search->pool, divide_up(job.cases.count, CASES_IN_A_TASK), judge_task, &job);
        for (size_t index = 0; index < job.cases.count; index++)
            offer_case(search, job.cases, index, job.keys[index]);
        if (!watch_fraction(&search->watch, (double)done / (double)cases.count))
            return fail_cancelled(error);
    }
    return true;
}
