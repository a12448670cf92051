/* SQLite lets any cell hold any type, and GDAL would force each into its column's: 2.5 to 2, and a
 * word to 0. So the cells are asked for as text. */
#include "base/buffer.h"
#include "geo/module.h"

#include <cpl_conv.h>
#include <cpl_string.h>
#include <ogr_api.h>

static const char *quote_name(const char *name, Arena *arena) {
    char *escaped = CPLEscapeString(name, -1, CPLES_SQLI);
    const char *quoted = arena_format(arena, "\"%s\"", escaped);
    CPLFree(escaped);
    return quoted ? quoted : "";
}

/* A cast would keep only 15 digits of a real number. */
static void add_column(Buffer *query, const char *name, Arena *arena) {
    const char *column = quote_name(name, arena);
    const char *text = arena_format(arena,
                                    "%s CASE typeof(%s) WHEN 'real' THEN quote(%s) WHEN 'blob' "
                                    "THEN NULL ELSE CAST(%s AS TEXT) END AS %s",
                                    query->size ? "," : "SELECT", column, column, column, column);
    if (text)
        buffer_add(query, text, strlen(text));
}

static const char *text_query(OGRLayerH typed, const char *from, Arena *arena) {
    OGRFeatureDefnH fields = OGR_L_GetLayerDefn(typed);
    Buffer columns = {0};
    if (own_key(typed))
        add_column(&columns, own_key(typed), arena);
    for (int field = 0; field < OGR_FD_GetFieldCount(fields); field++)
        add_column(&columns, OGR_Fld_GetNameRef(OGR_FD_GetFieldDefn(fields, field)), arena);
    buffer_add_byte(&columns, '\0');
    arena->failed |= columns.failed;
    const char *query =
        arena->failed ? NULL : arena_format(arena, "%s FROM %s", columns.bytes, from);
    buffer_free(&columns);
    return query;
}

bool sqlite_ask_for_text(Layer *layer, const char *sql, netling_error *error) {
    Arena arena = {0};
    const char *from = sql ? arena_format(&arena, "(%s\n)", sql) : quote_name(layer->name, &arena);
    /* As a subquery, a result has no two columns of one name. */
    const char *all = sql && from ? arena_format(&arena, "SELECT * FROM %s", from) : NULL;
    if (all)
        layer_query(layer, all);
    const char *query = from && layer->layer ? text_query(layer->layer, from, &arena) : NULL;
    if (query)
        layer_query(layer, query);
    bool asked = arena_ok(&arena, error);
    arena_free(&arena);
    return asked;
}
