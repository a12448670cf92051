/* One network's shape and training plan, from the options and the size of the table. */
#include "base/number.h"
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
static const double SGD_RATE = 0.01, ADAM_RATE = 0.1; /* Adam's is over the root of the fan-in */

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

static bool asks_for_batches(const netling_options *options) {
    return option_given(options, OPTION_BATCH) || option_given(options, OPTION_RATE) ||
           option_given(options, OPTION_MOMENTUM) || option_given(options, OPTION_NO_SHUFFLE);
}

static bool choose_hidden(const Fit *fit, const Solver *solver, size_t *sizes, size_t *count,
                          netling_error *error) {
    const char *given = option_text(fit->options, OPTION_HIDDEN);
    if (given ? strcmp(given, "rule") == 0 : option_given(fit->options, OPTION_RULE_FACTOR)) {
        sizes[(*count)++] = rule_of_thumb(fit);
        watch_note(fit->watch, "The rule of thumb gives %zu hidden units.", sizes[1]);
    } else if (given) {
        return read_hidden(given, sizes, count, error);
    } else if (solver ? solver->in_batches : asks_for_batches(fit->options)) {
        sizes[(*count)++] = size_clamp(round_up(rule_of_thumb(fit), 8), 8, 64);
    } else {
        size_t affordable = USUAL_LM_WEIGHTS / (sizes[0] + model_output_units(fit->model) + 1);
        sizes[(*count)++] = size_max(size_min(rule_of_thumb(fit), size_min(affordable, 32)), 4);
    }
    return true;
}

static Activation activation_of(const netling_options *options, OptionId id) {
    Activation activation = 0;
    while (!option_is(options, id, ACTIVATION_NAMES[activation]))
        activation++;
    return activation;
}

/* LM needs smooth units, and a matrix with a cell for each pair of weights. */
static const Solver *choose_solver(const Fit *fit, const Net *net) {
    bool suits_lm = !asks_for_batches(fit->options) && net->weight_count <= MOST_WEIGHTS_FOR_LM &&
                    !option_is(fit->options, OPTION_ACTIVATION, "relu");
    watch_note(fit->watch, "Chose %s for this network of %zu weights; --solver names another.",
               suits_lm ? "Levenberg-Marquardt (lm)" : "Adam (adam)", net->weight_count);
    return suits_lm ? &SOLVER_LM : &SOLVER_ADAM;
}

void plan_from_options(const netling_options *options, const Solver *solver, size_t rows,
                       Plan *plan) {
    const bool adam = solver == &SOLVER_ADAM;
    const bool scheduled = adam && !option_given(options, OPTION_RATE);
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
        .rate = option_number_or(options, OPTION_RATE, adam ? ADAM_RATE : SGD_RATE),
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
    return solver->in_batches || !asks_for_batches(options) ||
           fail(error, NETLING_BAD_OPTION,
                "--batch, --rate, --momentum and --no-shuffle are for adam and sgd; %s uses all "
                "rows for each step and sets its own step size",
                solver->name);
}

bool design_network(const Fit *fit, Net *net, Plan *plan, netling_error *error) {
    const netling_options *options = fit->options;
    Model *model = fit->model;
    const Solver *solver = option_given(options, OPTION_SOLVER)
                               ? solver_named(option_text(options, OPTION_SOLVER))
                               : NULL;
    size_t sizes[MOST_HIDDEN_LAYERS + 3] = {model->encoding.dense_count};
    size_t count = 1;
    if (!choose_hidden(fit, solver, sizes, &count, error))
        return false;
    sizes[count++] = model_output_units(model);
    if (!net_chain(net, sizes, count, activation_of(options, OPTION_ACTIVATION),
                   activation_of(options, OPTION_OUTPUT), &model->arena, error) ||
        !net_finish(net, &model->arena, error))
        return false;
    solver = solver ? solver : choose_solver(fit, net);
    const size_t rows = fit->folds[0].training.count;
    plan_from_options(options, solver, rows, plan);
    /* With a handful of rows and nothing to stop it, a net would bend wildly between them. */
    if (!fit->by_hand)
        plan->decay = 1e-3;
    return check_solver_options(options, solver, error) &&
           ((solver != &SOLVER_LM && solver != &SOLVER_BAYES) ||
            lm_fits(net, rows, solver == &SOLVER_BAYES, error));
}
