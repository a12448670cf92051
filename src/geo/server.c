/* Connecting to a database server, read-only, and without ever repeating the password. */
#include "base/arithmetic.h"
#include "geo/module.h"

#include <cpl_conv.h>
#include <cpl_string.h>
#include <ogr_api.h>
#include <string.h>

/* A client library's message may quote any piece of a malformed address, so it is never shown. */
static bool fail_connection(const GeoSource *source, const char *reason, netling_error *error) {
    static const char *const CAUSES[][2] = {
        {"authentication failed", "the user name or password was refused"},
        {"Access denied", "the user name or password was refused, or lacks access"},
        {"no password supplied", "the server asks for a password"},
        {"pg_hba.conf", "the server does not admit this user from here"},
        {"does not exist", "the server has no such database or user"},
        {"Unknown database", "the server has no such database"},
        {"could not translate host name", "the host name is not known"},
        {"Unknown server host", "the host name is not known"},
        {"Unknown MySQL server host", "the host name is not known"},
        {"Is the server running", "no server answers at that host and port"},
        {"Can't connect", "no server answers at that host and port"},
        {"timeout", "the server did not answer in time"},
    };
    const char *cause =
        "check the address, which has the form SCHEME://USER:PASSWORD@HOST:PORT/DATABASE";
    for (size_t i = COUNT_OF(CAUSES); i > 0; i--)
        if (strstr(reason, CAUSES[i - 1][0]))
            cause = CAUSES[i - 1][1];
    return fail_at(error, NETLING_SYSTEM, (Place){.file = source->name}, "cannot connect: %s",
                   cause);
}

/* The part of `text` from the last `mark` on is cut off and returned, or NULL. */
static char *cut_at_last(char *text, char mark) {
    char *found = strrchr(text, mark);
    if (found)
        *found++ = '\0';
    return found;
}

static char **add_url_part(char **options, const char *name, const char *part) {
    if (!part || !*part)
        return options;
    /* Only %XX is an escape in a URL's authority; GDAL would take + for a space as well. */
    char *plain = CPLStrdup(part);
    char *end = plain;
    for (const char *at = part; *at; at++) {
        char digits[3] = "";
        if (*at == '%' && strspn(at + 1, "0123456789abcdefABCDEF") >= 2) {
            *end++ = (char)strtol(memcpy(digits, at + 1, 2), NULL, 16);
            at += 2;
        } else {
            *end++ = *at;
        }
    }
    *end = '\0';
    options = CSLSetNameValue(options, name, plain);
    CPLFree(plain);
    return options;
}

/* From USER:PASSWORD@HOST:PORT/DATABASE to GDAL's open options. */
static char **mysql_options(const char *location) {
    char *copy = CPLStrdup(location);
    char *host = cut_at_last(copy, '@');
    char *password = host ? strchr(copy, ':') : NULL;
    if (password)
        *password++ = '\0';
    char **options = add_url_part(NULL, "USER", host ? copy : NULL);
    options = add_url_part(options, "PASSWORD", password);
    host = host ? host : copy;
    options = add_url_part(options, "DBNAME", cut_at_last(host, '/'));
    options = add_url_part(options, "PORT", cut_at_last(host, ':'));
    options = add_url_part(options, "HOST", host);
    CPLFree(copy);
    return options;
}

static GDALDatasetH connect_to(const GeoSource *source, Arena *arena) {
    const char *rest = strchr(source->address, ':') + 1;
    bool is_url = strncmp(rest, "//", 2) == 0;
    const char *address = NULL;
    char **options = NULL;
    if (has_driver(source, "MySQL")) {
        address = arena_format(arena, "MYSQL:%s", is_url ? "" : rest);
        options = is_url ? mysql_options(rest + 2) : NULL;
    } else {
        address = arena_format(arena, is_url ? "postgresql:%s" : "PG:%s", rest);
        options = CSLSetNameValue(NULL, "LIST_ALL_TABLES", "YES");
    }
    const char *const drivers[] = {source->format->driver, NULL};
    GDALDatasetH dataset = address ? GDALOpenEx(address, GDAL_OF_VECTOR | GDAL_OF_READONLY, drivers,
                                                (const char *const *)options, NULL)
                                   : NULL;
    CSLDestroy(options);
    return dataset;
}

GDALDatasetH server_open(const GeoSource *source, const Complaints *complaints,
                         netling_error *error) {
    Arena arena = {0};
    GDALDatasetH dataset = connect_to(source, &arena);
    arena_free(&arena);
    if (dataset) {
        bool is_mysql = has_driver(source, "MySQL");
        GDALDatasetExecuteSQL(dataset,
                              is_mysql ? "SET SESSION TRANSACTION READ ONLY"
                                       : "SET SESSION CHARACTERISTICS AS TRANSACTION READ ONLY",
                              NULL, NULL);
        if (is_mysql)
            GDALDatasetExecuteSQL(dataset, "SET @netling_connected = 1", NULL, NULL);
    }
    if (dataset && !complaints->failed)
        return dataset;
    fail_connection(source, complaints->reason, error);
    if (dataset)
        GDALClose(dataset);
    return NULL;
}

void mysql_widen_integers(OGRLayerH result) {
    OGRFeatureDefnH fields = OGR_L_GetLayerDefn(result);
    for (int i = 0; i < OGR_FD_GetFieldCount(fields); i++)
        if (OGR_Fld_GetType(OGR_FD_GetFieldDefn(fields, i)) == OFTInteger)
            OGR_Fld_SetType(OGR_FD_GetFieldDefn(fields, i), OFTString);
}

/* A connection that broke has been made anew, without the variable. */
bool mysql_ended_well(Layer *layer) {
    layer_query(layer, "SELECT @@error_count = 0 AND @netling_connected");
    OGRFeatureH answer = layer->layer ? OGR_L_GetNextFeature(layer->layer) : NULL;
    bool is_well = answer && OGR_F_GetFieldAsInteger(answer, 0);
    OGR_F_Destroy(answer);
    return is_well;
}
