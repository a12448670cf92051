/* The rows that a figure draws: all of a small table, else a fair sample and the worst misses. */
#include "figure/figure.h"

enum { MOST_POINTS = 2500, WORST_MISSES = 25 };

typedef struct {
    double miss;
    uint32_t row;
} Miss;

static double miss_on(const Evidence *evidence, size_t row) {
    const double *prediction = judged_prediction(evidence, row);
    const double truth = observed(evidence, 0, row);
    return evidence->model->class_count ? 1 - chance_of(evidence->model, prediction, truth)
                                        : fabs(truth - *prediction);
}

static void mark_worst(const Evidence *evidence, bool *marks) {
    Miss worst[WORST_MISSES + 1] = {{0}}; /* in falling order */
    for (size_t index = 0; index < evidence->judged.count; index++) {
        const uint32_t row = evidence->judged.items[index];
        const Miss next = {miss_on(evidence, row), row};
        size_t place = WORST_MISSES;
        for (; place > 0 && next.miss > worst[place - 1].miss; place--)
            worst[place] = worst[place - 1];
        worst[place] = next;
    }
    for (size_t place = 0; place < WORST_MISSES; place++)
        marks[worst[place].row] |= worst[place].miss > 0;
}

bool choose_points(Evidence *evidence, netling_error *error) {
    const Rows usable = evidence->usable;
    evidence->shown = usable;
    if (usable.count <= MOST_POINTS)
        return true;
    bool *marks = ARENA_NEW(&evidence->arena, bool, evidence->table->rows);
    Rows sample = rows_all(MOST_POINTS - WORST_MISSES, &evidence->arena);
    evidence->shown = (Rows){ARENA_NEW(&evidence->arena, uint32_t, MOST_POINTS), 0};
    if (!arena_ok(&evidence->arena, error))
        return false;
    Random random = random_stream((uint64_t)option_number(evidence->given, OPTION_SEED), 0);
    rows_sample(usable, &random, sample);
    for (size_t index = 0; index < sample.count; index++)
        marks[sample.items[index]] = true;
    mark_worst(evidence, marks);
    for (uint32_t row = 0; row < evidence->table->rows; row++)
        if (marks[row])
            evidence->shown.items[evidence->shown.count++] = row;
    return true;
}

typedef struct {
    const Evidence *evidence;
    double *room; /* for a value of each shown row */
} Points;

static json_t *column_series(Points points, Values values) {
    const Rows shown = points.evidence->shown;
    for (size_t index = 0; index < shown.count; index++)
        points.room[index] = value_at(&values, shown.items[index]);
    return json_series(points.room, shown.count);
}

static json_t *judged_series(Points points, size_t column) {
    const Rows shown = points.evidence->shown;
    for (size_t index = 0; index < shown.count; index++)
        points.room[index] = judged_prediction(points.evidence, shown.items[index])[column];
    return json_series(points.room, shown.count);
}

static json_t *fitted_series(Points points, size_t column) {
    const Evidence *evidence = points.evidence;
    const Rows shown = evidence->shown;
    for (size_t index = 0; index < shown.count; index++)
        points.room[index] = evidence->own[shown.items[index] * evidence->width + column];
    return json_series(points.room, shown.count);
}

static json_t *target_json(Points points, size_t target) {
    const Evidence *evidence = points.evidence;
    const Model *model = evidence->model;
    json_t *json =
        json_pack("{so so}", "observed",
                  column_series(points, evidence->columns[model->encoding.column_count + target]),
                  "predicted", judged_series(points, 3 * target));
    if (!model->class_count)
        json_merge(&json, json_pack("{so so so}", "low", judged_series(points, 3 * target + 1),
                                    "high", judged_series(points, 3 * target + 2), "fitted",
                                    fitted_series(points, 3 * target)));
    return json;
}

json_t *points_json(Evidence *evidence, Rows inputs) {
    const Rows shown = evidence->shown;
    const Points points = {evidence, ARENA_NEW(&evidence->arena, double, shown.count)};
    if (!points.room)
        return NULL;
    json_t *rows = json_array(), *held = json_array(), *targets = json_array();
    for (size_t index = 0; index < shown.count; index++) {
        json_push(&rows, json_integer((json_int_t)shown.items[index] + 1));
        json_push(&held, json_integer(is_held(evidence, shown.items[index])));
    }
    for (size_t target = 0; target < drawn_targets(evidence->model); target++)
        json_push(&targets, target_json(points, target));
    json_t *values = json_array();
    for (size_t index = 0; evidence->has_inputs && index < inputs.count; index++)
        json_push(&values,
                  json_pack("{ss so}", "name",
                            evidence->model->schema.columns[inputs.items[index]].name, "values",
                            column_series(points, evidence->columns[inputs.items[index]])));
    json_t *json = json_pack("{sI so so so so}", "of", (json_int_t)evidence->usable.count, "row",
                             rows, "held", held, "targets", targets, "inputs", values);
    const Sites *sites = evidence->map ? &evidence->map->sites : NULL;
    const Values x = {sites ? sites->x : NULL, NULL, 1}, y = {sites ? sites->y : NULL, NULL, 1};
    if (x.doubles && y.doubles)
        json_merge(&json, json_pack("{so so}", "x", column_series(points, x), "y",
                                    column_series(points, y)));
    return json;
}
