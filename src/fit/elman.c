/* Elman's recurrent network: a hidden layer that also sees what it held one row before. */
#include "fit/lags.h"

static void *grown(const void *items, size_t count, size_t more, size_t size, Arena *arena) {
    void *copy = arena_allocate(arena, count + more, size);
    return copy ? memcpy(copy, items, count * size) : NULL;
}

bool add_context(Net *net, Arena *arena, netling_error *error) {
    if (net->layers[MEMORY_LAYER].role != LAYER_HIDDEN)
        return fail(error, NETLING_BAD_OPTION,
                    "--recurrent needs a hidden layer, so --hidden cannot be 0");
    net->layers = grown(net->layers, net->layer_count, 1, sizeof(Layer), arena);
    net->connections = grown(net->connections, net->connection_count, 1, sizeof(Connection), arena);
    if (!arena_ok(arena, error))
        return false;
    net->connections[net->connection_count++] =
        (Connection){.from = net->layer_count, .to = MEMORY_LAYER};
    net->layers[net->layer_count++] = (Layer){.name = "context",
                                              .size = net->layers[MEMORY_LAYER].size,
                                              .role = LAYER_CONTEXT,
                                              .source = MEMORY_LAYER};
    return true;
}

/* The new inputs come after the others, and before the targets. */
static bool add_inputs(Fit *fit, size_t units, netling_error *error) {
    Model *model = fit->model;
    Encoding *encoding = &model->encoding;
    Arena *arena = &model->arena;
    const size_t first = encoding->column_count;
    ColumnSpec *specs =
        grown(model->schema.columns, model->schema.count, units, sizeof *specs, arena);
    Values *columns = grown(fit->columns, model->schema.count, units, sizeof *columns, &fit->arena);
    encoding->seen = grown(encoding->seen, first, units, sizeof(Seen), arena);
    encoding->features =
        grown(encoding->features, encoding->feature_count, units, sizeof(Feature), arena);
    if (!arena_ok(arena, error) || !arena_ok(&fit->arena, error))
        return false;
    memmove(specs + first + units, specs + first, model->target_count * sizeof *specs);
    memmove(columns + first + units, columns + first, model->target_count * sizeof *columns);
    for (size_t unit = 0; unit < units; unit++) {
        specs[first + unit] = (ColumnSpec){.name = arena_format(arena, "(memory %zu)", unit + 1),
                                           .decimal = '.',
                                           .range = {-1, 1}};
        encoding->features[encoding->feature_count++] =
            (Feature){.kind = FEATURE_NUMBER, .column = first + unit, .scaling.scale = 1};
    }
    model->schema = (Schema){specs, model->schema.count + units};
    model->series->memory = units;
    encoding->column_count += units;
    encoding_finish(encoding);
    fit->held_columns = fit->columns = fit->lagged->columns = columns;
    return arena_ok(arena, error);
}

bool expose_context(Fit *fit, netling_error *error) {
    Model *model = fit->model;
    Net *net = &model->members->net;
    Layer *context = &net->layers[net->layer_count - 1];
    context->role = LAYER_INPUT;
    context->source = 0;
    net->recurrent = false;
    if (!net_finish(net, &model->arena, error) || !add_inputs(fit, context->size, error) ||
        !recall(fit->lagged, model, fit->table->rows, &fit->arena, error))
        return false;
    for (size_t input = model->series->input_count; input < model->encoding.column_count; input++) {
        const Summary summary = summarize(&fit->columns[input], fit->rows, false);
        model->encoding.seen[input] =
            (Seen){summary.least, summary.most, .margin = NAN, .typical = summary.mean};
    }
    model->fingerprint = 0;
    for (size_t row = 0; row < fit->table->rows; row++) {
        if (row_is_usable(model, fit->columns, row))
            model->fingerprint =
                fingerprint_add(model->fingerprint, fit->columns, model->schema.count, row);
    }
    return true;
}
