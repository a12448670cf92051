/* The features of a layer as rows of text: its key, a point's coordinates, then the fields. */
#define _DEFAULT_SOURCE /* timegm */
#include "base/number.h"
#include "geo/module.h"

#include <cpl_port.h>
#include <math.h>
#include <ogr_api.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum { ROOM = 48 }; /* for a number or a date */

struct GeoRows {
    Layer layer;
    const char *name;
    OGRFeatureH feature;
    bool is_unread; /* the first feature is fetched early, to see its geometry */
    bool has_key, has_point, is_mysql;
    int field_count;
    const char **cells;
    char (*rooms)[ROOM];
    Arena arena;
};

static OGRGeometryH point_of(OGRFeatureH feature) {
    OGRGeometryH geometry = feature ? OGR_F_GetGeometryRef(feature) : NULL;
    if (geometry && wkbFlatten(OGR_G_GetGeometryType(geometry)) == wkbMultiPoint &&
        OGR_G_GetGeometryCount(geometry) == 1)
        geometry = OGR_G_GetGeometryRef(geometry, 0);
    bool is_point = geometry && wkbFlatten(OGR_G_GetGeometryType(geometry)) == wkbPoint;
    return is_point && !OGR_G_IsEmpty(geometry) ? geometry : NULL;
}

static int find_field(const GeoRows *rows, const char *name) {
    return OGR_FD_GetFieldIndex(OGR_L_GetLayerDefn(rows->layer.layer), name);
}

/* Not if the fields x and y say the same already. */
static bool needs_point(const GeoRows *rows) {
    OGRGeometryH point = point_of(rows->feature);
    int x = find_field(rows, "x");
    int y = find_field(rows, "y");
    if (point && x >= 0 && y >= 0)
        return OGR_F_GetFieldAsDouble(rows->feature, x) != OGR_G_GetX(point, 0) ||
               OGR_F_GetFieldAsDouble(rows->feature, y) != OGR_G_GetY(point, 0);
    return point || wkbFlatten(OGR_L_GetGeomType(rows->layer.layer)) == wkbPoint;
}

static bool describe(GeoRows *rows, const GeoSource *source, GeoShape *shape) {
    OGRLayerH layer = rows->layer.layer;
    OGRFeatureDefnH fields = OGR_L_GetLayerDefn(layer);
    rows->field_count = OGR_FD_GetFieldCount(fields);
    rows->has_key = own_key(layer) != NULL;
    rows->has_point = needs_point(rows);
    size_t width = (size_t)rows->field_count + rows->has_key + 2 * (size_t)rows->has_point;
    const char **names = ARENA_NEW(&rows->arena, const char *, width);
    rows->cells = ARENA_NEW(&rows->arena, const char *, width);
    rows->rooms = arena_allocate(&rows->arena, width, ROOM);
    rows->name = arena_format(&rows->arena, "%s", source->name);
    if (rows->arena.failed)
        return false;
    *shape = (GeoShape){.sheet = rows->layer.name,
                        .other_sheets = rows->layer.passed_over,
                        .width = width,
                        .names = source->format->kind == GEO_WORKBOOK ? NULL : names};
    if (rows->has_key)
        *names++ = OGR_L_GetFIDColumn(layer);
    if (rows->has_point) {
        bool is_taken = find_field(rows, "x") >= 0 || find_field(rows, "y") >= 0;
        *names++ = is_taken ? "point_x" : "x";
        *names++ = is_taken ? "point_y" : "y";
    }
    for (int field = 0; field < rows->field_count; field++)
        *names++ = OGR_Fld_GetNameRef(OGR_FD_GetFieldDefn(fields, field));
    return true;
}

static bool fetch(GeoRows *rows, const char *name, const Complaints *complaints,
                  netling_error *error) {
    OGR_F_Destroy(rows->feature);
    rows->feature = OGR_L_GetNextFeature(rows->layer.layer);
    return !complaints->failed || fail_at(error, NETLING_BAD_DATA, (Place){.file = name},
                                          "it cannot be read: %s", complaints->reason);
}

GeoRows *rows_open(const GeoSource *source, GeoShape *shape, netling_error *error) {
    Arena arena = {0};
    GeoRows *rows = ARENA_NEW(&arena, GeoRows, 1);
    if (!arena_ok(&arena, error))
        return NULL;
    *rows = (GeoRows){.arena = arena, .is_unread = true, .is_mysql = has_driver(source, "MySQL")};
    Complaints complaints;
    complaints_start(&complaints);
    bool opened = layer_open(&rows->layer, source, &complaints, error) &&
                  fetch(rows, source->name, &complaints, error) &&
                  (describe(rows, source, shape) || fail_memory(error));
    complaints_stop();
    if (!opened)
        rows_close(rows);
    return opened ? rows : NULL;
}

