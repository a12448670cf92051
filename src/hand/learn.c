/* Training a network built by hand, in as many calls as the caller likes. */
#include "fit/network.h"
#include "hand/hand.h"

#include <math.h>
#include <string.h>

/* One call's training. */
typedef struct {
    Hand *net;
    const netling_options *options;
    Net shape; /* the net's, as the solver is to see it */
    Samples samples;
    Trainer trainer;
} Lesson;

static bool check_options(const netling_options *options, netling_error *error) {
    static const OptionId FOR_TABLES[] = {
        OPTION_EFFORT,    OPTION_FOLDS,          OPTION_HELD_OUT,   OPTION_HIDDEN,
        OPTION_OUTPUT,    OPTION_RULE_FACTOR,    OPTION_ACTIVATION, OPTION_RESTARTS,
        OPTION_SNAPSHOTS, OPTION_SNAPSHOT_EVERY, OPTION_RESUME,     OPTION_HISTORY};
    for (size_t index = 0; index < COUNT_OF(FOR_TABLES); index++) {
        if (option_given(options, FOR_TABLES[index]))
            return fail(error, NETLING_BAD_OPTION,
                        "--%s is for netling_fit, not for a network built by hand",
                        netling_option_at(FOR_TABLES[index])->name);
    }
    return true;
}

static bool check_numbers(const double *values, size_t rows, size_t width, const char *kind,
                          netling_error *error) {
    for (size_t at = 0; at < rows * width; at++) {
        if (!isfinite((float)values[at]))
            return fail_at(error, NETLING_BAD_DATA, (Place){.row = at / width + 1},
                           "%s %zu is %g, and a network takes only finite numbers below 3e38", kind,
                           at % width + 1, values[at]);
    }
    return true;
}

/* Makes a record for each pattern, with its targets and room for the shape's inputs. */
static bool start_lesson(Lesson *lesson, const netling_patterns *patterns, netling_error *error) {
    const Hand *net = lesson->net;
    const size_t rows = patterns->rows;
    const size_t outputs = net->shape.output_count;
    Trainer *trainer = &lesson->trainer;
    if (rows == 0 || rows > INT32_MAX)
        return fail(error, NETLING_BAD_DATA, "training takes from 1 to %d patterns", INT32_MAX);
    if (!check_options(lesson->options, error) ||
        !check_numbers(patterns->inputs, rows, net->shape.input_count, "input", error) ||
        !check_numbers(patterns->targets, rows, outputs, "target", error))
        return false;
    lesson->shape.flat_spot = (float)option_number(lesson->options, OPTION_FLAT_SPOT);
    trainer->objective.kernels = net->kernels;
    trainer->objective.net = &lesson->shape;
    trainer->objective.samples = &lesson->samples;
    trainer->rows = rows_all(rows, &trainer->arena);
    samples_make(&lesson->samples, rows, lesson->shape.input_count, outputs, &trainer->arena);
    lesson->samples.sequence_length = patterns->sequence_length;
    for (size_t row = 0; !trainer->arena.failed && row < rows; row++) {
        float *targets = sample_record(&lesson->samples, row) + lesson->samples.target;
        for (size_t output = 0; output < outputs; output++)
            targets[output] = (float)patterns->targets[row * outputs + output];
        targets[outputs] = 1; /* the row's weight */
    }
    return arena_ok(&trainer->arena, error);
}

static bool make_plan(Lesson *lesson, const Solver *solver, netling_error *error) {
    Trainer *trainer = &lesson->trainer;
    plan_from_options(lesson->options, solver, trainer->rows.count, true, &trainer->plan);
    return check_solver_options(lesson->options, solver, error);
}

static uint64_t hash_floats(uint64_t hash, const float *values, size_t count) {
    for (size_t index = 0; index < count; index++) {
        uint32_t bits = 0;
        memcpy(&bits, &values[index], sizeof bits);
        hash = scramble(hash + bits) + 1;
    }
    return hash;
}

/* Momentum stays useful whatever changes. The other solvers remember a gradient, which holds only
 * for the same rows, weights and penalty. */
