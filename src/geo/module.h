/* What the files of the GDAL module share. */
#pragma once

#include "base/arena.h"
#include "geo/geo.h"

#include <gdal.h>

/* Between these two, GDAL prints nothing on this thread, and its first failure is kept. */
typedef struct {
    bool failed;
    char reason[512];
} Complaints;

void complaints_start(Complaints *complaints);
void complaints_stop(void);

/* Opens read-only, with the format's driver alone. */
GDALDatasetH dataset_open(const GeoSource *source, const Complaints *complaints,
                          netling_error *error);
/* The same for a server, whose messages never hold the password. */
GDALDatasetH server_open(const GeoSource *source, const Complaints *complaints,
                         netling_error *error);

/* An open table: a layer of a dataset, or the result of a query. */
typedef struct {
    GDALDatasetH dataset;
    OGRLayerH layer;
    bool is_result;
    size_t passed_over;
} Layer;

bool layer_open(Layer *layer, const GeoSource *source, Complaints *complaints,
                netling_error *error);
void layer_close(Layer *layer);

GeoRows *rows_open(const GeoSource *source, GeoShape *shape, netling_error *error);
bool rows_next(GeoRows *rows, const char *const **cells, netling_error *error);
void rows_close(GeoRows *rows);

bool check_replaceable(const GeoFormat *format, const char *path, netling_error *error);
GeoWriter *geo_writer_open(const GeoTarget *target, netling_error *error);
bool geo_writer_add(GeoWriter *writer, const GeoCell *cells, netling_error *error);
bool geo_writer_close(GeoWriter *writer, bool keep, netling_error *error);