static const char *spell_number(char *room, double value, bool is_float) {
    *(is_float ? number_write_float(room, (float)value) : number_write(room, value)) = '\0';
    return isnan(value) ? "" : room;
}

static const char *spell_whole_number(char *room, GIntBig value) {
    snprintf(room, ROOM, "%lld", value);
    return room;
}

/* From GDAL's 2020/01/31 to ISO 8601. */
static const char *spell_date(char *room, const char *text) {
    snprintf(room, ROOM, "%s", text);
    for (char *slash = room; (slash = strchr(slash, '/'));)
        *slash = '-';
    return room;
}

/* GDAL spells a sheet's dates 2020/01/31, perhaps with a time after. */
static const char *count_from_1904(char *room, const char *text) {
    enum { DAYS_FROM_1900 = 1462, DATE_LENGTH = 10 };
    if (strspn(text, "0123456789/") != DATE_LENGTH || text[4] != '/' || text[7] != '/')
        return text;
    struct tm day = {.tm_year = (int)strtol(text, NULL, 10) - 1900,
                     .tm_mon = (int)strtol(text + 5, NULL, 10) - 1,
                     .tm_mday = (int)strtol(text + 8, NULL, 10) + DAYS_FROM_1900};
    timegm(&day); /* carries the days over into months and years */
    snprintf(room + strftime(room, ROOM, "%Y/%m/%d", &day), ROOM - DATE_LENGTH - 1, "%s",
             text + DATE_LENGTH);
    return room;
}

static const char *spell_field(OGRFeatureH feature, int field, char *room) {
    OGRFieldDefnH definition = OGR_F_GetFieldDefnRef(feature, field);
    if (!OGR_F_IsFieldSetAndNotNull(feature, field))
        return "";
    switch (OGR_Fld_GetType(definition)) {
    case OFTString:
        return OGR_F_GetFieldAsString(feature, field);
    case OFTReal:
        return spell_number(room, OGR_F_GetFieldAsDouble(feature, field),
                            OGR_Fld_GetSubType(definition) == OFSTFloat32);
    case OFTInteger:
    case OFTInteger64:
        return spell_whole_number(room, OGR_F_GetFieldAsInteger64(feature, field));
    case OFTDate:
    case OFTDateTime:
    case OFTTime:
        return spell_date(room, OGR_F_GetFieldAsString(feature, field));
    default:
        return ""; /* lists and binary data */
    }
}

static void spell_row(GeoRows *rows) {
    size_t column = 0;
    if (rows->has_key) {
        rows->cells[0] = spell_whole_number(rows->rooms[0], OGR_F_GetFID(rows->feature));
        column++;
    }
    OGRGeometryH point = point_of(rows->feature);
    for (int axis = 0; rows->has_point && axis < 2; axis++, column++) {
        double value = point ? (axis ? OGR_G_GetY : OGR_G_GetX)(point, 0) : NAN;
        rows->cells[column] = spell_number(rows->rooms[column], value, false);
    }
    for (int field = 0; field < rows->field_count; field++, column++) {
        rows->cells[column] = spell_field(rows->feature, field, rows->rooms[column]);
        if (rows->layer.counts_from_1904)
            rows->cells[column] = count_from_1904(rows->rooms[column], rows->cells[column]);
    }
}

bool rows_next(GeoRows *rows, const char *const **cells, netling_error *error) {
    Complaints complaints;
    complaints_start(&complaints);
    bool fetched = rows->is_unread || fetch(rows, rows->name, &complaints, error);
    rows->is_unread = false;
    if (rows->feature)
        spell_row(rows);
    else if (fetched && rows->is_mysql && !mysql_ended_well(&rows->layer))
        fetched = fail_at(error, NETLING_BAD_DATA, (Place){.file = rows->name},
                          "the query or the connection failed before the last row");
    *cells = rows->feature ? rows->cells : NULL;
    complaints_stop();
    return fetched;
}

void rows_close(GeoRows *rows) {
    Complaints complaints;
    complaints_start(&complaints);
    OGR_F_Destroy(rows->feature);
    layer_close(&rows->layer);
    complaints_stop();
    arena_free(&rows->arena);
}