static uint64_t situation(const Lesson *lesson) {
    const Trainer *trainer = &lesson->trainer;
    if (trainer->plan.solver->in_batches)
        return 0;
    uint64_t hash = hash_floats(lesson->samples.sequence_length, lesson->samples.records,
                                trainer->rows.count * lesson->samples.width);
    hash = hash_floats(hash, lesson->net->weights, trainer->weight_count);
    hash = hash_floats(hash, trainer->movable, trainer->weight_count);
    return hash_floats(hash, &(float){(float)trainer->plan.decay}, 1);
}

static size_t kept_bytes(const Kept *kept) {
    return kept->count * (kept->doubles ? sizeof(double) : sizeof(float));
}

static void recall(Lesson *lesson) {
    const Memory *memory = &lesson->net->memory;
    Trainer *trainer = &lesson->trainer;
    if (memory->solver != trainer->plan.solver || memory->situation != situation(lesson))
        return;
    trainer->tally->epoch = memory->epoch;
    trainer->plan.epochs += (size_t)memory->epoch;
    for (size_t index = trainer->solver_kept; index < trainer->kept_count; index++)
        memcpy(trainer->kept[index].values, memory->arrays[index],
               kept_bytes(&trainer->kept[index]));
}

static bool remember(const Lesson *lesson, netling_error *error) {
    Hand *net = lesson->net;
    const Trainer *trainer = &lesson->trainer;
    Memory memory = {.epoch = trainer->tally->epoch};
    for (size_t index = trainer->solver_kept; index < trainer->kept_count; index++) {
        const Kept *kept = &trainer->kept[index];
        memory.arrays[index] = arena_copy(&memory.arena, kept->values, kept_bytes(kept), 1);
    }
    if (!arena_ok(&memory.arena, error)) {
        arena_free(&memory.arena);
        return false;
    }
    const size_t bytes = trainer->weight_count * sizeof(float);
    memcpy(net->weights, trainer_result(trainer), bytes);
    /* The control rows may have picked weights that the solver has left behind. */
    if (memcmp(net->weights, trainer->weights, bytes) == 0)
        memory.solver = trainer->plan.solver;
    memory.situation = situation(lesson);
    arena_free(&net->memory.arena);
    net->memory = memory;
    return true;
}

/* Trains as planned, from where the last call left off. A failure leaves the weights alone. */
static bool learn(Lesson *lesson, size_t *epochs, netling_error *error) {
    Trainer *trainer = &lesson->trainer;
    if (!trainer_start(trainer, lesson->net->weights, error))
        return false;
    recall(lesson);
    const double before = trainer->tally->epoch;
    if (!trainer_run(trainer, error)) {
        lesson->net->memory.solver = NULL; /* its momentum may be what ran away */
        return false;
    }
    *epochs = (size_t)(trainer->tally->epoch - before);
    return remember(lesson, error);
}

/* The last rows, in whole sequences. */
static bool set_control_aside(Lesson *lesson, netling_error *error) {
    Trainer *trainer = &lesson->trainer;
    if (!option_given(lesson->options, OPTION_CONTROL))
        return true;
    const Rows all = trainer->rows;
    const double share = option_number_or(lesson->options, OPTION_CONTROL, -1);
    if (!(share >= 0 && share < 1))
        return fail(error, NETLING_BAD_OPTION,
                    "for a network built by hand, --control is a fraction from 0 to below 1");
    size_t kept = round_up((size_t)round((1 - share) * (double)all.count),
                           size_max(lesson->samples.sequence_length, 1));
    trainer->rows.count = size_min(kept, all.count);
    trainer->control =
        rows_within(all, (Span){trainer->rows.count, all.count - trainer->rows.count});
    return (kept && (share == 0 || trainer->control.count)) ||
           fail(error, NETLING_BAD_DATA, "too few patterns to set %g of them aside", share);
}

static bool report_epoch(void *context, const Trainer *trainer, netling_error *error) {
    (void)error;
    const Lesson *lesson = context;
    tell_epoch(trainer, lesson->options);
    return true;
}

