/* Opening a source, and choosing its sheet, layer or query. */
#include "base/arithmetic.h"
#include "geo/module.h"

#include <cpl_conv.h>
#include <cpl_string.h>
#include <cpl_vsi.h>
#include <string.h>

enum { LISTED_LAYERS = 20, DOMINANCE = 10 };

#define refuse(source, error, ...)                                                                 \
    fail_at(error, NETLING_BAD_DATA, (Place){.file = (source)->name}, __VA_ARGS__)

/* Read-only, and with the format's driver alone. */
static GDALDatasetH open_dataset(Layer *layer, const GeoSource *source,
                                 const Complaints *complaints, netling_error *error) {
    const GeoFormat *format = source->format;
    if (!GDALGetDriverByName(format->driver)) {
        fail(error, NETLING_SYSTEM,
             "this build of GDAL lacks its %s driver; install one that has it", format->driver);
        return NULL;
    }
    if (format->kind == GEO_SERVER)
        return server_open(source, complaints, error);
    bool is_zipped = has_driver(source, "XLSX") || has_driver(source, "ODS");
    if (is_zipped && !workbook_prepare(layer, source, error))
        return NULL;
    const char *const drivers[] = {format->driver, NULL};
    const char *const options[] = {"@LIST_ALL_TABLES=YES", NULL};
    GDALDatasetH dataset =
        GDALOpenEx(*layer->copy ? layer->copy : source->address, GDAL_OF_VECTOR | GDAL_OF_READONLY,
                   drivers, has_driver(source, "SQLite") ? options : NULL, NULL);
    if (!dataset)
        refuse(source, error,
               "it cannot be opened as %s: it may be damaged, empty, locked with a password, or "
               "text under the wrong extension",
               format->name);
    return dataset;
}

static bool fail_choice(const Layer *layer, const GeoSource *source, netling_error *error) {
    char names[1024] = "";
    int count = GDALDatasetGetLayerCount(layer->dataset);
    for (int i = 0; i < count && i < LISTED_LAYERS; i++) {
        CPLStrlcat(names, i ? ", " : "", sizeof names);
        CPLStrlcat(names, OGR_L_GetName(GDALDatasetGetLayer(layer->dataset, i)), sizeof names);
    }
    const char *more = count > LISTED_LAYERS ? ", ..." : "";
    if (!count)
        return refuse(source, error, "there is no table in it");
    if (source->sheet)
        return refuse(source, error, "there is no \"%s\" in it; --sheet takes one of %s%s",
                      source->sheet, names, more);
    return refuse(source, error, "it holds several tables; choose one with --sheet%s: %s%s",
                  source->format->kind == GEO_WORKBOOK ? "" : " or --sql", names, more);
}

static OGRLayerH find_named(GDALDatasetH dataset, const char *name) {
    OGRLayerH found = GDALDatasetGetLayerByName(dataset, name);
    char *end = NULL;
    long number = strtol(name, &end, 10);
    if (found || *end || number < 1 || number > GDALDatasetGetLayerCount(dataset))
        return found;
    return GDALDatasetGetLayer(dataset, (int)number - 1);
}

/* A workbook often has notes beside its data. Two sheets of like size are for the user to choose.
 */
static OGRLayerH find_main_sheet(Layer *layer) {
    OGRLayerH largest = NULL;
    double most = 0;
    double runner_up = 0;
    for (int i = 0; i < GDALDatasetGetLayerCount(layer->dataset); i++) {
        OGRLayerH sheet = GDALDatasetGetLayer(layer->dataset, i);
        double cells = (double)OGR_L_GetFeatureCount(sheet, true) *
                       OGR_FD_GetFieldCount(OGR_L_GetLayerDefn(sheet));
        layer->passed_over += largest && cells > 0 && most > 0;
        if (!largest || cells > most) {
            largest = sheet;
            runner_up = most;
            most = cells;
        } else if (cells > runner_up) {
            runner_up = cells;
        }
    }
    return most >= DOMINANCE * runner_up ? largest : NULL;
}

/* The session is read-only too; a single query cannot undo that. */
static bool is_one_query(const char *sql) {
    sql += strspn(sql, " \t\r\n(");
    if (!STARTS_WITH_CI(sql, "SELECT") && !STARTS_WITH_CI(sql, "WITH"))
        return false;
    for (bool quoted = false; *sql; sql++) {
        quoted ^= *sql == '\'';
        if (*sql == ';' && !quoted)
            return !sql[strspn(sql, "; \t\r\n")];
    }
    return true;
}

void layer_query(Layer *layer, const char *sql) {
    if (layer->is_result)
        GDALDatasetReleaseResultSet(layer->dataset, layer->layer);
    layer->layer = GDALDatasetExecuteSQL(layer->dataset, sql, NULL, NULL);
    layer->is_result = layer->layer != NULL;
}

