/* Finding a table's columns by name or number. */
#include "base/arithmetic.h"
#include "base/number.h"
#include "table/table.h"

#include <math.h>

enum { COMPARED_BYTES = 64 };

/* Levenshtein's distance, ignoring the case of ASCII letters. */
static size_t edit_distance(Text a, Text b) {
    size_t columns = size_min(b.length, COMPARED_BYTES);
    size_t costs[COMPARED_BYTES + 1];
    for (size_t j = 0; j <= columns; j++)
        costs[j] = j;
    for (size_t i = 0; i < size_min(a.length, COMPARED_BYTES); i++) {
        size_t diagonal = costs[0]++;
        for (size_t j = 0; j < columns; j++) {
            bool same = text_equal_any_case((Text){a.start + i, 1}, (Text){b.start + j, 1});
            size_t replaced = diagonal + !same;
            diagonal = costs[j + 1];
            costs[j + 1] = size_min(replaced, size_min(costs[j], diagonal) + 1);
        }
    }
    return costs[columns];
}

/* A name is often given without its unit or other tail, which then counts as one edit. */
static size_t name_distance(Text name, Text present) {
    enum { SHORTEST_START = 3 };
    const bool starts_it = name.length >= SHORTEST_START && name.length < present.length &&
                           text_equal_any_case(name, (Text){present.start, name.length});
    return starts_it ? 1 : edit_distance(name, present);
}

bool fail_no_column(const Table *table, Text name, netling_error *error) {
    Text nearest = text_of("");
    size_t least = SIZE_MAX;
    for (size_t column = 0; column < table->column_count; column++) {
        Text present = text_of(table->columns[column].spec.name);
        size_t distance = name_distance(name, present);
        if (distance < least) {
            least = distance;
            nearest = present;
        }
    }
    bool is_unnamed = table->source && !table->origin.header_line;
    return fail_at(error, NETLING_BAD_DATA, (Place){.file = table->source},
                   "there is no column \"%.*s\"; the nearest name is \"%.*s\"%s", TEXT_SHOWN(name),
                   TEXT_SHOWN(nearest), is_unnamed ? ", since the file has no header" : "");
}

Matcher *table_matcher(const Table *table, Arena *arena) {
    const char **names = ARENA_NEW(arena, const char *, table->column_count);
    for (size_t column = 0; names && column < table->column_count; column++)
        names[column] = table->columns[column].spec.name;
    return names ? matcher_new(names, table->column_count, arena) : NULL;
}

typedef struct {
    const Table *table;
    const Matcher *matcher; /* made when first needed */
    Arena arena;
} Lookup;

static size_t look_up(Lookup *lookup, Text name) {
    const Table *table = lookup->table;
    size_t column = dictionary_find(&table->names, name);
    if (column != NOT_FOUND)
        return column;
    double number = 0;
    if (number_scan(name.start, text_end(name), &number) == text_end(name) && number >= 1 &&
        number <= (double)table->column_count && number == floor(number))
        return (size_t)number - 1;
    if (!lookup->matcher)
        lookup->matcher = table_matcher(table, &lookup->arena);
    return lookup->matcher ? matcher_find(lookup->matcher, name, &lookup->arena) : NOT_FOUND;
}

bool table_find(const Table *table, const char *name, size_t *column, netling_error *error) {
    Lookup lookup = {.table = table};
    *column = look_up(&lookup, text_trim(text_of(name)));
    bool found = arena_ok(&lookup.arena, error) &&
                 (*column != NOT_FOUND || fail_no_column(table, text_of(name), error));
    arena_free(&lookup.arena);
    return found;
}

/* A name may itself hold commas, so an item that fits no column is tried with those after it. */
static size_t look_up_item(Lookup *lookup, Text item, const char **list) {
    size_t column = look_up(lookup, item);
    for (Text next; column == NOT_FOUND && list_next(list, &next);)
        column = look_up(lookup, text_between(item.start, text_end(next)));
    return column;
}

bool table_find_list(const Table *table, const char *list, size_t *columns, size_t *count,
                     netling_error *error) {
    Lookup lookup = {.table = table};
    bool *listed = ARENA_NEW(&lookup.arena, bool, table->column_count);
    bool found = arena_ok(&lookup.arena, error);
    *count = 0;
    for (Text item; found && list_next(&list, &item);) {
        if (!item.length)
            continue;
        size_t column = look_up_item(&lookup, item, &list);
        if (column == NOT_FOUND) {
            found = arena_ok(&lookup.arena, error) && fail_no_column(table, item, error);
        } else if (!listed[column]) {
            listed[column] = true;
            columns[(*count)++] = column;
        }
    }
    arena_free(&lookup.arena);
    return found;
}
