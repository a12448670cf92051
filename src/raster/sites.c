/* Where the rows of a table lie on the ground. */
#include "raster/sites.h"

#include "base/options.h"
#include "table/coordinates.h"

static bool find_columns(Sites *sites, const Table *table, const netling_options *options,
                         Arena *arena, netling_error *error) {
    if (!option_given(options, OPTION_XY))
        return find_x_and_y(table, sites->columns) || find_degrees(table, sites->columns) ||
               fail_at(error, NETLING_BAD_OPTION, (Place){.file = table->source},
                       "say which columns hold the coordinates with --xy X,Y");
    size_t *found = ARENA_NEW(arena, size_t, table->column_count + 1);
    size_t count = 0;
    if (!arena_ok(arena, error) ||
        !table_find_list(table, option_text(options, OPTION_XY), found, &count, error))
        return false;
    if (count != 2)
        return fail(error, NETLING_BAD_OPTION, "--xy takes two columns, east first and then north");
    for (size_t axis = 0; axis < 2; axis++) {
        const ColumnSpec *spec = &table->columns[found[axis]].spec;
        if (spec->type != COLUMN_NUMBER)
            return fail_at(error, NETLING_BAD_DATA, (Place){table->source, 0, spec->name},
                           "coordinates must be plain numbers, such as decimal degrees");
        if (names_degrees(spec->name, !axis))
            return fail(error, NETLING_BAD_OPTION, "--xy takes the longitude first");
        sites->columns[axis] = found[axis];
    }
    return true;
}

/* The system of the file holds for its own points, not for any other columns. */
static bool find_file_crs(Sites *sites, const Table *table, RasterStack *stack,
                          netling_error *error) {
    const Origin *origin = &table->origin;
    size_t own[2];
    if (!find_x_and_y(table, own) || own[0] != sites->columns[0])
        return true;
    sites->has_geometry = origin->crs != NULL;
    if (origin->crs)
        return stack->gdal->crs_parse(origin->crs, &sites->crs, &stack->arena, error);
    if (!origin->geo_format || origin->geo_format->kind != GEO_LAYERS)
        return true;
    GeoSource source = {origin->geo_format, table->source, table->source, origin->sheet,
                        origin->sql};
    double box[4] = {NAN};
    bool located = stack->gdal->locate(&source, &sites->crs, box, &stack->arena, error);
    sites->has_geometry = !isnan(box[0]);
    return located;
}

bool sites_find(Sites *sites, const Table *table, const netling_options *options,
                RasterStack *stack, Arena *arena, netling_error *error) {
    *sites = (Sites){.x = ARENA_NEW(arena, double, table->rows),
                     .y = ARENA_NEW(arena, double, table->rows),
                     .count = table->rows};
    if (!arena_ok(arena, error) || !find_columns(sites, table, options, arena, error))
        return false;
    bool in_degrees = names_degrees(table->columns[sites->columns[0]].spec.name, 0) &&
                      names_degrees(table->columns[sites->columns[1]].spec.name, 1);
    for (size_t row = 0; row < table->rows; row++) {
        double x = value_at(&table->columns[sites->columns[0]].values, row);
        double y = value_at(&table->columns[sites->columns[1]].values, row);
        sites->x[row] = isnan(y) ? y : x;
        sites->y[row] = isnan(x) ? x : y;
        in_degrees &= !(fabs(x) > 360 || fabs(y) > 90);
    }
    return !stack || (stack_given_crs(stack, options, &sites->crs, error) &&
                      (sites->crs.wkt || find_file_crs(sites, table, stack, error)) &&
                      (sites->crs.wkt || !in_degrees ||
                       stack->gdal->crs_parse("EPSG:4326", &sites->crs, &stack->arena, error)));
}

bool sites_projection(const Sites *sites, const RasterStack *stack, const Crs *to,
                      Projection **projection, netling_error *error) {
    *projection = NULL;
    if (!stack->gdal->crs_differ(&sites->crs, to))
        return true;
    *projection = stack->gdal->projection_open(&sites->crs, to, error);
    if (*projection)
        watch_note(stack->watch, "Reprojected the points from %s to %s.", sites->crs.name,
                   to->name);
    return *projection != NULL;
}

bool sites_project(Sites *sites, const RasterStack *stack, const Crs *to, netling_error *error) {
    Projection *projection = NULL;
    if (!sites_projection(sites, stack, to, &projection, error))
        return false;
    if (projection) {
        stack->gdal->project(projection, sites->count, sites->x, sites->y);
        stack->gdal->projection_close(projection);
    }
    return true;
}
