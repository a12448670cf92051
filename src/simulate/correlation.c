/* Reading and factoring the correlations between drawn inputs. */
#include "simulate/reading.h"

static const double LEAST_PIVOT = 1e-10;

static const char *name_at(const PlanReader *reader, const Correlation *correlation, size_t place) {
    return reader->study->model->schema.columns[correlation->inputs[place]].name;
}

/* Finds an input's place in the correlation, and gives it one if it has none. */
static bool place_input(const PlanReader *reader, const json_t *name, Correlation *correlation,
                        size_t *place) {
    size_t input = 0;
    if (!json_is_string(name))
        return plan_refuse(reader,
                           "\"correlation\" takes pairs, as in [[\"a\", \"b\", 0.6]], or "
                           "{\"inputs\": [\"a\", \"b\"], \"matrix\": [[1, 0.6], [0.6, 1]]}");
    if (!plan_find_input(reader, json_string_value(name), &input))
        return false;
    for (*place = 0; *place < correlation->count && correlation->inputs[*place] != input;)
        ++*place;
    correlation->inputs[*place] = input;
    correlation->count += *place == correlation->count;
    return true;
}

static bool start_matrix(const PlanReader *reader, Correlation *correlation) {
    const size_t cells = correlation->count * correlation->count;
    correlation->matrix = ARENA_NEW(&reader->study->arena, double, cells + 1);
    for (size_t cell = 0; correlation->matrix && cell < cells; cell++)
        correlation->matrix[cell] = NAN;
    return arena_ok(&reader->study->arena, reader->error);
}

static bool set_pair(const PlanReader *reader, const Correlation *correlation, size_t row,
                     size_t column, const json_t *json) {
    const char *first = name_at(reader, correlation, row);
    const char *second = name_at(reader, correlation, column);
    const double value = json_measure_or(json, NAN);
    double *cell = &correlation->matrix[row * correlation->count + column];
    if (row == column ? value != 1 : !(fabs(value) < 1))
        return plan_refuse(reader, "the correlation of \"%s\" with \"%s\" must be %s", first,
                           second, row == column ? "1" : "a number above -1 and below 1");
    if (!isnan(*cell) && fabs(*cell - value) > 1e-9)
        return plan_refuse(reader,
                           "the correlation of \"%s\" with \"%s\" is given as both %g and %g",
                           first, second, *cell, value);
    *cell = correlation->matrix[column * correlation->count + row] = value;
    return true;
}

static bool read_pairs(const PlanReader *reader, const json_t *pairs, Correlation *correlation) {
    const size_t count = json_array_size(pairs);
    size_t *places = ARENA_NEW(&reader->study->arena, size_t, 2 * count + 1);
    bool ok = arena_ok(&reader->study->arena, reader->error);
    for (size_t end = 0; ok && end < 2 * count; end++) {
        const json_t *pair = json_array_get(pairs, end / 2);
        ok = place_input(reader, json_array_size(pair) == 3 ? json_array_get(pair, end % 2) : NULL,
                         correlation, &places[end]);
    }
    ok = ok && start_matrix(reader, correlation);
    for (size_t index = 0; ok && index < count; index++)
        ok = set_pair(reader, correlation, places[2 * index], places[2 * index + 1],
                      json_array_get(json_array_get(pairs, index), 2));
    return ok;
}

static bool read_matrix(const PlanReader *reader, json_t *json, Correlation *correlation) {
    const json_t *names = json_object_get(json, "inputs");
    const json_t *rows = json_object_get(json, "matrix");
    const size_t count = size_max(json_array_size(names), 1);
    bool ok = plan_check_keys(reader, json, "inputs, matrix");
    for (size_t index = 0, place = 0; ok && index < count; index++)
        ok = place_input(reader, json_array_get(names, index), correlation, &place) &&
             (place == index || plan_refuse(reader, "the correlation lists \"%s\" twice",
                                            name_at(reader, correlation, place)));
    ok = ok && start_matrix(reader, correlation);
    for (size_t cell = 0; ok && cell < count * count; cell++) {
        const json_t *row = json_array_get(rows, cell / count);
        ok = json_array_size(rows) == count && json_array_size(row) == count
                 ? set_pair(reader, correlation, cell / count, cell % count,
                            json_array_get(row, cell % count))
                 : plan_refuse(reader, "the correlation matrix needs %zu rows of %zu numbers",
                               count, count);
    }
    return ok;
}

