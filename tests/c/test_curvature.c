/* The Gauss-Newton matrix, solving with it and its trace, against plain algebra. */
#include "solve/readout.h"

#include "problem.h"

/* The second derivative of a row's loss by two of its outputs. */
static double output_hessian(Loss loss, const double *outputs, size_t count, size_t a, size_t b) {
    if (loss != LOSS_LOGISTIC && loss != LOSS_SOFTMAX)
        return a == b;
    return plain_prediction(loss, outputs, count, a) *
           ((a == b) - plain_prediction(loss, outputs, count, b));
}

static void add_row(const Problem *problem, size_t row, double *jacobian, double *matrix) {
    const size_t size = problem->net.weight_count, count = problem->net.output_count;
    for (size_t weight = 0; weight < size; weight++)
        output_slopes(problem, row, weight, jacobian + weight * count);
    const double *outputs = plain_outputs(problem, row);
    for (size_t a = 0; a < count; a++) {
        for (size_t b = 0; b < count; b++) {
            double share = sample_weight(&problem->samples, row) *
                           output_hessian(problem->samples.loss, outputs, count, a, b);
            for (size_t i = 0; share && i < size; i++) {
                for (size_t j = 0; j < size; j++)
                    matrix[i * size + j] +=
                        jacobian[i * count + a] * share * jacobian[j * count + b];
            }
        }
    }
}

/* The sum over rows of JᵀHJ, with J from finite differences. */
static double *plain_matrix(Problem *problem, double scale) {
    const size_t size = problem->net.weight_count;
    double *jacobian = ARENA_NEW(&problem->arena, double, problem->net.output_count *size);
    double *matrix = ARENA_NEW(&problem->arena, double, size *size);
    for (size_t row = 0; row < problem->rows.count; row++)
        add_row(problem, row, jacobian, matrix);
    for (size_t cell = 0; cell < size * size; cell++)
        matrix[cell] *= scale;
    return matrix;
}

/* Gauss-Jordan in place, which needs no pivoting for a positive definite matrix. */
static void invert_damped(double *matrix, size_t size, double damping) {
    for (size_t line = 0; line < size; line++)
        matrix[line * size + line] += damping;
    for (size_t pivot = 0; pivot < size; pivot++) {
        double *own = matrix + pivot * size, divisor = own[pivot];
        own[pivot] = 1;
        for (size_t column = 0; column < size; column++)
            own[column] /= divisor;
        for (double *other = matrix; other < matrix + size * size; other += size) {
            const double times = other[pivot];
            for (size_t column = 0; other != own && column < size; column++)
                other[column] = (column == pivot ? 0 : other[column]) - times * own[column];
        }
    }
}

static void check_solving(Problem *problem, Curvature *curvature, double *matrix) {
    const size_t size = problem->net.weight_count;
    const double damping = 0.01 * curvature_largest(curvature) + 1e-3;
    invert_damped(matrix, size, damping);
    double *given = ARENA_NEW(&problem->arena, double, size), trace = 0;
    for (size_t line = 0; line < size; line++)
        given[line] = draw(problem, damping);
    double *solved = arena_copy(&problem->arena, given, size, sizeof *given);
    assert_true(curvature_factor(curvature, damping));
    curvature_solve(curvature, solved);
    for (size_t line = 0; line < size; line++) {
        double expected = 0;
        for (size_t column = 0; column < size; column++)
            expected += matrix[line * size + column] * given[column];
        assert_near(solved[line], expected, 3e-4);
        trace += 1 - damping * matrix[line * size + line];
    }
    assert_near(curvature_effective_weights(curvature, damping), trace, 2e-3);
}

