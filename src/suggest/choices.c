/* What the options ask of a search: where candidates come from, their order, and any goal. */
#include "base/number.h"
#include "suggest/search.h"

const char *const METHOD_NAMES[METHOD_COUNT] = {"pool", "invert", "perturb", "average", "uniform"};
const char *const SORT_NAMES[SORT_COUNT] = {"margin",    "variance", "lcmd",  "ambiguity",
                                            "closeness", "both",     "random"};

static size_t place_among(const char *const *names, size_t count, Text name) {
    size_t place = 0;
    while (place < count && !text_equal_any_case(text_of(names[place]), name))
        place++;
    return place;
}

Method method_named(Text name) {
    return (Method)place_among(METHOD_NAMES, METHOD_COUNT, name);
}

Sort sort_named(Text name) {
    return (Sort)place_among(SORT_NAMES, SORT_COUNT, name);
}

Sort usual_sort(const Model *model) {
    return model->class_count ? SORT_MARGIN : SORT_VARIANCE;
}

bool check_sort(const Model *model, Sort sort, netling_error *error) {
    return sort != SORT_MARGIN || model->class_count ||
           fail(error, NETLING_BAD_OPTION,
                "sorting by margin is for classes; for numbers there are variance and lcmd");
}

/* Cuts NAME=NUMBER down to the name, and returns the number; NaN if there is none. */
static double cut_number(Text *item) {
    const char *start = text_end(*item);
    while (start > item->start && start[-1] != '=')
        start--;
    const Text digits = text_trim(text_between(start, text_end(*item)));
    double number = NAN;
    if (number_scan(digits.start, text_end(digits), &number) != text_end(digits))
        return NAN;
    *item = text_trim(text_between(item->start, start - (start > item->start)));
    return number;
}

static size_t find_class(Search *search, Text name) {
    return matcher_find(model_target_spec(search->model, 0)->matcher, name, &search->arena);
}

/* Classes named without a chance share what is left over. If there are none, the others do. */
static bool read_chances(Search *search, const char *list, netling_error *error) {
    const ColumnSpec *spec = model_target_spec(search->model, 0);
    const size_t classes = search->model->class_count;
    bool *shares = ARENA_NEW(&search->arena, bool, classes);
    size_t sharers = 0;
    size_t open = classes;
    double left = 1;
    for (Text item; shares && list_next(&list, &item);) {
        const double chance = find_class(search, item) == NOT_FOUND ? cut_number(&item) : NAN;
        const size_t class = search->model->of_presences ? 1 : find_class(search, item);
        if (class == NOT_FOUND)
            return fail(error, NETLING_BAD_OPTION,
                        "--toward: the model has no class \"%.*s\"; it has %zu, such as \"%s\"",
                        TEXT_SHOWN(item), classes, spec->levels[0]);
        left -= isnan(chance) ? 0 : chance;
        if (chance < 0 || left < -1e-6 || shares[class] || !isnan(search->goal[class]))
            return fail(error, NETLING_BAD_OPTION,
                        "--toward takes each class once, with chances that add up to 1 or less");
        search->goal[class] = chance;
        shares[class] = isnan(chance);
        sharers += shares[class];
        open--;
    }
    for (size_t class = 0; shares && class < classes; class ++) {
        if (isnan(search->goal[class]))
            search->goal[class] =
                sharers && !shares[class] ? 0 : fmax(left, 0) / (double)(sharers ? sharers : open);
    }
    return arena_ok(&search->arena, error);
}

static bool read_values(Search *search, const char *list, netling_error *error) {
    const Model *model = search->model;
    for (Text item; list_next(&list, &item);) {
        const double value = cut_number(&item);
        size_t index = 0;
        while (index < model->target_count && (item.length || model->target_count > 1) &&
               !text_equal(item, text_of(model_target_spec(model, index)->name)))
            index++;
        if (isnan(value) || index == model->target_count)
            return fail(error, NETLING_BAD_OPTION,
                        "--toward takes the value wanted, as in %s=10, and not \"%.*s\"",
                        model_target_spec(model, 0)->name, TEXT_SHOWN(item));
        const Target *target = &model->targets[index];
        if (target->logged && value <= 0)
            return fail(error, NETLING_BAD_OPTION,
                        "--toward must be above 0 for a model of logarithms");
        search->goal[index] =
            ((target->logged ? log(value) : value) - target->centre) / target->scale;
    }
    return true;
}

static bool read_goal(Search *search, netling_error *error) {
    const char *list = option_text(search->options, OPTION_TOWARD);
    if (!list)
        return true;
    if (search->sort == SORT_VARIANCE || search->sort == SORT_LCMD || search->sort == SORT_MARGIN)
        return fail(error, NETLING_BAD_OPTION,
                    "--sort %s pays no heed to --toward; use ambiguity, closeness or both",
                    SORT_NAMES[search->sort]);
    const size_t width = outputs_width(search->model);
    search->goal = ARENA_NEW(&search->arena, double, width);
    for (size_t index = 0; search->goal && index < width; index++)
        search->goal[index] = NAN;
    return arena_ok(&search->arena, error) &&
           (search->model->class_count ? read_chances : read_values)(search, list, error);
}

static bool check_choices(const Search *search, bool has_pool, netling_error *error) {
    const netling_options *options = search->options;
    const bool has_rasters = option_given(options, OPTION_RASTERS);
    const bool is_pool = search->method == METHOD_POOL;
    if (option_given(options, OPTION_METHOD))
        return fail(error, NETLING_BAD_OPTION, "--method %s is for `netling grid`; this takes %s",
                    option_text(options, OPTION_METHOD),
                    netling_option_at(OPTION_GENERATOR)->value);
    if (search->model->series)
        return fail(error, NETLING_BAD_OPTION,
                    "this is a model of a time series, whose next cases cannot be chosen");
    if (search->model->rules)
        return fail(error, NETLING_BAD_OPTION,
                    "this model is made of rules, which learn nothing from labels");
    if (has_pool && has_rasters)
        return fail(error, NETLING_BAD_OPTION, "give --pool or --rasters, not both");
    if (is_pool && !has_pool && !has_rasters)
        return fail(error, NETLING_BAD_OPTION, "--method pool needs --pool or --rasters");
    if (is_pool && (option_given(options, OPTION_WITHIN) ||
                    (!has_rasters && option_given(options, OPTION_AT))))
        return fail(error, NETLING_BAD_OPTION,
                    "--within and --at shape generated cases; a pool is taken as it is");
    return check_sort(search->model, search->sort, error);
}

bool read_choices(Search *search, bool has_pool, netling_error *error) {
    const netling_options *options = search->options;
    const char *method = option_text(options, OPTION_GENERATOR);
    const char *sort = option_text(options, OPTION_SORT);
    search->method = method_named(text_of(method ? method : ""));
    /* The ways of sorting a pool are commonly called methods too. */
    if (method && search->method == METHOD_COUNT) {
        if (sort && strcmp(sort, method) != 0)
            return fail(error, NETLING_BAD_OPTION, "--method %s means --sort %s, not --sort %s",
                        method, method, sort);
        sort = method;
    }
    if (search->method == METHOD_COUNT)
        search->method =
            has_pool || option_given(options, OPTION_RASTERS) ? METHOD_POOL : METHOD_INVERT;
    search->sort = sort                                   ? sort_named(text_of(sort))
                   : option_given(options, OPTION_TOWARD) ? SORT_AMBIGUITY
                                                          : usual_sort(search->model);
    return check_choices(search, has_pool, error) && read_goal(search, error);
}
