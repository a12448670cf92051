/* Teaching a finished model more rows: each member trains on from its present weights. */
#include "fit/network.h"

#include <math.h>
#include <string.h>

/* Low, since the solver starts afresh in each call and must not undo what has been learnt. */
static const double GENTLE_RATE = 0.001;

typedef struct {
    const Fit *fit;
    Samples samples;
    Plan plan;
    netling_error *errors; /* one for each member */
} Further;

static const char *cell_fault(const Model *model, size_t column, double value) {
    const size_t inputs = model->encoding.column_count;
    if (isinf(value))
        return "the value is infinite; use NaN for one that is missing";
    if (column >= inputs && model->class_count && value == UNKNOWN_LEVEL)
        return "the model has no such class; fit a new one to rows of every class";
    if (column >= inputs && model->targets && model->targets[column - inputs].logged && value <= 0)
        return "a model fitted with --transform log needs targets above 0";
    return NULL;
}

static bool check_cells(const Model *model, const Table *table, const Values *columns,
                        netling_error *error) {
    for (size_t row = 0; row < table->rows; row++) {
        for (size_t column = 0; column < model->schema.count; column++) {
            const char *fault = cell_fault(model, column, value_at(&columns[column], row));
            if (fault)
                return fail_at(error, NETLING_BAD_DATA,
                               (Place){table->source, table_place(table, row, 0).row,
                                       model->schema.columns[column].name},
                               "%s", fault);
        }
    }
    return true;
}

static bool check_model(const Model *model, netling_error *error) {
    if (!model_learns(model, error))
        return false;
    /* Such a model has only its constant to give, whatever its networks learn. */
    for (size_t target = 0; model->targets && target < model->target_count; target++) {
        if (model->targets[target].scale == 0)
            return fail_at(error, NETLING_BAD_DATA,
                           (Place){.column = model_target_spec(model, target)->name},
                           "it never varied in the first fit, so the model cannot learn it now; "
                           "fit a new one to more rows");
    }
    return true;
}

/* The table's columns in the model's terms, if the model can learn each row; else NULL. */
static Values *learnable_columns(const Model *model, const Table *table, Arena *arena,
                                 netling_error *error) {
    Values *columns = ARENA_NEW(arena, Values, model->schema.count);
    bool ok = arena_ok(arena, error) &&
              schema_apply(&model->schema, model->schema.count, table, columns, arena, error) &&
              check_cells(model, table, columns, error);
    return ok ? columns : NULL;
}

bool netling_check_further(const netling_model *model, const netling_table *table,
                           netling_error *error) {
    Arena arena = {0};
    bool ok =
        check_model(model, error) && (!table || learnable_columns(model, table, &arena, error));
    arena_free(&arena);
    return ok;
}

static bool take_rows(Fit *fit, netling_error *error) {
    Model *model = fit->model;
    const Table *table = fit->table;
    fit->rows = (Rows){ARENA_NEW(&fit->arena, uint32_t, table->rows), 0};
    if (!arena_ok(&fit->arena, error))
        return false;
    for (uint32_t row = 0; row < table->rows; row++) {
        if (row_is_usable(model, fit->columns, row) && fit_row_weight(fit, fit->columns, row) > 0) {
            fit->rows.items[fit->rows.count++] = row;
            model->fingerprint =
                fingerprint_add(model->fingerprint, fit->columns, model->schema.count, row);
        }
    }
    return fit->rows.count || fail_at(error, NETLING_BAD_DATA, (Place){.file = table->source},
                                      "no row has a target, an input and a weight above zero");
}

static bool take_table(Fit *fit, netling_error *error) {
    const Model *model = fit->model;
    const char *weight = option_text(fit->options, OPTION_WEIGHT);
    size_t column = 0;
    if (fit->table->rows > INT32_MAX)
        return fail(error, NETLING_BAD_DATA, "a fit takes at most %d rows", INT32_MAX);
    fit->columns = learnable_columns(model, fit->table, &fit->arena, error);
    return fit->columns &&
           (!weight ||
            (table_find(fit->table, weight, &column, error) && take_weights(fit, column, error))) &&
           take_rows(fit, error);
}

