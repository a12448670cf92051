/* The formats that need GDAL, and loading the module that holds it. */
#include "geo/geo.h"

#include "base/arithmetic.h"
#include "base/module.h"
#include "base/text.h"

#include <stdint.h>

enum { SHEET_ROWS = (1 << 20) - 1 }; /* below the names */

static const GeoFormat FILES[] = {
    {"xlsx", "XLSX", GEO_WORKBOOK, ".xlsx,.xlsm", SHEET_ROWS},
    {"xls", "XLS", GEO_WORKBOOK, ".xls", 0},
    {"ods", "ODS", GEO_WORKBOOK, ".ods", 0},
    {"GeoPackage", "GPKG", GEO_LAYERS, ".gpkg", SIZE_MAX},
    {"Shapefile", "ESRI Shapefile", GEO_LAYERS, ".shp,.dbf", 0},
    {"GeoJSON", "GeoJSON", GEO_LAYERS, ".geojson", 0},
    {"SQLite", "SQLite", GEO_LAYERS, ".sqlite,.sqlite3,.db,.db3", 0},
};
static const GeoFormat POSTGRESQL = {"PostgreSQL", "PostgreSQL", GEO_SERVER, NULL, 0};
static const GeoFormat MYSQL = {"MySQL", "MySQL", GEO_SERVER, NULL, 0};

const GeoFormat *geo_format_of(const char *address) {
    Text scheme = {address, strcspn(address, ":")};
    if (address[scheme.length] && list_has_any_case("PG,postgres,postgresql", scheme))
        return &POSTGRESQL;
    if (address[scheme.length] && list_has_any_case("mysql,mariadb", scheme))
        return &MYSQL;
    const char *extension = strrchr(address, '.');
    for (size_t i = 0; extension && i < COUNT_OF(FILES); i++)
        if (list_has_any_case(FILES[i].extensions, text_of(extension)))
            return &FILES[i];
    return NULL;
}

const char *geo_public_name(const char *address) {
    const GeoFormat *format = geo_format_of(address);
    return format && format->kind == GEO_SERVER ? format->name : address;
}

const Geo *geo_load(const GeoFormat *wanted_for, netling_error *error) {
    netling_error cause;
    const Geo *geo = module_load("src/geo", "netling-gdal.so", "netling_geo", &cause);
    if (geo && strcmp(geo->version, netling_version()) == 0)
        return geo;
    fail(error, NETLING_SYSTEM,
         "%s needs Netling's GDAL module, which %s. Install GDAL (libgdal-dev in Debian and "
         "Ubuntu, libgdal in conda-forge) and build Netling again%s",
         wanted_for->name, geo ? "is from another version" : cause.message,
         wanted_for->driver ? ", or use CSV" : "");
    return NULL;
}
