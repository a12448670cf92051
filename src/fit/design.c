/* One network's shape and training plan, from the options and the size of the table. */
#include "base/number.h"
#include "fit/lags.h"
#include "fit/network.h"
#include "solve/lm.h"

#include <math.h>
#include <string.h>

enum {
    MOST_HIDDEN_LAYERS = 100,
    MOST_LAYER_UNITS = 100000,
    MOST_WEIGHTS_FOR_LM = 800, /* past this, Adam gets further in the same time */
    USUAL_LM_WEIGHTS = 300,
};
static const double STEADY_RATE = 0.01;
static const double PEAK_RATE = 0.1; /* of Adam's schedule, over the root of the fan-in */

static size_t rule_of_thumb(const Fit *fit) {
    size_t ends = fit->model->encoding.dense_count + model_output_units(fit->model);
    double units = (double)fit->folds[0].training.count / (double)ends /
                   option_number(fit->options, OPTION_RULE_FACTOR);
    return size_clamp((size_t)units, 1, MOST_LAYER_UNITS);
}

static bool read_hidden(const char *text, size_t *sizes, size_t *count, netling_error *error) {
    const char *end = text + strlen(text);
    for (const char *next = text; strcmp(text, "0") != 0 && next <= end; next++) {
        double size = 0;
        next = number_scan(next + strspn(next, " "), end, &size);
        if (!next || (*next && *next != ',') || size < 1 || size > MOST_LAYER_UNITS ||
            size != floor(size) || *count > MOST_HIDDEN_LAYERS)
            return fail(error, NETLING_BAD_OPTION,
                        "--hidden takes up to %d sizes from 1 to %d (as in 35 or 64,32), 0 for "
                        "none, or rule; not \"%s\"",
                        MOST_HIDDEN_LAYERS, MOST_LAYER_UNITS, text);
        sizes[(*count)++] = (size_t)size;
    }
    return true;
}

/* The first option given that only adam and sgd take, or NULL. */
static const char *batch_option(const netling_options *options) {
    static const OptionId IDS[] = {OPTION_BATCH, OPTION_RATE, OPTION_MOMENTUM, OPTION_FLAT_SPOT,
                                   OPTION_NO_SHUFFLE};
    for (size_t index = 0; index < COUNT_OF(IDS); index++) {
        if (option_given(options, IDS[index]))
            return netling_option_at(IDS[index])->name;
    }
    return NULL;
}

static const Solver *solver_given(const netling_options *options) {
    return option_given(options, OPTION_SOLVER) ? solver_named(option_text(options, OPTION_SOLVER))
                                                : NULL;
}

static bool choose_hidden(const Fit *fit, size_t *sizes, size_t *count, netling_error *error) {
    const Solver *solver = solver_given(fit->options);
    const char *given = option_text(fit->options, OPTION_HIDDEN);
    if (given ? strcmp(given, "rule") == 0 : option_given(fit->options, OPTION_RULE_FACTOR)) {
        sizes[(*count)++] = rule_of_thumb(fit);
        watch_note(fit->watch, "The rule of thumb gives %zu hidden units.", sizes[1]);
    } else if (given) {
        return read_hidden(given, sizes, count, error);
    } else if (solver ? solver->in_batches : batch_option(fit->options) != NULL) {
        sizes[(*count)++] = size_clamp(round_up(rule_of_thumb(fit), 8), 8, 64);
    } else {
        size_t affordable = USUAL_LM_WEIGHTS / (sizes[0] + model_output_units(fit->model) + 1);
        sizes[(*count)++] = size_max(size_min(rule_of_thumb(fit), size_min(affordable, 32)), 4);
    }
    return true;
}

/* LM needs smooth units, exact gradients, and a matrix with a cell for each pair of weights. */
static bool suits_lm(const Net *net) {
    for (size_t step = 0; step < net->order_count; step++) {
        if (net->layers[net->order[step]].activation == ACTIVATION_RELU)
            return false;
    }
    return !net->recurrent && net->weight_count <= MOST_WEIGHTS_FOR_LM;
}

