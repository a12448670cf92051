/* The solvers that take small steps, against their published rules. */
#include "solve/train.h"

#include "problem.h"

enum { ROWS = 12, EPOCHS = 2, MOST_TEST_WEIGHTS = 200 };

static const Recipe CLASSIC = {.shape = {"iho", "0>1 1>2"},
                               .hidden = ACTIVATION_SIGMOID,
                               .output = ACTIVATION_SIGMOID,
                               .rows = ROWS,
                               .seed = 3};

/* Training by the plan must end where the plain weights have. */
static void assert_trains_alike(Problem *problem, Plan plan) {
    plan.in_order = true;
    plan.epochs = EPOCHS;
    plan.goal = -1;
    Trainer trainer = {.objective = problem->objective, .plan = plan, .rows = problem->rows};
    assert_true(trainer_start(&trainer, problem->weights, NULL) && trainer_run(&trainer, NULL));
    for (size_t weight = 0; weight < problem->net.weight_count; weight++)
        assert_near(trainer_result(&trainer)[weight], problem->plain_weights[weight], 1e-5);
    arena_free(&trainer.arena);
    arena_free(&problem->arena);
}

static const double RATE = 0.5, MOMENTUM = 0.9;

/* Δw = rate δ a + momentum Δw, where a bias has a = 1. */
static void apply_delta_rule(Problem *problem, const Connection *connection, const double *values,
                             const double *deltas, double *changes) {
    const Layer *from = &problem->net.layers[connection->from];
    const Layer *to = &problem->net.layers[connection->to];
    for (size_t j = 0; j < to->size; j++) {
        for (size_t i = 0; i <= from->size; i++) {
            bool bias = i == from->size;
            size_t at = bias ? to->bias + j : connection->offset + j * from->size + i;
            changes[at] = RATE * deltas[to->unit + j] * (bias ? 1 : values[from->unit + i]) +
                          MOMENTUM * changes[at];
            problem->plain_weights[at] += changes[at];
        }
    }
}

/* Rumelhart, Hinton and Williams (1986). */
static void backpropagate(Problem *problem, size_t row, double *changes) {
    const Net *net = &problem->net;
    const Layer *hidden = &net->layers[1], *output = &net->layers[2];
    const float *targets = sample_record(&problem->samples, row) + problem->samples.target;
    const double *outputs = plain_outputs(problem, row), *values = problem->values[row];
    const double *upper = problem->plain_weights + net->connections[1].offset;
    double deltas[MOST_TEST_UNITS] = {0};
    for (size_t k = 0; k < output->size; k++) {
        double delta = (targets[k] - outputs[k]) * outputs[k] * (1 - outputs[k]);
        deltas[output->unit + k] = delta;
        for (size_t j = 0; j < hidden->size; j++) {
            double value = values[hidden->unit + j];
            deltas[hidden->unit + j] += value * (1 - value) * delta * upper[k * hidden->size + j];
        }
    }
    apply_delta_rule(problem, &net->connections[0], values, deltas, changes);
    apply_delta_rule(problem, &net->connections[1], values, deltas, changes);
}

static void sgd_row_by_row_is_textbook_backpropagation(void **state) {
    (void)state;
    Problem problem;
    problem_make(&problem, &CLASSIC);
    for (size_t row = 0; row < ROWS; row++)
        sample_record(&problem.samples, row)[problem.samples.width - 1] = 1;
    double changes[MOST_TEST_WEIGHTS] = {0};
    for (size_t step = 0; step < EPOCHS * ROWS; step++)
        backpropagate(&problem, step % ROWS, changes);
    assert_trains_alike(
        &problem, (Plan){.solver = &SOLVER_SGD, .batch = 1, .rate = RATE, .momentum = MOMENTUM});
}

/* Algorithm 1 of Kingma and Ba (2015). */
static void adam_at_a_given_rate_is_as_published(void **state) {
    (void)state;
    enum { BATCH = 4 };
    const double rate = 0.01, first = 0.9, second = 0.999;
    Problem problem;
    problem_make(&problem, &CLASSIC);
    double means[MOST_TEST_WEIGHTS] = {0}, squares[MOST_TEST_WEIGHTS] = {0};
    for (size_t step = 0; step < EPOCHS * ROWS / BATCH; step++) {
        for (size_t at = 0; at < problem.net.weight_count; at++) {
            double slope = 0;
            for (size_t row = step * BATCH; row < (step + 1) * BATCH; row++)
                slope += loss_slope(&problem, row % ROWS, &problem.plain_weights[at]) / BATCH;
            means[at] = first * means[at] + (1 - first) * slope;
            squares[at] = second * squares[at] + (1 - second) * slope * slope;
        }
        for (size_t at = 0; at < problem.net.weight_count; at++)
            problem.plain_weights[at] -= rate * means[at] / (1 - pow(first, (double)step + 1)) /
                                         sqrt(squares[at] / (1 - pow(second, (double)step + 1)));
    }
    assert_trains_alike(
        &problem, (Plan){.solver = &SOLVER_ADAM, .batch = BATCH, .rate = rate, .momentum = first});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sgd_row_by_row_is_textbook_backpropagation),
        cmocka_unit_test(adam_at_a_given_rate_is_as_published),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
