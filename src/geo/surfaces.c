/* GDAL's slope, aspect and interpolation, on one piece of a grid at a time. */
#include "geo/raster_module.h"

#include <cpl_conv.h>
#include <cpl_string.h>
#include <gdal_alg.h>
#include <gdal_utils.h>
#include <gdalgrid.h>

enum { MOST_NEIGHBOURS = 12 };
static const float FLAT = -9999; /* what GDAL gives for no slope or aspect */

static bool read_result(GDALDatasetH result, const Terrain *terrain) {
    bool read = GDALRasterIO(GDALGetRasterBand(result, 1), GF_Read, 0, 0, (int)terrain->width,
                             (int)terrain->height, terrain->results, (int)terrain->width,
                             (int)terrain->height, GDT_Float32, 0, 0) == CE_None;
    for (size_t index = 0; index < terrain->width * terrain->height; index++)
        terrain->results[index] = terrain->results[index] == FLAT ? NAN : terrain->results[index];
    return read;
}

/* GDAL's aspect takes every cell to be square, with north at the top. */
static void correct_aspect(const Terrain *terrain) {
    for (size_t index = 0; index < terrain->width * terrain->height; index++) {
        double angle = terrain->results[index] * (M_PI / 180);
        angle = atan2(sin(angle) / terrain->cell_x, cos(angle) / -terrain->cell_y) * (180 / M_PI);
        terrain->results[index] = (float)(angle < 0 ? angle + 360 : angle);
    }
}

bool terrain_compute(const char *measure, const Terrain *terrain, netling_error *error) {
    Complaints complaints;
    complaints_start(&complaints);
    GDALDatasetH heights = dataset_over((Cells){.floats = terrain->heights}, terrain->width,
                                        terrain->height, terrain->stride);
    GDALSetGeoTransform(heights, (double[]){0, terrain->cell_x, 0, 0, 0, terrain->cell_y});
    GDALSetRasterNoDataValue(GDALGetRasterBand(heights, 1), NAN);
    GDALDEMProcessingOptions *options =
        GDALDEMProcessingOptionsNew((char *[]){"-of", "MEM", "-compute_edges", NULL}, NULL);
    GDALDatasetH result = GDALDEMProcessing("", heights, measure, NULL, options, NULL);
    bool computed = result && read_result(result, terrain);
    if (result)
        GDALClose(result);
    GDALClose(heights);
    GDALDEMProcessingOptionsFree(options);
    complaints_stop();
    if (computed && EQUAL(measure, "aspect") &&
        !(terrain->cell_x > 0 && terrain->cell_x == -terrain->cell_y))
        correct_aspect(terrain);
    return computed ||
           fail(error, NETLING_BAD_DATA, "cannot compute the %s: %s", measure, complaints.reason);
}

static const char *spell_algorithm(const Scatter *scatter) {
    if (EQUAL(scatter->method, "linear"))
        return "linear:radius=0:nodata=nan";
    if (EQUAL(scatter->method, "nearest"))
        return CPLSPrintf("nearest:radius1=%.17g:radius2=%.17g:nodata=nan", scatter->radius,
                          scatter->radius);
    if (scatter->radius > 0)
        return CPLSPrintf(
            "invdistnn:power=%.17g:radius=%.17g:max_points=%d:min_points=1:nodata=nan",
            scatter->power, scatter->radius, MOST_NEIGHBOURS);
    return CPLSPrintf("invdist:power=%.17g:nodata=nan", scatter->power);
}

Surface *surface_open(const Scatter *scatter, netling_error *error) {
    Complaints complaints;
    complaints_start(&complaints);
    GDALGridAlgorithm algorithm;
    void *options = NULL;
    GDALGridContext *context = NULL;
    CPLSetThreadLocalConfigOption("GDAL_NUM_THREADS", "1"); /* the caller has the threads */
    if (ParseAlgorithmAndOptions(spell_algorithm(scatter), &algorithm, &options) == CE_None)
        context = GDALGridContextCreate(algorithm, options, (GUInt32)scatter->count, scatter->x,
                                        scatter->y, scatter->values, true);
    CPLSetThreadLocalConfigOption("GDAL_NUM_THREADS", NULL);
    CPLFree(options);
    complaints_stop();
    if (!context)
        fail(error, NETLING_BAD_DATA, "cannot interpolate: %s", complaints.reason);
    return (Surface *)context;
}

bool surface_fill(Surface *surface, const Grid *grid, float *cells, netling_error *error) {
    double x, y;
    grid_point(grid, (double)grid->width, (double)grid->height, &x, &y);
    Complaints complaints;
    complaints_start(&complaints);
    bool filled =
        GDALGridContextProcess((GDALGridContext *)surface, grid->transform[0], x,
                               grid->transform[3], y, (GUInt32)grid->width, (GUInt32)grid->height,
                               GDT_Float32, cells, NULL, NULL) == CE_None;
    complaints_stop();
    return filled || fail(error, NETLING_BAD_DATA, "cannot interpolate: %s", complaints.reason);
}

void surface_close(Surface *surface) {
    GDALGridContextFree((GDALGridContext *)surface);
}
