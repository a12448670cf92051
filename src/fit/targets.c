/* The loss, and how each target is scaled and bounded. */
#include "base/number.h"
#include "fit/fit.h"

#include <math.h>
#include <string.h>

enum { SAMPLE_ROWS = 2048 };
/* A target that is never negative and at least this skewed is taken to be an amount. */
static const double SKEWED = 0.5;
/* Sigmoid outputs never reach 0 or 1, so targets are put this far inside. */
static const double SIGMOID_MARGIN = 0.1;

static bool read_bound(const char *text, const char *end, double *bound) {
    return text == end || number_scan(text, end, bound) == end;
}

static bool read_bounds(const char *text, Target *target, netling_error *error) {
    const char *comma = strchr(text, ',');
    return (comma && read_bound(text, comma, &target->least) &&
            read_bound(comma + 1, text + strlen(text), &target->most) &&
            target->least < target->most) ||
           fail(error, NETLING_BAD_OPTION,
                "--bounds takes a low and a higher number, as in 0,100 or 0, (no top), not \"%s\"",
                text);
}

/* One mistyped value would swamp a squared error. The default fit therefore learns it as the
 * nearest ordinary value, though it is still scored as it stands. */
static Summary tame_target(const Fit *fit, const Values *values, const char *name, Summary summary,
                           Target *target) {
    double sample[SAMPLE_ROWS];
    const Fences fences =
        find_fences(sample, sort_sample(values, fit->rows, summary.count, SAMPLE_ROWS, sample));
    const double *wild = wild_extreme(fences, &summary);
    if (!wild)
        return summary;
    watch_note(
        fit->watch, "%s has a value far from the rest, %g: check whether it is a mistake%s. It %s.",
        name, *wild, summary.least > 0 ? ", or try --transform log" : "",
        fit->by_hand ? "can swamp the fit"
                     : "is learnt as the nearest ordinary value, but counts in full in the error");
    if (fit->by_hand)
        return summary;
    summary = summarize_within(values, fit->rows, fences);
    target->tamed = true;
    target->ordinary = (Range){summary.least, summary.most};
    return summary;
}

static bool plan_target(const Fit *fit, size_t index, netling_error *error) {
    const netling_options *options = fit->options;
    const Values *values = &fit->columns[fit->model->encoding.column_count + index];
    Place place = {.file = fit->table->source,
                   .column = model_target_spec(fit->model, index)->name};
    Summary summary = summarize(values, fit->rows, false);
    Target *target = &fit->model->targets[index];
    *target = (Target){.least = -INFINITY,
                       .most = INFINITY,
                       .logged = option_is(options, OPTION_TRANSFORM, "log")};

    if (option_given(options, OPTION_BOUNDS) &&
        !read_bounds(option_text(options, OPTION_BOUNDS), target, error))
        return false;
    if (summary.least < target->least || summary.most > target->most)
        watch_note(fit->watch, "%s runs from %g to %g, which is past --bounds.", place.column,
                   summary.least, summary.most);
    if (!option_given(options, OPTION_BOUNDS) && summary.least >= 0 && summary.skewness > SKEWED)
        target->least = 0;
    if (target->logged && summary.least <= 0)
        return fail_at(error, NETLING_BAD_DATA, place,
                       "--transform log needs targets above 0, and the least is %g", summary.least);
    summary = target->logged ? summarize(values, fit->rows, true)
                             : tame_target(fit, values, place.column, summary, target);

    bool sigmoid = option_is(options, OPTION_OUTPUT, "sigmoid");
    if (option_is(options, OPTION_SCALE, "none")) {
        target->scale = 1;
        if (sigmoid && (summary.least < 0 || summary.most > 1))
            return fail_at(
                error, NETLING_BAD_DATA, place,
                "sigmoid outputs cannot reach targets outside 0 to 1; leave out --scale none");
    } else if (sigmoid) {
        target->scale = (summary.most - summary.least) / (1 - 2 * SIGMOID_MARGIN);
        target->centre = summary.least - SIGMOID_MARGIN * target->scale;
    } else {
        target->scale = summary.deviation;
        target->centre = summary.mean;
    }
    return true;
}

bool plan_targets(Fit *fit, netling_error *error) {
    Model *model = fit->model;
    if (model->class_count) {
        if (option_given(fit->options, OPTION_BOUNDS) ||
            option_is(fit->options, OPTION_TRANSFORM, "log"))
            return fail(error, NETLING_BAD_OPTION,
                        "--bounds and --transform are for numbers; add --task regression");
        if (option_is(fit->options, OPTION_OUTPUT, "sigmoid"))
            model->loss = model->class_count == 2 ? LOSS_SQUARED : LOSS_SQUARED_CLASSES;
        else
            model->loss = model->class_count == 2 ? LOSS_LOGISTIC : LOSS_SOFTMAX;
        return true;
    }
    model->loss = LOSS_SQUARED;
    model->targets = ARENA_NEW(&model->arena, Target, model->target_count);
    bool ok = arena_ok(&model->arena, error);
    for (size_t index = 0; ok && index < model->target_count; index++)
        ok = plan_target(fit, index, error);
    return ok;
}
