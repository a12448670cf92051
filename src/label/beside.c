/* The CSV files that are kept beside a table. */
#include "label/beside.h"

#include "base/file.h"

const char *beside_path(const char *path, Beside kind, Arena *arena) {
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    size_t length = strlen(path) - (has_suffix(name, ".gz") ? strlen(".gz") : 0);
    for (size_t at = length; at-- > (size_t)(name - path) + 1;) {
        if (path[at] == '.') {
            length = at;
            break;
        }
    }
    return arena_format(arena, "%.*s-%s.csv", (int)length, path,
                        kind == BESIDE_LABELS ? "labels" : "passed");
}

netling_options beside_options(void) {
    return (netling_options){.given = {[OPTION_HEADER] = "yes"}};
}

Table *read_beside(const char *path, Beside kind) {
    Arena arena = {0};
    const char *beside = beside_path(path, kind, &arena);
    const netling_options options = beside_options();
    Table *table =
        beside && file_is_regular(beside) ? netling_table_read(beside, &options, NULL) : NULL;
    arena_free(&arena);
    return table;
}
