/* Networks built by hand, through the public header alone. */
#include "testing.h"

#include <stdlib.h>
#include <unistd.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define make(layers) netling_net_new(layers, COUNT(layers), NULL, NULL)
#define set(options, name, value) assert_true(netling_options_set(options, name, value, NULL))

enum { ROWS = 150 };

static const char *const SOLVERS[] = {"adam", "sgd", "rprop", "lbfgs", "lm", "bayes"};

static const netling_layer SKIPPING[] = {
    {.name = "in", .size = 2},
    {.name = "hidden", .size = 5, .from = "in"},
    {.name = "out", .size = 1, .from = "hidden,in"},
};
static const netling_layer ELMAN[] = {
    {.name = "in", .size = 2},
    {.name = "context", .size = 5, .copies = "hidden"},
    {.name = "hidden", .size = 5, .from = "in, context", .activation = "sigmoid"},
    {.name = "out", .size = 1, .from = "hidden", .activation = "sigmoid"},
};

typedef struct {
    double inputs[ROWS][2], targets[ROWS];
} Data;

/* sin(2a) / 4 + b / 5 + 1 / 2, which lies within a sigmoid's reach. */
static netling_patterns patterns_in(Data *data) {
    for (size_t row = 0; row < ROWS; row++) {
        double a = data->inputs[row][0] = sin(12.9898 * (double)row);
        double b = data->inputs[row][1] = cos(7.233 * (double)row);
        data->targets[row] = sin(2 * a) / 4 + b / 5 + 0.5;
    }
    return (netling_patterns){.inputs = data->inputs[0], .targets = data->targets, .rows = ROWS};
}

static netling_outcome train(netling_net *net, netling_patterns patterns,
                             const netling_options *options) {
    netling_error error;
    netling_outcome outcome;
    if (!netling_net_train(net, &patterns, options, &outcome, &error))
        fail_msg("%s", error.message);
    return outcome;
}

static float *weights(netling_net *net, const char *from, const char *to) {
    float *found = netling_net_weights(net, from, to, NULL);
    assert_non_null(found);
    return found;
}

/* The two nets give the same bits. */
static void assert_alike(netling_net *one, netling_net *other) {
    Data data;
    double outputs[2][ROWS];
    netling_net_run(one, patterns_in(&data).inputs, ROWS, outputs[0]);
    netling_net_run(other, data.inputs[0], ROWS, outputs[1]);
    assert_memory_equal(outputs[0], outputs[1], sizeof outputs[0]);
}

static double sigmoid(double sum) {
    return 1 / (1 + exp(-sum));
}

static void weights_set_by_hand_give_the_known_answer_for_and(void **state) {
    (void)state;
    const netling_layer layers[] = {
        {.name = "input", .size = 2},
        {.name = "output", .size = 1, .from = "input", .activation = "sigmoid"}};
    netling_net *net = make(layers);
    *weights(net, NULL, "output") = -4.9495515F;
    memcpy(weights(net, "input", "output"), (float[]){3.4171966F, 3.3065517F}, 2 * sizeof(float));
    double output;
    netling_net_run(net, (double[]){1, 1}, 1, &output);
    assert_near(output, 0.855, 5e-4);
    netling_net_free(net);
}

/* Two inputs, and an output that feeds another, listed in no useful order. */
static const netling_layer TANGLED[] = {
    {.name = "last", .size = 1, .from = "first, b"},
    {.name = "a", .size = 2},
    {.name = "first", .size = 2, .from = "a", .activation = "tanh", .output = true},
    {.name = "b", .size = 1},
};

static void rows_hold_the_input_and_output_layers_in_turn(void **state) {
    (void)state;
    netling_net *net = make(TANGLED);
    memcpy(weights(net, "a", "first"), (float[]){1, 2, 3, 4}, 4 * sizeof(float));
    memcpy(weights(net, NULL, "first"), (float[]){0, -1}, 2 * sizeof(float));
    memcpy(weights(net, "first", "last"), (float[]){5, 6}, 2 * sizeof(float));
    *weights(net, "b", "last") = 7;
    *weights(net, NULL, "last") = 8;
    double outputs[3];
    netling_net_run(net, (double[]){0.1, 0.2, 0.3}, 1, outputs);
    assert_near(outputs[0], 5 * tanh(0.5) + 6 * tanh(0.1) + 7 * 0.3 + 8, 1e-5);
    assert_near(outputs[1], tanh(0.5), 1e-6);
    assert_near(outputs[2], tanh(0.1), 1e-6);
    assert_string_equal(netling_net_layer(net, 0)->activation, "linear");
    assert_true(netling_net_layer(net, 0)->output);
    assert_null(netling_net_layer(net, COUNT(TANGLED)));
    netling_net_free(net);
}

