/* The table of suggestions: each case, an empty cell for its label, and why it was picked. */
#include "base/number.h"
#include "model/predict.h"
#include "suggest/search.h"
#include "table/category.h"

enum { CENTRES_AT_ONCE = 4096 };

/* Not printf's %g, which follows the locale. */
const char *share_words(double share, Arena *arena) {
    const double percent = 100 * share;
    if (percent < 0.01 || percent >= 99.5)
        return percent < 0.01 ? "under 0.01" : "over 99";
    const double per_unit = percent >= 10 ? 1 : pow(10, 1 - floor(log10(percent)));
    char digits[NUMBER_TEXT_SIZE];
    const char *end = number_write(digits, round(percent * per_unit) / per_unit);
    const char *words = text_copy(text_between(digits, end), arena);
    return words ? words : "";
}

Cases picked_cases(Search *search) {
    size_t *positions = ARENA_NEW(&search->arena, size_t, search->pick_count);
    for (size_t pick = 0; positions && pick < search->pick_count; pick++)
        positions[pick] = search->picks[pick].position;
    return cases_chosen(search->shortlist.cases, positions, positions ? search->pick_count : 0,
                        &search->arena);
}

static bool is_target(const Model *model, Text name) {
    for (size_t target = 0; target < model->target_count; target++)
        if (text_equal_any_case(name, text_of(model_target_spec(model, target)->name)))
            return true;
    return false;
}

static bool is_verdict(const Model *model, Text name) {
    const Text stem = {name.start, name.length - size_min(name.length, strlen("_pred"))};
    Text rest = name;
    return list_has_any_case("why,nearest_row,pool_row", name) ||
           (has_suffix(name.start, "_pred") && is_target(model, stem)) ||
           (text_skip(&rest, "nearest_") && is_target(model, rest));
}

/* As in predictions, it is the old column that gives way. */
static const char *free_name(const Search *search, Table *table, const char *name) {
    while (name && (is_verdict(search->model, text_of(name)) ||
                    dictionary_find(&table->names, text_of(name)) != NOT_FOUND))
        name = arena_format(&table->arena, "%s_input", name);
    return name;
}

static bool add_words(Table *table, const char *name, const char *const *words,
                      netling_error *error) {
    return arena_ok(&table->arena, error) && netling_table_add_text(table, name, words, error);
}

static bool add_copy(Table *table, const char *name, const ColumnSpec *spec, Cases cases,
                     size_t column, netling_error *error) {
    const Values *source = &cases.columns[column];
    double *cells = ARENA_NEW(&table->arena, double, table->rows);
    const char **words = ARENA_NEW(&table->arena, const char *, table->rows);
    for (size_t row = 0; !table->arena.failed && row < table->rows; row++) {
        char digits[NUMBER_TEXT_SIZE];
        cells[row] = case_value(cases, row, column);
        /* A float keeps the digits that it would be written with. */
        if (!source->doubles && !isnan(cells[row]))
            number_scan(digits, number_write_float(digits, (float)cells[row]), &cells[row]);
        words[row] = has_levels(spec) && cells[row] >= 0 ? spec->levels[(size_t)cells[row]] : NULL;
    }
    if (has_levels(spec))
        return add_words(table, name, words, error);
    return arena_ok(&table->arena, error) &&
           (spec->type == COLUMN_DATE
                ? netling_table_add_dates(table, name, cells, spec->has_day, error)
                : netling_table_add_doubles(table, name, cells, 1, error));
}

/* A pool's own labels are never copied. */
bool add_case_column(const Search *search, Table *table, const ColumnSpec *spec, Cases cases,
                     size_t column, netling_error *error) {
    return is_target(search->model, text_of(spec->name)) ||
           add_copy(table, free_name(search, table, spec->name), spec, cases, column, error);
}

bool add_case_words(const Search *search, Table *table, const char *name, const char *const *words,
                    netling_error *error) {
    return is_target(search->model, text_of(name)) ||
           add_words(table, free_name(search, table, name), words, error);
}

bool add_inputs(Search *search, Table *table, netling_error *error) {
    const Cases cases = picked_cases(search);
    bool ok = arena_ok(&search->arena, error);
    for (size_t input = 0; ok && input < search->inputs; input++) {
        const ColumnSpec *spec = &search->model->schema.columns[input];
        ok = dictionary_find(&table->names, text_of(spec->name)) != NOT_FOUND ||
             add_case_column(search, table, spec, cases, input, error);
    }
    return ok;
}

static const char *chance_words(const Model *model, const double *prediction, Arena *arena) {
    if (!model_names_classes(model))
        return arena_format(arena, "suitability %s%%", share_words(*prediction, arena));
    const char *const *names = model_target_spec(model, 0)->levels;
    const double *chances = prediction + 1;
    const size_t first = likeliest(chances, model->class_count, NOT_FOUND);
    const size_t second = likeliest(chances, model->class_count, first);
    return arena_format(arena, "%s (%s%%) or %s (%s%%)", names[first],
                        share_words(chances[first], arena), names[second],
                        share_words(chances[second], arena));
}

static const char *doubt_words(const Model *model, const double *prediction) {
    static const double SURE = 0.9;
    const double *chances = prediction + 1;
    const double chance = model_names_classes(model)
                              ? chances[likeliest(chances, model->class_count, NOT_FOUND)]
                              : fmax(*prediction, 1 - *prediction);
    return chance < SURE ? "unsure" : "among the least sure";
}

