/* A value for each of a model's inputs: that of the option `at`, else a typical one. */
#include "explore/held.h"

#include "base/options.h"

/* "a=1,b=clay, wet": a value runs up to the last comma before the next equals sign. */
static bool read_values(Held *held, const Model *model, char *name, netling_error *error) {
    while (name) {
        char *value = strchr(name, '=');
        if (!value)
            return fail(error, NETLING_BAD_OPTION, "--at takes COLUMN=VALUE, not \"%s\"", name);
        *value++ = '\0';
        char *comma = strchr(value, ',');
        char *next = comma ? strchr(comma, '=') : NULL;
        while (next && *next != ',')
            next--;
        if (next)
            *next++ = '\0';
        size_t column = 0;
        if (!table_find(&held->inputs, name, &column, error) ||
            !schema_read_cell(&model->schema, column, value, &held->values[column], error))
            return false;
        held->given[column] = true;
        name = next;
    }
    return true;
}

bool hold_inputs(Held *held, const Model *model, const netling_options *options, Arena *arena,
                 netling_error *error) {
    const size_t count = model->encoding.column_count;
    *held = (Held){{.rows = 1, .column_count = count, .columns = ARENA_NEW(arena, Column, count)},
                   ARENA_NEW(arena, double, count),
                   ARENA_NEW(arena, bool, count)};
    for (size_t column = 0; !arena->failed && column < count; column++) {
        held->values[column] = model->encoding.seen[column].typical;
        held->inputs.columns[column] =
            (Column){model->schema.columns[column], {.doubles = &held->values[column]}};
        dictionary_add(&held->inputs.names, text_of(model->schema.columns[column].name), arena);
    }
    char *list = copy_string(option_text(options, OPTION_AT), arena);
    return arena_ok(arena, error) && read_values(held, model, list, error);
}