static void slopes_agree_with_finite_differences(void **state) {
    (void)state;
    const double nudge = 1e-2;
    netling_net *net = make(TANGLED);
    double point[] = {0.3, -0.4, 0.5}, slopes[3][3], above[3], below[3];
    netling_net_slopes(net, point, slopes[0]);
    for (size_t input = 0; input < 3; input++) {
        point[input] += nudge;
        netling_net_run(net, point, 1, above);
        point[input] -= 2 * nudge;
        netling_net_run(net, point, 1, below);
        point[input] += nudge;
        for (size_t output = 0; output < 3; output++)
            assert_near(slopes[output][input], (above[output] - below[output]) / (2 * nudge), 1e-4);
    }
    netling_net_free(net);
}

static void an_activation_can_be_set_and_propagated(void **state) {
    (void)state;
    netling_net *net = make(SKIPPING);
    float *in = netling_net_activations(net, "in", NULL);
    float *hidden = netling_net_activations(net, "hidden", NULL);
    const float *out = netling_net_activations(net, "out", NULL);
    double output;
    netling_net_run(net, (double[]){0.25, 0.5}, 1, &output);
    const double lesioned = output - hidden[3] * weights(net, "hidden", "out")[3];
    hidden[3] = 0;
    assert_true(netling_net_propagate(net, "hidden", NULL));
    assert_near(*out, lesioned, 1e-6);
    assert_true(hidden[3] == 0 && fabs(lesioned - output) > 1e-3);

    netling_net_run(net, (double[]){9, 9}, 1, NULL);
    memcpy(in, (float[]){0.25F, 0.5F}, 2 * sizeof(float));
    assert_true(netling_net_propagate(net, NULL, NULL));
    assert_near(*out, output, 0);
    netling_net_free(net);
}

/* ELMAN in double precision, trained pattern by pattern as Conx does it. A bias is the weight from
 * one more unit, which is always 1. */
enum { HIDDEN = 5, BELOW = 2 + HIDDEN + 1 };
typedef struct {
    double lower[HIDDEN][BELOW], upper[HIDDEN + 1];
} Plain;

static Plain plain_weights(netling_net *net) {
    Plain plain = {.upper[HIDDEN] = *weights(net, NULL, "out")};
    for (size_t j = 0; j < HIDDEN; j++) {
        for (size_t i = 0; i < BELOW; i++)
            plain.lower[j][i] = i < 2 ? weights(net, "in", "hidden")[j * 2 + i]
                                : i + 1 < BELOW
                                    ? weights(net, "context", "hidden")[j * HIDDEN + i - 2]
                                    : weights(net, NULL, "hidden")[j];
        plain.upper[j] = weights(net, "hidden", "out")[j];
    }
    return plain;
}

static double plain_step(Plain *plain, Plain *changes, double *below, double target) {
    const double rate = 0.5, momentum = 0.9, flat_spot = 0.1;
    double hidden[HIDDEN + 1] = {[HIDDEN] = 1}, output = plain->upper[HIDDEN];
    for (size_t j = 0; j < HIDDEN; j++) {
        for (size_t i = 0; i < BELOW; i++)
            hidden[j] += plain->lower[j][i] * below[i];
        hidden[j] = sigmoid(hidden[j]);
        output += plain->upper[j] * hidden[j];
    }
    output = sigmoid(output);
    const double delta = (target - output) * (output * (1 - output) + flat_spot);
    for (size_t j = 0; j <= HIDDEN; j++) {
        double own = delta * plain->upper[j] * (hidden[j] * (1 - hidden[j]) + flat_spot);
        for (size_t i = 0; j < HIDDEN && i < BELOW; i++) {
            changes->lower[j][i] = rate * own * below[i] + momentum * changes->lower[j][i];
            plain->lower[j][i] += changes->lower[j][i];
        }
        changes->upper[j] = rate * delta * hidden[j] + momentum * changes->upper[j];
        plain->upper[j] += changes->upper[j];
    }
    memcpy(below + 2, hidden, HIDDEN * sizeof *hidden);
    return output;
}

