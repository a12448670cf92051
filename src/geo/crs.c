/* Coordinate reference systems, and carrying points from one to another. */
#include "geo/raster_module.h"

#include <cpl_conv.h>
#include <ogr_api.h>
#include <string.h>

OGRSpatialReferenceH reference_of(const Crs *crs) {
    OGRSpatialReferenceH reference = crs->wkt ? OSRNewSpatialReference(crs->wkt) : NULL;
    if (reference)
        OSRSetAxisMappingStrategy(reference, OAMS_TRADITIONAL_GIS_ORDER);
    return reference;
}

/* A local system, such as GeoPackage's "undefined" one, says nothing of where it lies. */
Crs crs_from(OGRSpatialReferenceH reference, Arena *arena) {
    const char *name = reference ? OSRGetName(reference) : NULL;
    char *wkt = NULL;
    Crs crs = {0};
    if (name && !OSRIsLocal(reference) && !STARTS_WITH_CI(name, "Undefined") &&
        OSRExportToWktEx(reference, &wkt, (const char *[]){"FORMAT=WKT2_2018", NULL}) ==
            OGRERR_NONE)
        crs = (Crs){valid_text(wkt, arena), valid_text(name, arena), OSRIsGeographic(reference)};
    CPLFree(wkt);
    return crs;
}

bool crs_differ(const Crs *a, const Crs *b) {
    static const char *const LOOSELY[] = {"IGNORE_DATA_AXIS_TO_SRS_AXIS_MAPPING=YES",
                                          "CRITERION=EQUIVALENT_EXCEPT_AXIS_ORDER_GEOGCRS", NULL};
    if (!a->wkt || !b->wkt || strcmp(a->wkt, b->wkt) == 0)
        return false;
    OGRSpatialReferenceH first = reference_of(a);
    OGRSpatialReferenceH second = reference_of(b);
    bool differ = !first || !second || !OSRIsSameEx(first, second, LOOSELY);
    OSRDestroySpatialReference(first);
    OSRDestroySpatialReference(second);
    return differ;
}

/* The text may come from another person's model, so it must not name a file or an address. */
bool crs_parse(const char *text, Crs *crs, Arena *arena, netling_error *error) {
    Complaints complaints;
    complaints_start(&complaints);
    OGRSpatialReferenceH reference = OSRNewSpatialReference(NULL);
    const char *code = text + (STARTS_WITH_CI(text, "EPSG:") ? strlen("EPSG:") : 0);
    char *rest = (char *)text;
    OGRErr fault = !code[strspn(code, "0123456789")]
                       ? OSRImportFromEPSG(reference, (int)strtol(code, NULL, 10))
                   : STARTS_WITH(text, "+proj=")   ? OSRImportFromProj4(reference, text)
                   : STARTS_WITH_CI(text, "ESRI:") ? OSRSetFromUserInput(reference, text)
                                                   : OSRImportFromWkt(reference, &rest);
    *crs = fault == OGRERR_NONE ? crs_from(reference, arena) : (Crs){0};
    OSRRelease(reference);
    complaints_stop();
    return arena_ok(arena, error) &&
           (crs->wkt || fail(error, NETLING_BAD_OPTION,
                             "\"%.80s\" is not a known coordinate system; --crs takes a code such "
                             "as EPSG:4326, WKT or a PROJ string",
                             text));
}

bool layer_locate(const GeoSource *source, Crs *crs, double box[4], Arena *arena,
                  netling_error *error) {
    Complaints complaints;
    complaints_start(&complaints);
    Layer layer;
    bool opened = layer_open(&layer, source, &complaints, error);
    OGREnvelope extent = {NAN, NAN, NAN, NAN};
    if (opened) {
        *crs = crs_from(OGR_L_GetSpatialRef(layer.layer), arena);
        if (OGR_L_GetExtent(layer.layer, &extent, true) != OGRERR_NONE)
            extent.MinX = NAN;
        layer_close(&layer);
    }
    memcpy(box, (double[]){extent.MinX, extent.MinY, extent.MaxX, extent.MaxY}, 4 * sizeof *box);
    complaints_stop();
    return opened && arena_ok(arena, error);
}

Projection *projection_open(const Crs *from, const Crs *to, netling_error *error) {
    Complaints complaints;
    complaints_start(&complaints);
    OGRSpatialReferenceH source = reference_of(from);
    OGRSpatialReferenceH target = reference_of(to);
    Projection *projection =
        source && target ? OCTNewCoordinateTransformation(source, target) : NULL;
    if (source)
        OSRRelease(source);
    if (target)
        OSRRelease(target);
    complaints_stop();
    if (!projection)
        fail(error, NETLING_BAD_DATA, "coordinates cannot be carried from %s to %s: %s", from->name,
             to->name, complaints.reason);
    return projection;
}

void projection_apply(Projection *projection, size_t count, double *x, double *y) {
    Complaints complaints;
    complaints_start(&complaints);
    OCTTransform(projection, (int)count, x, y, NULL);
    complaints_stop();
    for (size_t index = 0; index < count; index++)
        if (!isfinite(x[index]) || !isfinite(y[index]))
            x[index] = y[index] = NAN;
}

void projection_close(Projection *projection) {
    OCTDestroyCoordinateTransformation(projection);
}