static bool train(Lesson *lesson, const netling_patterns *patterns, netling_outcome *outcome,
                  netling_error *error) {
    Trainer *trainer = &lesson->trainer;
    const Objective *objective = &trainer->objective;
    const size_t width = lesson->shape.input_count;
    if (!start_lesson(lesson, patterns, error) || !set_control_aside(lesson, error) ||
        !make_plan(lesson, choose_solver(lesson->options, &lesson->shape, objective->watch), error))
        return false;
    for (size_t at = 0; at < patterns->rows * width; at++)
        sample_record(&lesson->samples, at / width)[at % width] = (float)patterns->inputs[at];
    const Solver *solver = trainer->plan.solver;
    if (lesson->shape.recurrent && !solver->in_batches && solver != &SOLVER_RPROP)
        watch_note(objective->watch,
                   "A context makes gradients inexact, so %s may stop early; adam, sgd and rprop "
                   "do not mind.",
                   solver->name);
    trainer->plan.after_epoch = report_epoch;
    trainer->plan.context = lesson;
    size_t epochs = 0;
    if (!learn(lesson, &epochs, error))
        return false;
    netling_net_forget(lesson->net);
    const float *weights = lesson->net->weights;
    if (outcome)
        *outcome = (netling_outcome){
            .epochs = epochs,
            .train_error =
                errors_rmse(trainer, objective_errors(objective, weights, trainer->rows)),
            .control_error =
                errors_rmse(trainer, objective_errors(objective, weights, trainer->control)),
            .stopped = STOP_NAMES[trainer->stop]};
    return true;
}

bool netling_net_train(netling_net *net, const netling_patterns *patterns,
                       const netling_options *options, netling_outcome *outcome,
                       netling_error *error) {
    Watch watch;
    watch_start(&watch, options, "training");
    Pool *pool = pool_new(threads_wanted(options), &watch);
    Lesson lesson = {.net = net,
                     .options = options,
                     .shape = net->shape,
                     .trainer.objective = {.pool = pool, .watch = &watch}};
    bool ok = train(&lesson, patterns, outcome, error);
    pool_free(pool);
    arena_free(&lesson.trainer.arena);
    return ok;
}

/* Runs the patterns, and records each one's inputs and context. */
static void present(Lesson *lesson, const netling_patterns *patterns, double *outputs) {
    Hand *net = lesson->net;
    const size_t length = patterns->sequence_length ? patterns->sequence_length : patterns->rows;
    Samples part = lesson->samples;
    for (size_t first = 0; first < patterns->rows; first += length) {
        if (patterns->sequence_length)
            netling_net_forget(net);
        part.records = sample_record(&lesson->samples, first);
        hand_run(net, patterns->inputs + first * net->shape.input_count,
                 size_min(length, patterns->rows - first),
                 outputs ? outputs + first * net->shape.output_count : NULL, &part);
    }
}

/* To one step, the context is just more input. Its units already follow the input units. */
static bool take_context_as_input(Net *shape, Arena *arena, netling_error *error) {
    shape->layers = arena_copy(arena, shape->layers, shape->layer_count, sizeof(Layer));
    for (size_t index = 0; shape->layers && index < shape->layer_count; index++) {
        if (shape->layers[index].role == LAYER_CONTEXT)
            shape->layers[index].role = LAYER_INPUT;
    }
    shape->input_count = given_units(shape);
    shape->recurrent = false;
    return arena_ok(arena, error);
}

bool netling_net_step(netling_net *net, const netling_patterns *patterns,
                      const netling_options *options, double *outputs, netling_error *error) {
    Lesson lesson = {.net = net, .options = options, .shape = net->shape};
    Plan *plan = &lesson.trainer.plan;
    const Solver *solver = option_given(options, OPTION_SOLVER)
                               ? choose_solver(options, &net->shape, NULL)
                               : &SOLVER_SGD;
    bool ok = take_context_as_input(&lesson.shape, &lesson.trainer.arena, error) &&
              start_lesson(&lesson, patterns, error) && make_plan(&lesson, solver, error);
    if (ok) {
        present(&lesson, patterns, outputs);
        plan->epochs = 1;
        plan->batch = patterns->rows;
        plan->in_order = true;
        plan->seconds = 0;
        ok = learn(&lesson, &(size_t){0}, error);
    }
    arena_free(&lesson.trainer.arena);
    return ok;
}