static void assert_weights_near(netling_net *net, const Plain *expected) {
    Plain found = plain_weights(net);
    for (size_t j = 0; j < HIDDEN; j++) {
        for (size_t i = 0; i < BELOW; i++)
            assert_near(found.lower[j][i], expected->lower[j][i], 1e-5);
    }
    for (size_t j = 0; j <= HIDDEN; j++)
        assert_near(found.upper[j], expected->upper[j], 1e-5);
}

static void steps_and_epochs_follow_the_rules_of_a_simple_recurrent_net(void **state) {
    enum { LENGTH = 4, STEPS = 3 * LENGTH };
    Data data;
    patterns_in(&data);
    set(*state, "rate", "0.5");
    set(*state, "flat-spot", "0.1");
    netling_net *stepped = make(ELMAN), *trained = make(ELMAN);
    Plain plain = plain_weights(stepped), changes = {0};
    double below[BELOW] = {[BELOW - 1] = 1}, output;
    for (size_t row = 0; row < STEPS; row++) {
        for (size_t unit = 0; row % LENGTH == 0 && unit < HIDDEN; unit++)
            below[2 + unit] = 0.5;
        if (row % LENGTH == 0)
            netling_net_forget(stepped);
        memcpy(below, data.inputs[row], sizeof data.inputs[row]);
        netling_patterns one = {data.inputs[row], &data.targets[row], 1, 0};
        assert_true(netling_net_step(stepped, &one, *state, &output, NULL));
        assert_near(output, plain_step(&plain, &changes, below, data.targets[row]), 1e-5);
    }
    assert_weights_near(stepped, &plain);

    set(*state, "solver", "sgd");
    set(*state, "batch", "1");
    set(*state, "no-shuffle", "yes");
    set(*state, "epochs", "1");
    train(trained, (netling_patterns){data.inputs[0], data.targets, STEPS, LENGTH}, *state);
    assert_weights_near(trained, &plain);
    netling_net_free(stepped);
    netling_net_free(trained);
}

static void a_step_on_many_patterns_is_an_epoch_of_one_batch(void **state) {
    Data data;
    netling_patterns patterns = patterns_in(&data);
    patterns.sequence_length = 7;
    netling_net *stepped = make(ELMAN), *trained = make(ELMAN);
    for (size_t step = 0; step < 3; step++)
        assert_true(netling_net_step(stepped, &patterns, NULL, NULL, NULL));
    set(*state, "solver", "sgd");
    set(*state, "batch", "1000");
    set(*state, "epochs", "3");
    train(trained, patterns, *state);
    Plain expected = plain_weights(trained);
    assert_weights_near(stepped, &expected);
    netling_net_free(stepped);
    netling_net_free(trained);
}

static void a_context_recalls_the_row_before_in_shuffled_sequences(void **state) {
    Data data;
    netling_patterns patterns = patterns_in(&data);
    patterns.sequence_length = 5;
    for (size_t row = 0; row < ROWS; row++)
        data.targets[row] = row % 5 ? data.inputs[row - 1][0] : 0.5;
    const netling_layer layers[] = {{.name = "in", .size = 2},
                                    {.name = "before", .size = 2, .copies = "in"},
                                    {.name = "out", .size = 1, .from = "in, before"}};
    set(*state, "epochs", "500");
    for (size_t solver = 0; solver < COUNT(SOLVERS); solver++) {
        netling_net *net = make(layers);
        set(*state, "solver", SOLVERS[solver]);
        assert_near(train(net, patterns, *state).train_error, 0, 1e-2);
        assert_near(*weights(net, "before", "out"), 1, 1e-2);
        netling_net_free(net);
    }
}

static void every_solver_learns_alike_in_one_call_or_epoch_by_epoch(void **state) {
    Data data;
    for (size_t solver = 0; solver < COUNT(SOLVERS); solver++) {
        netling_net *whole = make(SKIPPING), *piecemeal = make(SKIPPING);
        set(*state, "solver", SOLVERS[solver]);
        set(*state, "epochs", "8");
        set(*state, "goal", "0");
        netling_outcome outcome = train(whole, patterns_in(&data), *state);
        assert_int_equal(outcome.epochs, 8);
        assert_string_equal(outcome.stopped, "epochs");
        set(*state, "epochs", "1");
        for (size_t epoch = 0; epoch < 8; epoch++)
            assert_int_equal(train(piecemeal, patterns_in(&data), *state).epochs, 1);
        assert_alike(whole, piecemeal);

        /* A straight line is off by 0.05. */
        set(*state, "epochs", "10000");
        set(*state, "goal", "0.02");
        assert_string_equal(train(whole, patterns_in(&data), *state).stopped, "goal");
        netling_net_free(whole);
        netling_net_free(piecemeal);
    }
}

