/* What Netling asks of GDAL, as a plain table of functions. They live in a module that is loaded
 * on first use, since linking GDAL would slow the start of every command. */
#pragma once

#include "base/error.h"

typedef enum {
    GEO_WORKBOOK, /* sheets of cells, whose names and types are for the reader to work out */
    GEO_LAYERS,   /* a file of tables with named fields, and perhaps geometry */
    GEO_SERVER,
} GeoKind;

typedef struct {
    const char *name;   /* for people */
    const char *driver; /* GDAL's name for it */
    GeoKind kind;
    const char *extensions; /* with commas between; NULL for a server */
    size_t most_rows;       /* that can be written; 0 if none can */
} GeoFormat;

typedef struct {
    const GeoFormat *format;
    const char *address;     /* a path or a connection string, which may hold a password */
    const char *name;        /* what messages call it */
    const char *sheet, *sql; /* or NULL */
} GeoSource;

typedef struct {
    const char *sheet;   /* the one chosen; NULL for a query */
    size_t other_sheets; /* not empty, but far smaller, and passed over unasked */
    size_t width;
    const char *const *names; /* NULL for a workbook */
} GeoShape;

typedef enum { GEO_TEXT, GEO_NUMBER, GEO_DATE, GEO_DATE_TIME } GeoType;

typedef struct {
    const char *name;
    GeoType type;
} GeoField;

/* Dates are ISO 8601 text. Missing is NULL text, or NaN for a number. */
typedef struct {
    const char *text;
    double number;
} GeoCell;

typedef struct {
    const GeoFormat *format;
    const char *path; /* where nothing may be yet */
    const char *name; /* what messages call it */
    const GeoField *fields;
    size_t width;
    const GeoSource *geometry; /* layers whose features match the rows one to one; or NULL */
    size_t x, y;               /* else fields that make points; SIZE_MAX if there are none */
    bool in_degrees;           /* those are longitude and latitude */
} GeoTarget;

/* The one sheet or layer of every file that Netling writes. */
#define GEO_WRITTEN_SHEET "predictions"

typedef struct GeoRows GeoRows;
typedef struct GeoWriter GeoWriter;

/* A handle may pass between threads, but serves one at a time. */
typedef struct {
    const char *version; /* of Netling; it stays first, so that any other version can be refused */

    /* Nothing is ever changed through a source. `shape` lasts as long as the rows. */
    GeoRows *(*rows_open)(const GeoSource *source, GeoShape *shape, netling_error *error);
    /* The cells as text, empty where missing, until the next call. NULL after the last row. */
    bool (*rows_next)(GeoRows *rows, const char *const **cells, netling_error *error);
    void (*rows_close)(GeoRows *rows);

    /* Fails if the file holds any sheet or layer but GEO_WRITTEN_SHEET. */
    bool (*check_replaceable)(const GeoFormat *format, const char *path, netling_error *error);
    GeoWriter *(*writer_open)(const GeoTarget *target, netling_error *error);
    bool (*writer_add)(GeoWriter *writer, const GeoCell *cells, netling_error *error);
    /* Always closes. If `keep` is set, says whether the file is whole. */
    bool (*writer_close)(GeoWriter *writer, bool keep, netling_error *error);

    const struct GeoRasters *rasters; /* see geo/raster.h */
} Geo;

/* By the extension, or the start of a connection string; NULL for text. Needs no module. */
const GeoFormat *geo_format_of(const char *address);
/* What messages may call a table: its path, or for a server just its kind. */
const char *geo_public_name(const char *address);
/* The error says what to install. */
const Geo *geo_load(const GeoFormat *wanted_for, netling_error *error);
