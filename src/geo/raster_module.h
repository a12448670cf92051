/* What the raster files of the GDAL module share. */
#pragma once

#include "geo/module.h"
#include "geo/raster.h"

#include <ogr_srs_api.h>

struct Raster {
    GDALDatasetH dataset;
    char *address;
    void *exact, *approximate; /* transformers to the grid it is placed on, made on first use */
};

extern const GeoRasters RASTERS;

/* raster_open.c */
Raster *raster_open(const char *address, netling_error *error);
bool raster_describe(Raster *raster, RasterFacts *facts, Arena *arena, netling_error *error);
void raster_close(Raster *raster);
const char *valid_text(const char *text, Arena *arena);

/* legend.c */
Legend legend_read(const Raster *raster, GDALRasterBandH band, Arena *arena);
/* Of a list that the codes index; 0 if they are too large for one, or negative. */
size_t legend_length(const Classes *classes);
/* Names, an attribute table and a palette. */
void legend_write(GDALRasterBandH band, const Classes *classes);

/* raster_read.c */
bool raster_read(Raster *raster, const Band *band, const Placement *placement, bool nearest,
                 Window window, Cells cells, netling_error *error);

/* align.c */
Placement grid_place(const Grid *own, const Grid *onto);
bool warp_window(Raster *raster, const Band *band, const Placement *placement, bool nearest,
                 Window window, Cells cells);
/* A raster of one band over the caller's cells, which have `stride` between rows. */
GDALDatasetH dataset_over(Cells cells, size_t width, size_t height, size_t stride);

/* raster_write.c */
RasterWriter *raster_create(const RasterTarget *target, netling_error *error);
bool raster_write(RasterWriter *writer, Window window, const float *bands, netling_error *error);
bool raster_finish(RasterWriter *writer, bool keep, Reporter reporter, netling_error *error);
void dataset_place(GDALDatasetH dataset, const Grid *grid);

/* replace.c */
bool check_raster_replaceable(const RasterTarget *target, netling_error *error);
/* Moves all that is in the target's folder into place, and removes what the old raster left. */
bool replace_raster(const RasterTarget *target, netling_error *error);

/* crs.c. A reference has x before y, and is released with OSRRelease; NULL if unknown. */
OGRSpatialReferenceH reference_of(const Crs *crs);
Crs crs_from(OGRSpatialReferenceH reference, Arena *arena);
/* False if either is unknown. */
bool crs_differ(const Crs *a, const Crs *b);
bool crs_parse(const char *text, Crs *crs, Arena *arena, netling_error *error);
bool layer_locate(const GeoSource *source, Crs *crs, double box[4], Arena *arena,
                  netling_error *error);
Projection *projection_open(const Crs *from, const Crs *to, netling_error *error);
void projection_apply(Projection *projection, size_t count, double *x, double *y);
void projection_close(Projection *projection);

/* distance.c */
const char *distance_compute(const DistanceTask *task, Reporter reporter, Arena *arena,
                             netling_error *error);

/* surfaces.c */
bool terrain_compute(const char *measure, const Terrain *terrain, netling_error *error);
Surface *surface_open(const Scatter *scatter, netling_error *error);
bool surface_fill(Surface *surface, const Grid *grid, float *cells, netling_error *error);
void surface_close(Surface *surface);

/* A GDALProgressFunc whose last argument is a Reporter. */
int CPL_STDCALL pass_progress(double fraction, const char *message, void *reporter);