static void a_solver_notices_new_patterns_and_weights_set_by_hand(void **state) {
    Data data;
    netling_patterns patterns = patterns_in(&data);
    netling_net *net = make(SKIPPING);
    set(*state, "solver", "lbfgs");
    set(*state, "goal", "0.01");
    train(net, patterns, *state);
    *weights(net, NULL, "out") += 1;
    assert_near(train(net, patterns, *state).train_error, 0, 0.01);
    for (size_t row = 0; row < ROWS; row++)
        data.targets[row] *= -1;
    assert_near(train(net, patterns, *state).train_error, 0, 0.01);
    netling_net_free(net);
}

static void no_solver_moves_what_is_frozen(void **state) {
    Data data;
    set(*state, "epochs", "5");
    set(*state, "decay", "0.01");
    netling_net *fresh = make(SKIPPING);
    for (size_t solver = 0; solver < 2 * COUNT(SOLVERS); solver++) {
        netling_patterns patterns = patterns_in(&data);
        patterns.rows = solver % 2 ? ROWS : 9; /* fewer than the weights */
        netling_net *net = make(SKIPPING);
        set(*state, "solver", SOLVERS[solver / 2]);
        for (int frozen = 1; frozen >= 0; frozen--) {
            assert_true(netling_net_freeze(net, "in", "hidden", frozen, NULL) &&
                        netling_net_freeze(net, NULL, "hidden", frozen, NULL));
            train(net, patterns, *state);
            for (size_t unit = 0; unit < 5; unit++) {
                assert_true(frozen == (weights(net, "in", "hidden")[2 * unit] ==
                                       weights(fresh, "in", "hidden")[2 * unit]));
                assert_true(frozen == (weights(net, NULL, "hidden")[unit] ==
                                       weights(fresh, NULL, "hidden")[unit]));
            }
            assert_true(*weights(net, NULL, "out") != *weights(fresh, NULL, "out"));
        }
        netling_net_free(net);
    }
    netling_net_free(fresh);
}

static void the_last_patterns_can_stop_training(void **state) {
    Data data;
    netling_patterns patterns = patterns_in(&data);
    for (size_t row = 0; row < ROWS; row++)
        data.targets[row] += sin(1e3 * (double)(row * row));
    netling_net *net = make(SKIPPING);
    set(*state, "control", "0.8");
    netling_outcome outcome = train(net, patterns, *state);
    assert_string_equal(outcome.stopped, "control");
    double outputs[ROWS], squares = 0;
    netling_net_run(net, patterns.inputs, ROWS, outputs);
    for (size_t row = ROWS / 5; row < ROWS; row++)
        squares += pow(outputs[row] - data.targets[row], 2);
    assert_near(outcome.control_error, sqrt(squares / (0.8 * ROWS)), 1e-5);
    netling_net_free(net);
}

static bool stop_at_third_epoch(const netling_progress *progress, void *context) {
    (void)context;
    return progress->note || progress->epoch < 3;
}

static void a_watcher_can_stop_training(void **state) {
    Data data;
    netling_net *net = make(ELMAN);
    set(*state, "report-every", "1");
    netling_options_watch(*state, stop_at_third_epoch, NULL);
    netling_outcome outcome = train(net, patterns_in(&data), *state);
    assert_string_equal(outcome.stopped, "interrupted");
    assert_in_range(outcome.epochs, 3, 4);
    assert_true(isnan(outcome.control_error));
    netling_net_free(net);
}

static void assert_refused(netling_patterns patterns, const char *option, const char *value,
                           const char *advice) {
    netling_error error;
    netling_options *options = netling_options_new(NULL);
    netling_net *net = make(SKIPPING), *fresh = make(SKIPPING);
    set(options, option, value);
    assert_false(netling_net_train(net, &patterns, options, NULL, &error));
    assert_contains(error.message, advice);
    assert_alike(net, fresh);
    netling_net_free(net);
    netling_net_free(fresh);
    netling_options_free(options);
}