static const char *reason(Search *search, const double *prediction) {
    static const char CLOSE[] = "close to a labelled row";
    Arena *arena = &search->arena;
    if (search->sort == SORT_CLOSENESS)
        return CLOSE;
    const char *doubt = "the model sees it as unlike every labelled row";
    if (search->goal)
        doubt = arena_format(arena, "among the nearest to %s",
                             option_text(search->options, OPTION_TOWARD));
    else if (search->model->class_count)
        doubt = arena_format(arena, "%s: %s", doubt_words(search->model, prediction),
                             chance_words(search->model, prediction, arena));
    return search->sort == SORT_BOTH && doubt ? arena_format(arena, "%s; %s", doubt, CLOSE) : doubt;
}

static bool add_reasons(Search *search, Table *table, const double *predictions,
                        netling_error *error) {
    const char **words = ARENA_NEW(&search->arena, const char *, table->rows);
    for (size_t row = 0; words && row < table->rows; row++) {
        const Pick *pick = &search->picks[row];
        words[row] = pick->why
                         ? pick->why
                         : reason(search, predictions + row * model_width(search->model, true));
    }
    return arena_ok(&search->arena, error) && add_words(table, "why", words, error);
}

static bool add_predictions(Search *search, Cases cases, Table *table, netling_error *error) {
    const Model *model = search->model;
    const size_t width = model_width(model, true);
    Arena *arena = &search->arena;
    double *predictions = arena_allocate(arena, table->rows, width * sizeof(double));
    float *shortened = ARENA_NEW(arena, float, table->rows);
    const AddedColumn *added = prediction_columns(model, true, arena);
    const Cases predicted = cases_over(predictions, width, table->rows, arena);
    if (!arena_ok(arena, error))
        return false;
    predictor_run(search->desks->predictor, cases, predictions);
    bool ok = true;
    for (size_t target = 0; ok && target < model->target_count; target++) {
        for (size_t row = 0; row < table->rows; row++)
            shortened[row] = (float)case_value(predicted, row, target);
        const Values values = added[target].as_float ? (Values){.floats = shortened, .stride = 1}
                                                     : predicted.columns[target];
        ok = add_copy(table, added[target].spec.name, &added[target].spec,
                      (Cases){.columns = &values}, 0, error);
    }
    return ok && add_reasons(search, table, predictions, error);
}

bool nearest_among(Search *search, Cases cases, Cases others, Nearest *nearest,
                   netling_error *error) {
    Cloud places;
    if (!embed(search, SPACE_PLACES, cases, &places, &search->arena, error))
        return false;
    *nearest = nearest_make(&places, &search->arena);
    bool ok = true;
    for (size_t done = 0; ok && done < others.count; done += CENTRES_AT_ONCE) {
        Arena arena = {0};
        Cloud centres;
        const Span span = {done, size_min(others.count - done, CENTRES_AT_ONCE)};
        ok = embed(search, SPACE_PLACES, cases_within(others, span), &centres, &arena, error);
        if (ok)
            meet_centres(search, *nearest, &places, &centres, done);
        arena_free(&arena);
    }
    return ok;
}

bool add_row_numbers(Table *table, const char *name, Cases cases, netling_error *error) {
    double *numbers = ARENA_NEW(&table->arena, double, table->rows);
    for (size_t row = 0; numbers && row < table->rows; row++)
        numbers[row] = (double)case_row(cases, row) + 1;
    return arena_ok(&table->arena, error) &&
           netling_table_add_doubles(table, name, numbers, 1, error);
}

/* Labels come from the table's own column, which may hold classes that the model lacks. */
static bool add_nearest(Search *search, Cases cases, Table *table, netling_error *error) {
    const Model *model = search->model;
    Nearest nearest;
    if (!nearest_among(search, cases, search->labelled, &nearest, error))
        return false;
    Cases rows = cases_chosen(search->labelled, nearest.owners, table->rows, &search->arena);
    const Schema targets = {model->schema.columns + search->inputs,
                            model->of_presences ? 0 : model->target_count};
    size_t *found = ARENA_NEW(&search->arena, size_t, targets.count);
    bool ok = arena_ok(&search->arena, error) &&
              add_row_numbers(table, "nearest_row", rows, error) &&
              schema_find(&targets, targets.count, search->data, found, error);
    for (size_t target = 0; ok && target < targets.count; target++) {
        const Column *column = &search->data->columns[found[target]];
        rows.columns = &column->values;
        ok = add_copy(
            table,
            arena_format(&table->arena, "nearest_%s", model_target_spec(model, target)->name),
            &column->spec, rows, 0, error);
    }
    return ok;
}

bool add_verdicts(Search *search, Table *table, netling_error *error) {
    static const double EMPTY = NAN;
    const Model *model = search->model;
    const Cases cases = picked_cases(search);
    const Cases blank = {.columns = &(Values){.doubles = &EMPTY, .stride = 0}};
    bool ok = arena_ok(&search->arena, error);
    for (size_t target = 0; ok && target < model->target_count; target++) {
        const ColumnSpec *spec = model_target_spec(model, target);
        ok = add_copy(table, spec->name, spec, blank, 0, error);
    }
    return ok && add_predictions(search, cases, table, error) &&
           add_nearest(search, cases, table, error);
}
