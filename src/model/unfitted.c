/* A model round a network that no table has shaped: an imported one, or an untrained one. */
#include "model/unfitted.h"

#include "base/number.h"
#include "base/options.h"

#include <math.h>

enum { MOST_NEW_LAYERS = 16 };

static bool add_columns(Table *table, const netling_options *options, OptionId id, char letter,
                        size_t count, netling_error *error) {
    static const double NONE = 0;
    const char *list = option_text(options, id);
    size_t named = 0;
    for (Text name; list_next(&list, &name); named++) {
        const char *copy = text_copy(name, &table->arena);
        if (!arena_ok(&table->arena, error) ||
            !netling_table_add_doubles(table, copy, &NONE, 1, error))
            return false;
    }
    if (named)
        return named == count ||
               fail(error, NETLING_BAD_OPTION, "--%s has %zu names, but the network needs %zu",
                    netling_option_at(id)->name, named, count);
    for (size_t index = 0; index < count; index++) {
        const char *name = arena_format(&table->arena, "%c%zu", letter, index + 1);
        if (!arena_ok(&table->arena, error) ||
            !netling_table_add_doubles(table, name, &NONE, 1, error))
            return false;
    }
    return true;
}

static bool name_columns(Model *model, const Net *net, const netling_options *options,
                         netling_error *error) {
    Table *table = netling_table_new(0, error);
    bool ok = table && add_columns(table, options, OPTION_INPUTS, 'x', net->input_count, error) &&
              add_columns(table, options, OPTION_TARGET, 'y', net->output_count, error) &&
              schema_make(&model->schema, table, table->columns, table->column_count, &model->arena,
                          error);
    netling_table_free(table);
    return ok;
}

bool model_around(Model *model, Member member, const char *method, const netling_options *options,
                  netling_error *error) {
    Arena *arena = &model->arena;
    const size_t inputs = member.net.input_count, outputs = member.net.output_count;
    Net *spread = &model->spread.net;
    if (!name_columns(model, &member.net, options, error) ||
        !net_chain(spread, (size_t[]){1, outputs}, 2, ACTIVATION_LINEAR, ACTIVATION_LINEAR, arena,
                   error) ||
        !net_finish(spread, arena, error))
        return false;
    model->spread.weights = ARENA_NEW(arena, float, spread->weight_count);
    model->members = arena_copy(arena, &member, model->member_count = 1, sizeof member);
    model->targets = ARENA_NEW(arena, Target, model->target_count = outputs);
    model->encoding = (Encoding){.seen = ARENA_NEW(arena, Seen, inputs),
                                 .column_count = inputs,
                                 .features = ARENA_NEW(arena, Feature, inputs),
                                 .feature_count = inputs};
    if (!arena_ok(arena, error))
        return false;
    for (size_t index = 0; index < inputs; index++) {
        model->encoding.seen[index] = (Seen){.least = -1, .most = 1, .margin = NAN};
        model->encoding.features[index] = (Feature){.column = index, .scaling = {.scale = 1}};
    }
    for (size_t index = 0; index < outputs; index++)
        model->targets[index] =
            (Target){.scale = 1, .least = -INFINITY, .most = INFINITY, .reach = NAN};
    encoding_finish(&model->encoding);
    model->report =
        json_pack("{ss ss s{}}", "method", method, "version", netling_version(), "options");
    return (model->report || fail_memory(error)) && model_finish(model, error);
}

static bool read_sizes(const char *text, size_t *sizes, size_t *count, netling_error *error) {
    const char *list = text;
    bool ok = true;
    for (Text item; ok && list_next(&list, &item);) {
        double size = 0;
        ok = *count < MOST_NEW_LAYERS &&
             number_scan(item.start, text_end(item), &size) == text_end(item) && size >= 1 &&
             size <= 1e5 && size == floor(size);
        if (ok)
            sizes[(*count)++] = (size_t)size;
    }
    return (ok && *count >= 2) ||
           fail(error, NETLING_BAD_OPTION,
                "--new takes the units of 2 to %d layers, such as 2,2,1, not \"%s\"",
                MOST_NEW_LAYERS, text ? text : "");
}

static bool make_untrained(Model *model, const netling_options *options, netling_error *error) {
    size_t sizes[MOST_NEW_LAYERS], count = 0;
    Member member = {.share = 1};
    if (!read_sizes(option_text(options, OPTION_NEW), sizes, &count, error) ||
        !net_chain(&member.net, sizes, count,
                   activation_named(option_text(options, OPTION_ACTIVATION)),
                   activation_named(option_text(options, OPTION_OUTPUT)), &model->arena, error) ||
        !net_finish(&member.net, &model->arena, error))
        return false;
    member.weights = ARENA_NEW(&model->arena, float, member.net.weight_count);
    if (!arena_ok(&model->arena, error))
        return false;
    Random random = random_stream((uint64_t)option_number(options, OPTION_SEED), 0);
    net_randomize(&member.net, member.weights, &random);
    return model_around(model, member, "new", options, error);
}

netling_model *netling_model_untrained(const netling_options *options, netling_error *error) {
    Model *model = model_new(error);
    if (model && make_untrained(model, options, error))
        return model;
    netling_model_free(model);
    return NULL;
}