static void training_that_fails_says_why_and_changes_nothing(void **state) {
    (void)state;
    Data data;
    netling_patterns patterns = patterns_in(&data);
    assert_refused(patterns, "rate", "1e9", "diverged");
    assert_refused(patterns, "hidden", "3", "--hidden is for netling_fit");
    assert_refused(patterns, "control", "more.csv", "is a fraction");
    assert_refused(patterns, "control", "0.001", "too few patterns");
    assert_refused((netling_patterns){0}, "seed", "1", "from 1 to");
    data.inputs[6][1] = NAN;
    assert_refused(patterns, "seed", "1", "row 7: input 2 is nan");
    data.inputs[6][1] = 0;
    data.targets[2] = 1e300;
    assert_refused(patterns, "seed", "1", "row 3: target 1 is 1e+300");
}

static void a_wrong_layer_is_refused_by_name(void **state) {
    (void)state;
    const struct {
        netling_layer layer;
        const char *advice;
    } cases[] = {
        {{.size = 1}, "layer 3 needs a name"},
        {{.name = "a,b", .size = 1}, "no comma"},
        {{.name = "\xff", .size = 1}, "UTF-8"},
        {{.name = "in", .size = 1}, "name of an earlier one"},
        {{.name = "x", .from = "in"}, "\"x\" needs from 1"},
        {{.name = "x", .size = 1, .from = "inn"}, "no layer \"inn\""},
        {{.name = "x", .size = 1, .from = "in,in"}, "twice"},
        {{.name = "x", .size = 1, .from = "in,x"}, "loop"},
        {{.name = "x", .size = 1, .from = "in", .activation = "step"}, "not \"step\""},
        {{.name = "x", .size = 1, .activation = "tanh"}, "computes nothing"},
        {{.name = "x", .size = 3, .copies = "in"}, "of its own size"},
        {{.name = "x", .size = 2, .from = "in", .copies = "in"}, "not both"},
    };
    netling_error error;
    for (size_t index = 0; index < COUNT(cases); index++) {
        netling_layer layers[] = {SKIPPING[0], SKIPPING[1], cases[index].layer};
        assert_null(netling_net_new(layers, 3, NULL, &error));
        assert_contains(error.message, cases[index].advice);
    }
    assert_null(netling_net_new(NULL, 0, NULL, &error));
    assert_contains(error.message, "needs an input and an output");

    netling_net *net = make(SKIPPING);
    assert_null(netling_net_weights(net, "out", "in", &error));
    assert_contains(error.message, "\"out\" does not feed \"in\"");
    assert_false(netling_net_freeze(net, NULL, "in", true, &error));
    assert_contains(error.message, "no biases");
    assert_null(netling_net_activations(net, NULL, &error));
    assert_false(netling_net_propagate(net, "top", &error));
    assert_contains(error.message, "no layer \"top\"");
    netling_net_free(net);
}

static void a_saved_net_keeps_its_weights_its_context_and_what_is_frozen(void **state) {
    Data data;
    char path[] = "/tmp/netling-hand-XXXXXX";
    close(mkstemp(path));
    set(*state, "seed", "7");
    netling_net *net = netling_net_new(ELMAN, COUNT(ELMAN), *state, NULL);
    assert_true(netling_net_freeze(net, "context", "hidden", true, NULL) &&
                netling_net_freeze(net, NULL, "out", true, NULL));
    netling_net_run(net, patterns_in(&data).inputs, 3, NULL);
    assert_true(netling_net_save(net, path, NULL));
    netling_net *loaded = netling_net_load(path, NULL);
    assert_non_null(loaded);
    assert_alike(net, loaded);
    set(*state, "epochs", "2");
    train(net, patterns_in(&data), *state);
    train(loaded, patterns_in(&data), *state);
    assert_alike(net, loaded);

    netling_error error;
    assert_null(netling_model_load(path, &error));
    assert_contains(error.message, "built by hand");
    assert_int_equal(truncate(path, 200), 0);
    assert_null(netling_net_load(path, &error));
    assert_contains(error.message, "cut short");
    unlink(path);
    netling_net_free(net);
    netling_net_free(loaded);
}

static netling_table *table_of(const Data *data) {
    netling_table *table = netling_table_new(ROWS, NULL);
    assert_true(netling_table_add_doubles(table, "a", &data->inputs[0][0], 2, NULL) &&
                netling_table_add_doubles(table, "b", &data->inputs[0][1], 2, NULL) &&
                netling_table_add_doubles(table, "y", data->targets, 1, NULL));
    return table;
}