/* GDAL takes an integer primary key out of the fields. */
const char *own_key(OGRLayerH layer) {
    const char *key = OGR_L_GetFIDColumn(layer);
    bool is_own = *key && !EQUAL(key, "fid") && !EQUAL(key, "ogc_fid") && !EQUAL(key, "rowid") &&
                  !EQUAL(key, "_rowid_") &&
                  OGR_FD_GetFieldIndex(OGR_L_GetLayerDefn(layer), key) < 0;
    return is_own ? key : NULL;
}

/* Layers with geometry come from programs that keep to the columns' types. */
static bool is_loosely_typed(const Layer *layer, const GeoSource *source) {
    return (has_driver(source, "SQLite") || has_driver(source, "GPKG")) && layer->layer &&
           OGR_L_GetGeomType(layer->layer) == wkbNone;
}

static bool run_query(Layer *layer, const GeoSource *source, const Complaints *complaints,
                      netling_error *error) {
    if (!is_one_query(source->sql))
        return fail(error, NETLING_BAD_OPTION,
                    "--sql is read-only: it takes one query that starts with SELECT or WITH");
    char *query = CPLStrdup(source->sql + strspn(source->sql, " \t\r\n"));
    for (size_t length = strlen(query); strchr("; \t\r\n", query[length - 1]);)
        query[--length] = '\0';
    layer_query(layer, query);
    if (layer->layer && has_driver(source, "MySQL"))
        mysql_widen_integers(layer->layer);
    bool asked = !is_loosely_typed(layer, source) || sqlite_ask_for_text(layer, query, error);
    CPLFree(query);
    if (!asked)
        return false;
    if (complaints->failed)
        return refuse(source, error, "the query failed: %s", complaints->reason);
    return layer->layer || refuse(source, error, "the query gives no rows");
}

static bool choose_layer(Layer *layer, const GeoSource *source, Complaints *complaints,
                         netling_error *error) {
    if (source->sql && (source->sheet || source->format->kind == GEO_WORKBOOK))
        return fail(error, NETLING_BAD_OPTION,
                    "--sql is for databases, and cannot go with --sheet");
    layer->dataset = open_dataset(layer, source, complaints, error);
    if (!layer->dataset)
        return false;
    if (source->sql)
        return run_query(layer, source, complaints, error);
    if (source->sheet)
        layer->layer = find_named(layer->dataset, source->sheet);
    else if (source->format->kind == GEO_WORKBOOK)
        layer->layer = find_main_sheet(layer);
    else if (GDALDatasetGetLayerCount(layer->dataset) == 1)
        layer->layer = GDALDatasetGetLayer(layer->dataset, 0);
    if (!layer->layer)
        return fail_choice(layer, source, error);
    layer->name = OGR_L_GetName(layer->layer);
    OGR_L_GetLayerDefn(layer->layer); /* loads a sheet */
    if (is_loosely_typed(layer, source) && !sqlite_ask_for_text(layer, NULL, error))
        return false;
    return (layer->layer && !complaints->failed) ||
           refuse(source, error, "it cannot be read: %s", complaints->reason);
}

/* GDAL must not guess at a sheet's names and types: the reader does that as it does for text. */
static void leave_sheets_raw(bool raw) {
    static const char *const SETTINGS[][2] = {
        {"OGR_XLSX_HEADERS", "DISABLE"}, {"OGR_XLSX_FIELD_TYPES", "STRING"},
        {"OGR_XLS_HEADERS", "DISABLE"},  {"OGR_XLS_FIELD_TYPES", "STRING"},
        {"OGR_ODS_HEADERS", "DISABLE"},  {"OGR_ODS_FIELD_TYPES", "STRING"}};
    for (size_t i = 0; i < COUNT_OF(SETTINGS); i++)
        CPLSetThreadLocalConfigOption(SETTINGS[i][0], raw ? SETTINGS[i][1] : NULL);
}

bool layer_open(Layer *layer, const GeoSource *source, Complaints *complaints,
                netling_error *error) {
    *layer = (Layer){0};
    leave_sheets_raw(true);
    bool opened = choose_layer(layer, source, complaints, error);
    leave_sheets_raw(false);
    if (!opened)
        layer_close(layer);
    return opened;
}

void layer_close(Layer *layer) {
    if (layer->is_result)
        GDALDatasetReleaseResultSet(layer->dataset, layer->layer);
    if (layer->dataset)
        GDALClose(layer->dataset);
    if (*layer->copy)
        VSIUnlink(layer->copy);
    *layer = (Layer){0};
}
