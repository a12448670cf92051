/* Adding a file's columns to its table, each under a name of its own. */
#include "table/names.h"

typedef struct {
    Table *table;
    const Header *header;
    Watch *watch;
    Dictionary given;
    size_t *entries; /* of each column in `given` */
    size_t *uses;    /* of each entry */
    bool has_repeats;
    Arena arena;
} Naming;

static Column *add_column(Table *table, const char *name, netling_error *error) {
    if (!name)
        fail_memory(error);
    return name ? table_add_column(table, text_of(name), error) : NULL;
}

static Text item_text(const Record *record, size_t column) {
    return column < record->count ? record->items[column].text : text_of("");
}

static const char *given_name(Naming *naming, size_t column) {
    Text name = item_text(&naming->header->names, column);
    if (column == 0 && name.length > 1 && text_skip(&name, "#"))
        name = text_trim(name);
    if (name.length)
        return text_compose(name, &naming->arena);
    if (column == 0 && naming->table->origin.has_row_names)
        return "row";
    return arena_format(&naming->arena, "x%zu", column + 1);
}

/* A repeated name gets a number: depth, depth_2. That never takes another column's name. */
static const char *unique_name(Naming *naming, size_t column) {
    const char *stem = naming->given.entries[naming->entries[column]].start;
    size_t *use = &naming->uses[naming->entries[column]];
    if (++*use == 1)
        return stem;
    const char *name = NULL;
    while ((name = arena_format(&naming->arena, "%s_%zu", stem, *use)) &&
           dictionary_find(&naming->given, text_of(name)) != NOT_FOUND)
        ++*use;
    if (name && !naming->has_repeats)
        watch_note(naming->watch, "The name \"%.*s\" is repeated; column %zu is called %.*s.",
                   TEXT_SHOWN(text_of(stem)), column + 1, TEXT_SHOWN(text_of(name)));
    naming->has_repeats = true;
    return name;
}

static bool add_columns(Naming *naming, size_t width, netling_error *error) {
    Arena *arena = &naming->arena;
    naming->entries = ARENA_NEW(arena, size_t, width);
    naming->uses = ARENA_NEW(arena, size_t, width);
    for (size_t column = 0; column < width && !arena->failed; column++) {
        const char *name = given_name(naming, column);
        naming->entries[column] =
            name ? dictionary_add(&naming->given, text_of(name), arena) : NOT_FOUND;
    }
    if (!arena_ok(arena, error))
        return false;
    for (size_t column = 0; column < width; column++) {
        Column *added = add_column(naming->table, unique_name(naming, column), error);
        if (!added)
            return false;
        Text unit = item_text(&naming->header->units, column);
        if (unit.length && !list_has("#,-,--,---", unit))
            added->spec.unit = text_copy(unit, &naming->table->arena);
    }
    return arena_ok(&naming->table->arena, error);
}

bool name_columns(Table *table, const Header *header, size_t width, Watch *watch,
                  netling_error *error) {
    Naming naming = {.table = table, .header = header, .watch = watch};
    bool named = add_columns(&naming, width, error);
    arena_free(&naming.arena);
    return named;
}

bool name_series(Table *table, char letter, size_t count, netling_error *error) {
    for (size_t number = 1; number <= count; number++)
        if (!add_column(table, arena_format(&table->arena, "%c%zu", letter, number), error))
            return false;
    return true;
}