static void a_model_predicts_as_its_net_did_with_intervals_and_a_flag(void **state) {
    (void)state;
    enum { PREDICTION, LOW, HIGH, OUTSIDE, WIDTH };
    Data data;
    netling_patterns patterns = patterns_in(&data);
    for (size_t row = 0; row < ROWS; row++)
        data.targets[row] += 0.05 * sin(1e3 * (double)(row * row));
    netling_net *net = make(SKIPPING);
    train(net, patterns, NULL);
    double outputs[ROWS], answers[ROWS][WIDTH], covered = 0, flagged = 0;
    netling_net_run(net, patterns.inputs, ROWS, outputs);
    netling_table *table = table_of(&data);
    netling_model *model = netling_net_model(net, table, NULL, NULL);
    netling_net_free(net);

    data.inputs[ROWS - 1][0] = 5;
    assert_true(model && netling_predict(model, table, answers[0], NULL, NULL));
    for (size_t row = 0; row + 1 < ROWS; row++) {
        assert_near(answers[row][PREDICTION], outputs[row], 0);
        covered +=
            answers[row][LOW] <= data.targets[row] && data.targets[row] <= answers[row][HIGH];
        flagged += answers[row][OUTSIDE];
    }
    assert_true(covered > 0.85 * ROWS && covered < ROWS - 1);
    assert_near(flagged / ROWS, 0, 0.1);
    assert_near(answers[ROWS - 1][OUTSIDE], 1, 0);
    netling_model_free(model);
    netling_table_free(table);
}

static void sigmoid_outputs_can_become_the_chances_of_classes(void **state) {
    Data data;
    netling_patterns patterns = patterns_in(&data);
    for (size_t row = 0; row < ROWS; row++)
        data.targets[row] = data.inputs[row][0] > data.inputs[row][1];
    const netling_layer layers[] = {
        SKIPPING[0], {.name = "out", .size = 1, .from = "in", .activation = "sigmoid"}};
    netling_net *net = make(layers);
    train(net, patterns, NULL);
    set(*state, "task", "classification");
    netling_table *table = table_of(&data);
    netling_model *model = netling_net_model(net, table, *state, NULL);
    double answers[ROWS][4]; /* class, two chances, outside */
    assert_true(model && netling_predict(model, table, answers[0], NULL, NULL));
    for (size_t row = 0; row < ROWS; row++)
        assert_near(answers[row][0], data.targets[row], 0);
    netling_model_free(model);
    netling_table_free(table);
    netling_net_free(net);
}

static void a_model_needs_a_table_that_fits_and_no_context(void **state) {
    Data data;
    patterns_in(&data);
    netling_error error;
    netling_table *table = table_of(&data);
    netling_net *recurrent = make(ELMAN), *net = make(SKIPPING);
    assert_null(netling_net_model(recurrent, table, NULL, &error));
    assert_contains(error.message, "context");
    set(*state, "inputs", "b");
    assert_null(netling_net_model(net, table, *state, &error));
    assert_contains(error.message, "2 input and 1 output units, but the table gives 1 and 1");
    set(*state, "task", "classification");
    assert_null(netling_net_model(net, table, *state, &error));
    assert_contains(error.message, "sigmoid");
    netling_net_free(recurrent);
    netling_net_free(net);
    netling_table_free(table);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(weights_set_by_hand_give_the_known_answer_for_and),
        cmocka_unit_test(rows_hold_the_input_and_output_layers_in_turn),
        cmocka_unit_test(slopes_agree_with_finite_differences),
        cmocka_unit_test(an_activation_can_be_set_and_propagated),
        test_with_options(steps_and_epochs_follow_the_rules_of_a_simple_recurrent_net),
        test_with_options(a_step_on_many_patterns_is_an_epoch_of_one_batch),
        test_with_options(a_context_recalls_the_row_before_in_shuffled_sequences),
        test_with_options(every_solver_learns_alike_in_one_call_or_epoch_by_epoch),
        test_with_options(a_solver_notices_new_patterns_and_weights_set_by_hand),
        test_with_options(no_solver_moves_what_is_frozen),
        test_with_options(the_last_patterns_can_stop_training),
        test_with_options(a_watcher_can_stop_training),
        cmocka_unit_test(training_that_fails_says_why_and_changes_nothing),
        cmocka_unit_test(a_wrong_layer_is_refused_by_name),
        test_with_options(a_saved_net_keeps_its_weights_its_context_and_what_is_frozen),
        cmocka_unit_test(a_model_predicts_as_its_net_did_with_intervals_and_a_flag),
        test_with_options(sigmoid_outputs_can_become_the_chances_of_classes),
        test_with_options(a_model_needs_a_table_that_fits_and_no_context),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
