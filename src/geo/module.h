/* What the files of the GDAL module share. */
#pragma once

#include "base/arena.h"
#include "geo/geo.h"

#include <gdal.h>
#include <string.h>

static inline bool has_driver(const GeoSource *source, const char *driver) {
    return strcmp(source->format->driver, driver) == 0;
}

/* Between these two, GDAL prints nothing on this thread, and its first failure is kept. */
typedef struct {
    bool failed;
    char reason[512];
} Complaints;

void complaints_start(Complaints *complaints);
void complaints_stop(void);

/* Connects read-only. Its messages never hold the password. */
GDALDatasetH server_open(const GeoSource *source, const Complaints *complaints,
                         netling_error *error);

/* An open table: a layer of a dataset, or the result of a query. */
typedef struct {
    GDALDatasetH dataset;
    OGRLayerH layer;
    const char *name; /* of the sheet or layer; NULL for the user's query */
    bool is_result;
    size_t passed_over;
    bool counts_from_1904; /* as old Macs do; GDAL counts every workbook's days from 1900 */
    char copy[48];         /* a file in memory that is read in place of the source; or empty */
} Layer;

bool layer_open(Layer *layer, const GeoSource *source, Complaints *complaints,
                netling_error *error);
/* Puts a query's result in the place of the layer; NULL if it fails. */
void layer_query(Layer *layer, const char *sql);
void layer_close(Layer *layer);
/* The name of an integer primary key that is the user's data, such as a year; or NULL. */
const char *own_key(OGRLayerH layer);

/* Two steps of layer_open: before a zipped workbook is opened, and after an SQLite table or the
 * query `sql` has been. */
bool workbook_prepare(Layer *layer, const GeoSource *source, netling_error *error);
bool sqlite_ask_for_text(Layer *layer, const char *sql, netling_error *error);

/* GDAL would cut a query's integers to 32 bits, and takes an error among the rows for their end.
 * The second call uses up the layer. */
void mysql_widen_integers(OGRLayerH result);
bool mysql_ended_well(Layer *layer);

GeoRows *rows_open(const GeoSource *source, GeoShape *shape, netling_error *error);
bool rows_next(GeoRows *rows, const char *const **cells, netling_error *error);
void rows_close(GeoRows *rows);

bool check_replaceable(const GeoFormat *format, const char *path, netling_error *error);
GeoWriter *geo_writer_open(const GeoTarget *target, netling_error *error);
bool geo_writer_add(GeoWriter *writer, const GeoCell *cells, netling_error *error);
bool geo_writer_close(GeoWriter *writer, bool keep, netling_error *error);
