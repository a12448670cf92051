/* Turning a network built by hand into a model: a fit, with the training left out. */
#include "base/text.h"
#include "fit/network.h"
#include "hand/hand.h"

#include <stdio.h>

static bool has_sigmoid_outputs(const Net *shape) {
    for (const Layer *layer = shape->layers; layer < shape->layers + shape->layer_count; layer++) {
        if (layer->role == LAYER_OUTPUT && layer->activation != ACTIVATION_SIGMOID)
            return false;
    }
    return true;
}

/* Names some columns by number, unless the caller has named others. */
static bool default_columns(netling_options *options, OptionId id, Span columns,
                            netling_error *error) {
    bool ok = true;
    const size_t count = option_given(options, id) ? 0 : columns.count;
    for (size_t index = 0; ok && index < count; index++) {
        char number[24];
        snprintf(number, sizeof number, "%zu", columns.first + index + 1);
        ok = netling_options_set(options, netling_option_at(id)->name, number, error);
    }
    return ok;
}

/* The options of a fit that hands the table's values to the net as they are. */
static bool set_options(netling_options *options, const netling_options *given, const Net *shape,
                        const Table *table, netling_error *error) {
    static const OptionId TAKEN[] = {OPTION_TARGET, OPTION_INPUTS, OPTION_TASK,   OPTION_BOUNDS,
                                     OPTION_LEVEL,  OPTION_SEED,   OPTION_THREADS};
    const bool classes = option_is(given, OPTION_TASK, "classification");
    const size_t targets = classes ? 1 : shape->output_count;
    if (classes && !has_sigmoid_outputs(shape))
        return fail(error, NETLING_BAD_OPTION, "classification needs sigmoid output layers");
    if (table->column_count <= targets)
        return fail_at(error, NETLING_BAD_DATA, (Place){.file = table->source},
                       "too few columns: the table needs the inputs, and then %zu for the targets",
                       targets);
    bool ok = netling_options_set(options, "task", "regression", error) &&
              netling_options_set(options, "scale", "none", error) &&
              netling_options_set(options, "control", "0", error) &&
              (!classes || netling_options_set(options, "output", "sigmoid", error));
    for (const OptionId *id = TAKEN; ok && id < TAKEN + COUNT_OF(TAKEN); id++)
        ok = !option_given(given, *id) || netling_options_set(options, netling_option_at(*id)->name,
                                                              option_text(given, *id), error);
    const size_t inputs = table->column_count - targets;
    return ok && default_columns(options, OPTION_TARGET, (Span){inputs, targets}, error) &&
           (option_given(given, OPTION_TARGET) ||
            default_columns(options, OPTION_INPUTS, (Span){0, inputs}, error));
}

static bool check_widths(const Fit *fit, const Net *shape, netling_error *error) {
    const Model *model = fit->model;
    const size_t inputs = model->encoding.dense_count;
    return (inputs == shape->input_count && model_output_units(model) == shape->output_count) ||
           fail_at(error, NETLING_BAD_DATA, (Place){.file = fit->table->source},
                   "the network has %zu input and %zu output units, but the table gives %zu and "
                   "%zu; it needs a column of numbers for each, with no constant input and no "
                   "empty cell",
                   shape->input_count, shape->output_count, inputs, model_output_units(model));
}

static bool adopt_net(Model *model, const Hand *net, netling_error *error) {
    Arena *arena = &model->arena;
    Net shape = net->shape;
    shape.layers = arena_copy(arena, shape.layers, shape.layer_count, sizeof(Layer));
    shape.connections =
        arena_copy(arena, shape.connections, shape.connection_count, sizeof(Connection));
    shape.order = arena_copy(arena, shape.order, shape.order_count, sizeof(size_t));
    for (size_t index = 0; shape.layers && index < shape.layer_count; index++)
        shape.layers[index].name = copy_string(shape.layers[index].name, arena);
    Member member = {.net = shape,
                     .weights = arena_copy(arena, net->weights, shape.weight_count, sizeof(float)),
                     .share = 1};
    model->members = arena_copy(arena, &member, 1, sizeof member);
    model->member_count = 1;
    model->report = json_pack("{ss}", "method", "hand");
    return arena_ok(arena, error);
}

static bool make_model(Fit *fit, const Hand *net, netling_error *error) {
    Model *model = fit->model;
    return choose_columns(fit, error) && choose_rows(fit, error) && plan_targets(fit, error) &&
           plan_features(fit, true, &model->encoding, &model->arena, error) &&
           check_widths(fit, &net->shape, error) && split_control(fit, error) &&
           adopt_net(model, net, error) && assess_model(fit, model, error) &&
           (!fit->watch->cancelled || fail_cancelled(error));
}

netling_model *netling_net_model(const netling_net *net, const netling_table *table,
                                 const netling_options *options, netling_error *error) {
    if (net->shape.recurrent) {
        fail(error, NETLING_BAD_OPTION,
             "a model predicts each row by itself, so it cannot have a context layer; keep this "
             "network with netling_net_save");
        return NULL;
    }
    Watch watch;
    watch_start(&watch, options, "checking");
    netling_options *own = netling_options_new(error);
    Fit fit = {.table = table,
               .options = own,
               .model = model_new(error),
               .pool = pool_new(threads_wanted(options), &watch),
               .watch = &watch,
               .seed = (uint64_t)option_number(options, OPTION_SEED),
               .by_hand = true};
    bool ok = own && fit.model && set_options(own, options, &net->shape, table, error) &&
              make_model(&fit, net, error);
    pool_free(fit.pool);
    arena_free(&fit.arena);
    netling_options_free(own);
    if (ok) /* the options above did not make the network */
        json_object_clear(json_object_get(fit.model->report, "options"));
    else
        netling_model_free(fit.model);
    return ok ? fit.model : NULL;
}
