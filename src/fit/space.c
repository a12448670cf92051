/* Whether a fit's rows have a place, and what its report says of that. */
#include "fit/space.h"

#include "base/options.h"
#include "table/coordinates.h"

static bool may_hold_points(const Table *table) {
    const GeoFormat *format = table->origin.geo_format;
    size_t columns[2];
    return (table->origin.crs || (format && format->kind == GEO_LAYERS)) &&
           find_x_and_y(table, columns);
}

bool space_open(Space *space, const Table *table, const netling_options *options, Watch *watch,
                netling_error *error) {
    const bool has_rasters = option_given(options, OPTION_RASTERS);
    const bool has_crs = option_given(options, OPTION_CRS);
    const bool is_asked = has_rasters || has_crs || option_given(options, OPTION_XY) ||
                          option_given(options, OPTION_BLOCKS);
    const bool needs_gdal = has_rasters || has_crs || may_hold_points(table);
    *space = (Space){0};
    if (!is_asked && !needs_gdal)
        return true;
    watch_stage(watch, "reading");
    if ((needs_gdal && !stack_start(&space->stack, options, watch, error)) ||
        !sites_find(&space->sites, table, options, needs_gdal ? &space->stack : NULL, &space->arena,
                    error))
        return false;
    /* Without a geometry behind them, x and y may be just two variables. */
    if (!is_asked && !space->sites.has_geometry)
        return true;
    space->points = table;
    space->ground = space->sites.crs;
    return (!has_rasters || sample_rasters(space, options, error)) &&
           lay_blocks(space, options, error);
}

json_t *space_json(const Space *space) {
    const Table *table = space->table ? space->table : space->points;
    const size_t *xy = space->sites.columns;
    json_t *json = json_pack("{s[ss] ss? ss? so sI}", "xy", table->columns[xy[0]].spec.name,
                             table->columns[xy[1]].spec.name, "crs", space->sites.crs.name, "wkt",
                             space->sites.crs.wkt, "block_size", json_measure(space->block_size),
                             "blocks", (json_int_t)space->blocks.spec.level_count);
    if (space->table)
        json_merge(&json, json_pack("{sI}", "points_outside", (json_int_t)space->outside));
    if (space->presences)
        json_merge(&json, json_pack("{sI sI}", "presences", (json_int_t)space->presences,
                                    "background", (json_int_t)(table->rows - space->presences)));
    return json;
}

void space_close(Space *space) {
    stack_close(&space->stack);
    netling_table_free(space->table);
    arena_free(&space->arena);
}