static size_t rows_learnt(const Model *model) {
    return (size_t)json_integer_value(json_object_get(model->report, "further_rows"));
}

static void make_plan(const Fit *fit, Plan *plan) {
    const netling_options *options = fit->options;
    plan_from_options(options,
                      option_is(options, OPTION_SOLVER, "sgd") ? &SOLVER_SGD : &SOLVER_ADAM,
                      fit->rows.count, true, plan);
    plan->epochs = (size_t)option_number_or(options, OPTION_EPOCHS, 1);
    plan->seed += rows_learnt(fit->model); /* so that each call shuffles in its own way */
    plan->curve_rate = 1;
    if (plan->solver == &SOLVER_ADAM)
        plan->rate = option_number_or(options, OPTION_RATE, GENTLE_RATE);
}

static void train_member(void *context, size_t index, size_t worker) {
    (void)worker;
    const Further *further = context;
    const Fit *fit = further->fit;
    Member *member = &fit->model->members[index];
    Net net = member->net;
    net.flat_spot = (float)option_number(fit->options, OPTION_FLAT_SPOT);
    Trainer trainer = {.objective = {.kernels = fit->model->kernels,
                                     .net = &net,
                                     .samples = &further->samples,
                                     .pool = fit->model->member_count == 1 ? fit->pool : NULL,
                                     .watch = fit->watch},
                       .plan = further->plan,
                       .rows = fit->rows};
    trainer.plan.seed = scramble(trainer.plan.seed) + index;
    if (trainer_start(&trainer, member->weights, &further->errors[index]) &&
        trainer_run(&trainer, &further->errors[index]))
        memcpy(member->weights, trainer_result(&trainer), net.weight_count * sizeof(float));
    arena_free(&trainer.arena);
}

static bool train_members(Fit *fit, netling_error *error) {
    const Model *model = fit->model;
    const Cases all = {.columns = fit->columns, .count = fit->table->rows};
    Further further = {fit, .errors = ARENA_NEW(&fit->arena, netling_error, model->member_count)};
    make_samples(model, all.count, &further.samples, &fit->arena);
    make_plan(fit, &further.plan);
    if (!arena_ok(&fit->arena, error) ||
        !encode_samples(fit, model, all, &further.samples, 0, error))
        return false;
    pool_run(fit->pool, model->member_count, train_member, &further);
    for (size_t index = 0; index < model->member_count; index++) {
        if (further.errors[index].status && error)
            *error = further.errors[index];
        if (further.errors[index].status)
            return false;
    }
    return !fit->watch->cancelled || fail_cancelled(error);
}

/* The first fit may have guessed that a target is never negative. */
static void lift_guessed_bounds(const Fit *fit) {
    const Model *model = fit->model;
    if (!model->targets || json_object_get(json_object_get(model->report, "options"), "bounds"))
        return;
    for (size_t target = 0; target < model->target_count; target++) {
        if (summarize(&fit->columns[model->encoding.column_count + target], fit->rows, false)
                .least < 0)
            model->targets[target].least = -INFINITY;
    }
}

netling_model *netling_fit_further(const netling_model *model, const netling_table *table,
                                   const netling_options *options, netling_error *error) {
    if (!check_model(model, error))
        return NULL;
    Watch watch;
    watch_start(&watch, options, "training");
    Fit fit = {.table = table,
               .options = options,
               .model = netling_model_copy(model, error),
               .pool = pool_new(threads_wanted(options), &watch),
               .watch = &watch};
    bool ok = fit.model && take_table(&fit, error) && train_members(&fit, error);
    if (ok) {
        const size_t rows = rows_learnt(model) + fit.rows.count;
        lift_guessed_bounds(&fit);
        json_merge(&fit.model->report, json_pack("{sI}", "further_rows", (json_int_t)rows));
    }
    pool_free(fit.pool);
    arena_free(&fit.arena);
    if (ok && (fit.model->report || fail_memory(error)))
        return fit.model;
    netling_model_free(fit.model);
    return NULL;
}
