/* A network's outputs and derivatives, against a plain network and finite differences. */
#include "problem.h"

#define assert_close(value, expected) assert_near(value, expected, 3e-5 * (1 + fabs(expected)))

static void check_loss(Problem *problem) {
    double loss = 0;
    for (size_t row = 0; row < problem->rows.count; row++)
        loss += plain_row_loss(problem, row);
    assert_close(objective_errors(&problem->objective, problem->weights, problem->rows).loss, loss);
}

static void the_loss_is_that_of_a_plain_network(void **state) {
    (void)state;
    for_each_problem(2 * TILE_ROWS + 3, check_loss);
}

static const float *merged_gradient(const Problem *problem) {
    const Objective *objective = &problem->objective;
    objective_gradient(objective, problem->weights, problem->rows);
    objective_merge(objective, objective_shards(objective, problem->rows.count),
                    (Span){0, problem->net.weight_count});
    return objective->gradients[0];
}

static void check_weight_slope(const Problem *problem, const float *gradient, size_t weight) {
    double slope = 0;
    for (size_t row = 0; !is_frozen(&problem->net, weight) && row < problem->rows.count; row++)
        slope += loss_slope(problem, row, &problem->plain_weights[weight]);
    assert_close(gradient[weight], slope);
}

static void check_gradient(Problem *problem) {
    /* The first gradient must leave no trace in the second. */
    merged_gradient(problem);
    objective_forget(&problem->objective);
    const float *gradient = merged_gradient(problem);
    for (size_t weight = 0; weight < problem->net.weight_count; weight++)
        check_weight_slope(problem, gradient, weight);
}

static void gradients_agree_with_finite_differences(void **state) {
    (void)state;
    for_each_problem(7, check_gradient);
}

static void check_input_slopes(Problem *problem) {
    Workspace *workspace = problem->objective.workspaces;
    Pass *pass = &workspace->pass;
    for (size_t done = 0; done < problem->rows.count; done += pass->rows) {
        objective_tile(&problem->objective, workspace, problem->weights, problem->rows, done,
                       &(Errors){0});
        pass_backward(pass, &problem->net, problem->weights, true);
        for (size_t at = 0; at < pass->rows * problem->net.input_count; at++) {
            const size_t row = at % pass->rows, input = at / pass->rows;
            assert_close(pass->deltas[input * pass->stride + row],
                         loss_slope(problem, done + row, &problem->values[done + row][input]));
        }
    }
}

static void gradients_by_inputs_agree_with_finite_differences(void **state) {
    (void)state;
    for_each_problem(7, check_input_slopes);
}

static void check_tile_of_jacobian(Problem *problem, size_t done) {
    const Net *net = &problem->net;
    Pass *pass = &problem->objective.workspaces->pass;
    const size_t size = net->dense_count * pass->stride;
    float *lines = ARENA_NEW(&problem->arena, float, net->output_count *size);
    for (size_t output = 0; output < net->output_count; output++) {
        for (size_t at = 0; at < net->output_count * pass->stride; at++)
            pass_output_deltas(pass, net)[at] = at / pass->stride == output;
        pass_backward(pass, net, problem->weights, false);
        pass_jacobian(pass, net, lines + output * size);
    }
    for (size_t at = 0; at < pass->rows * net->dense_count; at++) {
        const size_t row = at % pass->rows, weight = at / pass->rows;
        double slopes[MOST_TEST_UNITS];
        output_slopes(problem, done + row, weight, slopes);
        for (size_t output = 0; output < net->output_count; output++)
            assert_close(lines[output * size + weight * pass->stride + row], slopes[output]);
    }
}

static void check_jacobian(Problem *problem) {
    Workspace *workspace = problem->objective.workspaces;
    for (size_t done = 0; done < problem->rows.count; done += workspace->pass.rows) {
        objective_tile(&problem->objective, workspace, problem->weights, problem->rows, done,
                       &(Errors){0});
        check_tile_of_jacobian(problem, done);
    }
}

static void jacobians_agree_with_finite_differences(void **state) {
    (void)state;
    for_each_problem(5, check_jacobian);
}

static void shards_add_up_to_the_same_bits_on_any_number_of_threads(void **state) {
    (void)state;
    Recipe recipe = {
        .shape = {"ilho", "0>1 1>2 2>3"}, .hidden = ACTIVATION_TANH, .rows = 1101, .widest = 37};
    Problem alone, shared;
    problem_make(&alone, &recipe);
    recipe.pool = pool_new(3, NULL);
    problem_make(&shared, &recipe);
    assert_true(objective_shards(&shared.objective, recipe.rows) > 1);
    const float *gradient = merged_gradient(&shared);
    assert_memory_equal(gradient, merged_gradient(&alone), alone.net.weight_count * sizeof(float));
    for (size_t weight = 0; weight < alone.net.weight_count; weight += 53)
        check_weight_slope(&shared, gradient, weight);
    pool_free(recipe.pool);
    arena_free(&alone.arena);
    arena_free(&shared.arena);
}

static float *outputs_in_batches(Problem *problem, size_t batch) {
    const size_t rows = problem->rows.count;
    float *outputs = ARENA_NEW(&problem->arena, float, problem->net.output_count *rows);
    for (size_t first = 0; first < rows; first += batch)
        objective_outputs(&problem->objective, problem->weights,
                          rows_within(problem->rows, (Span){first, size_min(batch, rows - first)}),
                          outputs + first, rows);
    return outputs;
}

static void check_batches(Problem *problem) {
    const size_t bytes = problem->net.output_count * problem->rows.count * sizeof(float);
    const float *whole = outputs_in_batches(problem, problem->rows.count);
    for (size_t batch = 1; !problem->net.recurrent && batch < TILE_ROWS; batch += 17)
        assert_memory_equal(outputs_in_batches(problem, batch), whole, bytes);
}

static void a_row_gives_the_same_bits_in_any_batch(void **state) {
    (void)state;
    for_each_problem(TILE_ROWS + 11, check_batches);
}

static void check_outputs_alone(Problem *problem) {
    const Net *net = &problem->net;
    const size_t size = net->output_count * TILE_ROWS;
    Workspace *workspace = problem->objective.workspaces;
    Pass *pass = &workspace->pass;
    if (net->recurrent)
        return;
    objective_tile(&problem->objective, workspace, problem->weights, problem->rows, 0,
                   &(Errors){0});
    assert_int_equal(pass->stride, TILE_ROWS);
    const float *wanted =
        arena_copy(&problem->arena, pass_forward(pass, net, problem->weights), size, sizeof(float));
    memset(pass->values, 0, net->unit_count * TILE_ROWS * sizeof(float));
    assert_memory_equal(pass_outputs(pass, net, problem->weights), wanted, size * sizeof(float));
}

static void the_outputs_alone_have_the_bits_of_a_whole_pass(void **state) {
    (void)state;
    for_each_problem(TILE_ROWS, check_outputs_alone);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_loss_is_that_of_a_plain_network),
        cmocka_unit_test(gradients_agree_with_finite_differences),
        cmocka_unit_test(gradients_by_inputs_agree_with_finite_differences),
        cmocka_unit_test(jacobians_agree_with_finite_differences),
        cmocka_unit_test(shards_add_up_to_the_same_bits_on_any_number_of_threads),
        cmocka_unit_test(a_row_gives_the_same_bits_in_any_batch),
        cmocka_unit_test(the_outputs_alone_have_the_bits_of_a_whole_pass),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