const Solver *choose_solver(const netling_options *options, const Net *net, Watch *watch) {
    if (solver_given(options))
        return solver_given(options);
    bool lm = !batch_option(options) && suits_lm(net);
    watch_note(watch, "Chose %s for this network of %zu weights; --solver names another.",
               lm ? "Levenberg-Marquardt (lm)" : "Adam (adam)", net->weight_count);
    return lm ? &SOLVER_LM : &SOLVER_ADAM;
}

void plan_from_options(const netling_options *options, const Solver *solver, size_t rows,
                       bool open_ended, Plan *plan) {
    const bool scheduled =
        solver == &SOLVER_ADAM && !open_ended && !option_given(options, OPTION_RATE);
    /* A larger table needs more rows seen, but fewer passes. */
    size_t epochs = solver->in_batches
                        ? size_clamp((size_t)(3000 * pow((double)rows, -0.45)), 10, solver->epochs)
                        : solver->epochs;
    epochs = (size_t)option_number_or(options, OPTION_EPOCHS,
                                      (double)(scheduled || !solver->in_batches
                                                   ? epochs
                                                   : size_min(10 * epochs, solver->epochs)));
    *plan = (Plan){
        .solver = solver,
        .seed = (uint64_t)option_number(options, OPTION_SEED),
        .decay = option_number(options, OPTION_DECAY),
        .batch = (size_t)option_number_or(options, OPTION_BATCH,
                                          rows < 4000    ? 32
                                          : rows < 40000 ? 128
                                                         : 256),
        .rate = option_number_or(options, OPTION_RATE, scheduled ? PEAK_RATE : STEADY_RATE),
        .momentum = option_number(options, OPTION_MOMENTUM),
        .scheduled = scheduled,
        .in_order = option_flag(options, OPTION_NO_SHUFFLE),
        .epochs = epochs,
        .validate_every = option_size(options, OPTION_VALIDATE_EVERY),
        /* A schedule brings its gains late, so it gets longer to show them. */
        .patience = scheduled ? size_max(epochs / 2, 10) : solver->patience,
        .goal = option_number_or(options, OPTION_GOAL, -1),
        .seconds = option_number(options, OPTION_TIME),
    };
}

bool check_solver_options(const netling_options *options, const Solver *solver,
                          netling_error *error) {
    return solver->in_batches || !batch_option(options) ||
           fail(error, NETLING_BAD_OPTION,
                "--%s is for adam and sgd; %s uses all rows for each step and sets its own step "
                "size",
                batch_option(options), solver->name);
}

bool design_network(const Fit *fit, Net *net, Plan *plan, netling_error *error) {
    const netling_options *options = fit->options;
    Model *model = fit->model;
    size_t sizes[MOST_HIDDEN_LAYERS + 3] = {model->encoding.dense_count};
    size_t count = 1;
    if (!choose_hidden(fit, sizes, &count, error))
        return false;
    sizes[count++] = model_output_units(model);
    if (!net_chain(net, sizes, count, activation_named(option_text(options, OPTION_ACTIVATION)),
                   activation_named(option_text(options, OPTION_OUTPUT)), &model->arena, error) ||
        (option_flag(options, OPTION_RECURRENT) && !add_context(net, &model->arena, error)) ||
        !net_finish(net, &model->arena, error))
        return false;
    net->flat_spot = (float)option_number(options, OPTION_FLAT_SPOT);
    const Solver *solver = choose_solver(options, net, fit->watch);
    const size_t rows = fit->folds[0].training.count;
    plan_from_options(options, solver, rows, false, plan);
    /* With a handful of rows and nothing to stop it, a net would bend wildly between them. */
    if (!fit->by_hand)
        plan->decay = 1e-3;
    return check_solver_options(options, solver, error) &&
           ((solver != &SOLVER_LM && solver != &SOLVER_BAYES) ||
            lm_fits(net, rows, solver == &SOLVER_BAYES, error));
}