/* In place. Returns how many leading rows are positive definite. */
static size_t factorise(double *matrix, size_t count) {
    for (size_t row = 0; row < count; row++) {
        double *line = matrix + row * count;
        for (size_t column = 0; column <= row; column++) {
            const double *above = matrix + column * count;
            for (size_t inner = 0; inner < column; inner++)
                line[column] -= line[inner] * above[inner];
            if (column == row && line[row] < LEAST_PIVOT)
                return row;
            line[column] = column == row ? sqrt(line[row]) : line[column] / above[column];
        }
    }
    return count;
}

bool read_correlation(const PlanReader *reader, json_t *json, Correlation *correlation) {
    Arena *arena = &reader->study->arena;
    *correlation = (Correlation){.inputs = ARENA_NEW(arena, size_t, study_inputs(reader->study))};
    if (!arena_ok(arena, reader->error) ||
        !(json_is_array(json) ? read_pairs(reader, json, correlation)
                              : read_matrix(reader, json, correlation)))
        return false;
    const size_t count = correlation->count;
    for (size_t cell = 0; cell < count * count; cell++) {
        if (isnan(correlation->matrix[cell]))
            correlation->matrix[cell] = cell % (count + 1) == 0;
    }
    correlation->factor = arena_copy(arena, correlation->matrix, count * count + 1, sizeof(double));
    if (!arena_ok(arena, reader->error))
        return false;
    const size_t sound = factorise(correlation->factor, count);
    return sound == count ||
           plan_refuse(reader,
                       "the correlations of \"%s\" contradict those among the inputs before it: "
                       "the matrix is not positive definite; weaken some of them",
                       name_at(reader, correlation, sound));
}

/* Gauss and Jordan's sweep, over just the inputs that are drawn. */
static void invert_drawn(const Scenario *scenario, double *matrix) {
    const size_t count = scenario->correlation.count;
    for (size_t pivot = 0; pivot < count; pivot++) {
        if (drawn_part(&scenario->settings[scenario->correlation.inputs[pivot]]) < PART_COUNT)
            continue;
        for (size_t other = 0; other < count; other++)
            matrix[pivot * count + other] = matrix[other * count + pivot] = other == pivot;
    }
    for (size_t pivot = 0; pivot < count; pivot++) {
        double *line = matrix + pivot * count;
        const double inverse = 1 / line[pivot];
        line[pivot] = 1;
        for (size_t column = 0; column < count; column++)
            line[column] *= inverse;
        for (double *other = matrix; other < matrix + count * count; other += count) {
            if (other == line)
                continue;
            const double share = other[pivot];
            other[pivot] = 0;
            for (size_t column = 0; column < count; column++)
                other[column] -= share * line[column];
        }
    }
}

/* A scenario may fix an input of a correlation that it shares with others. */
static bool is_ever_drawn(const Study *study, const Correlation *correlation, size_t input) {
    for (const Scenario *other = study->scenarios; other < study->scenarios + study->scenario_count;
         other++) {
        if (other->correlation.matrix == correlation->matrix &&
            drawn_part(&other->settings[input]) < PART_COUNT)
            return true;
    }
    return false;
}

bool finish_correlations(PlanReader *reader) {
    Study *study = reader->study;
    for (Scenario *scenario = study->scenarios; scenario < study->scenarios + study->scenario_count;
         scenario++) {
        Correlation *correlation = &scenario->correlation;
        if (!correlation->count)
            continue;
        for (size_t place = 0; place < correlation->count; place++) {
            if (!is_ever_drawn(study, correlation, correlation->inputs[place]))
                return plan_refuse(
                    reader, "\"%s\" is in a correlation, but is not drawn from a distribution",
                    name_at(reader, correlation, place));
        }
        correlation->precision =
            arena_copy(&study->arena, correlation->matrix, correlation->count * correlation->count,
                       sizeof(double));
        if (!arena_ok(&study->arena, reader->error))
            return false;
        invert_drawn(scenario, correlation->precision);
    }
    return true;
}
