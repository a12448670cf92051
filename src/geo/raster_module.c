/* The GDAL module's table of functions for rasters. */
#include "geo/raster_module.h"

const GeoRasters RASTERS = {
    .open = raster_open,
    .describe = raster_describe,
    .place = grid_place,
    .read = raster_read,
    .close = raster_close,
    .create = raster_create,
    .write = raster_write,
    .finish = raster_finish,
    .crs_parse = crs_parse,
    .crs_differ = crs_differ,
    .locate = layer_locate,
    .projection_open = projection_open,
    .project = projection_apply,
    .projection_close = projection_close,
    .distance = distance_compute,
    .terrain = terrain_compute,
    .surface_open = surface_open,
    .surface_fill = surface_fill,
    .surface_close = surface_close,
};

int CPL_STDCALL pass_progress(double fraction, const char *message, void *reporter) {
    (void)message;
    const Reporter *own = reporter;
    return own->report(own->context, fraction);
}