static Curvature check_curvature(Problem *problem) {
    const size_t size = problem->net.weight_count;
    Curvature curvature = {.objective = &problem->objective,
                           .derive = derive_outputs,
                           .parts = problem->net.output_count,
                           .weights = size};
    assert_true(curvature_make(&curvature, problem->rows.count, true, &problem->arena, NULL));
    /* A scale makes a sample stand for all rows, and a sample has more lines than weights. */
    const double scale = curvature.dual ? 1 : 1.5;
    /* The first measurement must leave no trace in the second. */
    curvature_measure(&curvature, problem->weights, problem->rows, 1);
    curvature_measure(&curvature, problem->weights, problem->rows, scale);
    double *matrix = plain_matrix(problem, scale);
    const double tolerance = 1e-5 * (1 + curvature_largest(&curvature));
    for (size_t i = 0; !curvature.dual && i < size; i++) {
        for (size_t j = i; j < size; j++)
            assert_near(curvature.grams[0][i * curvature.stride + j], matrix[i * size + j],
                        tolerance);
    }
    check_solving(problem, &curvature, matrix);
    return curvature;
}

/* Only the solvers that work in batches train lookup tables. */
static void check_unless_lookups(Problem *problem) {
    if (!problem->net.lookup_count)
        check_curvature(problem);
}

static void it_is_right_on_every_topology(void **state) {
    (void)state;
    for_each_problem(13, check_unless_lookups);
}

static size_t readouts_checked;

/* At the least point, the slopes of the loss, the damping and the penalty cancel. */
static void check_readout(Problem *problem) {
    const size_t size = problem->net.weight_count;
    const double damping = 0.3, penalty = 0.2;
    Readout readout;
    assert_true(
        readout_make(&readout, &problem->objective, problem->rows.count, &problem->arena, NULL));
    if (!readout.count)
        return;
    readouts_checked++;
    float *solved = arena_copy(&problem->arena, problem->weights, size, sizeof *solved);
    readout_solve(&readout, solved, problem->rows, damping, penalty);
    for (size_t weight = 0; weight < size; weight++)
        problem->plain_weights[weight] = solved[weight];
    for (const size_t *place = readout.places; place < readout.places + readout.count; place++) {
        assert_false(is_frozen(&problem->net, *place));
        double slope =
            damping * (solved[*place] - problem->weights[*place]) + penalty * solved[*place];
        for (size_t row = 0; row < problem->rows.count; row++)
            slope += loss_slope(problem, row, &problem->plain_weights[*place]);
        assert_near(slope, 0, 1e-3);
        solved[*place] = problem->weights[*place];
    }
    assert_memory_equal(solved, problem->weights, size * sizeof *solved);
}

static void a_linear_output_layer_is_solved_exactly(void **state) {
    (void)state;
    for_each_problem(70, check_readout);
    assert_true(readouts_checked >= 5);
}

static Curvature check_wide_net(Loss loss, size_t rows) {
    Problem problem;
    Pool *pool = pool_new(3, NULL);
    problem_make(&problem, &(Recipe){.shape = {"ihho", "0>1 1>2 2>3 0=3"},
                                     .hidden = ACTIVATION_TANH,
                                     .loss = loss,
                                     .rows = rows,
                                     .widest = loss == LOSS_LOGISTIC ? 17 : 7,
                                     .pool = pool});
    Curvature curvature = check_curvature(&problem);
    pool_free(pool);
    arena_free(&problem.arena);
    return curvature;
}

static void the_primal_form_adds_up_strips_panels_and_shards(void **state) {
    (void)state;
    Curvature curvature = check_wide_net(LOSS_SQUARED, 701);
    assert_false(curvature.dual);
    assert_true(curvature.size > STRIP_WIDTH && curvature.shard_count > 1);
}

static void the_dual_form_serves_when_weights_outnumber_rows(void **state) {
    (void)state;
    Curvature curvature = check_wide_net(LOSS_LOGISTIC, 2 * STRIP_WIDTH + 5);
    assert_true(curvature.dual);
    assert_int_equal(curvature.size, 2 * STRIP_WIDTH + 5);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_is_right_on_every_topology),
        cmocka_unit_test(a_linear_output_layer_is_solved_exactly),
        cmocka_unit_test(the_primal_form_adds_up_strips_panels_and_shards),
        cmocka_unit_test(the_dual_form_serves_when_weights_outnumber_rows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
