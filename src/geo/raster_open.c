/* Opening a raster, and finding out what it holds and whether all of it is there. */
#include "geo/raster_module.h"

#include <cpl_conv.h>
#include <cpl_string.h>
#include <cpl_vsi.h>
#include <gdal_alg.h>
#include <pthread.h>
#include <string.h>

enum { CACHE_BYTES = 64 << 20, DEEPEST_NESTING = 4 };

/* GDAL would fill a twentieth of the machine's memory with blocks that are never read again. */
static void limit_cache(void) {
    if (!CPLGetConfigOption("GDAL_CACHEMAX", NULL))
        GDALSetCacheMax64(CACHE_BYTES);
}

static GDALDatasetH open_quietly(const char *address, const char *const *drivers) {
    return GDALOpenEx(address, GDAL_OF_RASTER | GDAL_OF_READONLY, drivers, NULL, NULL);
}

Raster *raster_open(const char *address, netling_error *error) {
    static pthread_once_t limited = PTHREAD_ONCE_INIT;
    Complaints complaints;
    complaints_start(&complaints);
    pthread_once(&limited, limit_cache);
    /* Else the digits of a text grid would be rounded to floats, unlike those of a table. */
    CPLSetThreadLocalConfigOption("AAIGRID_DATATYPE", "Float64");
    GDALDatasetH dataset =
        GDALOpenEx(address, GDAL_OF_RASTER | GDAL_OF_VERBOSE_ERROR, NULL, NULL, NULL);
    CPLSetThreadLocalConfigOption("AAIGRID_DATATYPE", NULL);
    complaints_stop();
    if (!dataset) {
        fail_at(error, NETLING_BAD_DATA, (Place){.file = address},
                "it cannot be opened as a raster: %s", complaints.reason);
        return NULL;
    }
    Raster *raster = CPLMalloc(sizeof *raster);
    *raster = (Raster){.dataset = dataset, .address = CPLStrdup(address)};
    return raster;
}

void raster_close(Raster *raster) {
    if (!raster)
        return;
    Complaints complaints;
    complaints_start(&complaints);
    if (raster->approximate)
        GDALDestroyApproxTransformer(raster->approximate);
    if (raster->exact)
        GDALDestroyGenImgProjTransformer(raster->exact);
    GDALClose(raster->dataset);
    complaints_stop();
    CPLFree(raster->address);
    CPLFree(raster);
}

static bool is_format(GDALDatasetH dataset, const char *name) {
    return EQUAL(GDALGetDriverShortName(GDALGetDatasetDriver(dataset)), name);
}

static double cell_bytes(GDALDatasetH dataset) {
    int bands = GDALGetRasterCount(dataset);
    GDALDataType type = bands ? GDALGetRasterDataType(GDALGetRasterBand(dataset, 1)) : GDT_Byte;
    return (double)GDALGetRasterXSize(dataset) * GDALGetRasterYSize(dataset) * bands *
           GDALGetDataTypeSizeBytes(type);
}

/* NetCDF before version 4 is never compressed. */
static bool is_classic_netcdf(const char *path) {
    char magic[3] = "";
    VSILFILE *file = VSIFOpenL(path, "rb");
    bool classic = file && VSIFReadL(magic, 3, 1, file) == 1 && memcmp(magic, "CDF", 3) == 0;
    if (file)
        VSIFCloseL(file);
    return classic;
}

static double variable_bytes(GDALDatasetH dataset) {
    GDALGroupH root = GDALDatasetGetRootGroup(dataset);
    char **names = root ? GDALGroupGetMDArrayNames(root, NULL) : NULL;
    double bytes = 0;
    for (char **name = names; name && *name; name++) {
        GDALMDArrayH array = GDALGroupOpenMDArray(root, *name, NULL);
        GDALExtendedDataTypeH type = array ? GDALMDArrayGetDataType(array) : NULL;
        if (type && GDALExtendedDataTypeGetClass(type) == GEDTC_NUMERIC)
            bytes += (double)GDALMDArrayGetTotalElementsCount(array) *
                     (double)GDALExtendedDataTypeGetSize(type);
        GDALExtendedDataTypeRelease(type);
        GDALMDArrayRelease(array);
    }
    CSLDestroy(names);
    GDALGroupRelease(root);
    return bytes;
}

/* How long a file must be, in the formats whose drivers read past its end; else 0. */
static double least_bytes(GDALDatasetH dataset, const char *path) {
    if (is_format(dataset, "ENVI")) {
        const char *packed = GDALGetMetadataItem(dataset, "file_compression", "ENVI");
        const char *offset = GDALGetMetadataItem(dataset, "header_offset", "ENVI");
        return packed && CPLAtof(packed) ? 0 : cell_bytes(dataset) + (offset ? CPLAtof(offset) : 0);
    }
    if (!is_format(dataset, "netCDF") || !is_classic_netcdf(path))
        return 0;
    GDALDatasetH whole = GDALOpenEx(path, GDAL_OF_MULTIDIM_RASTER, NULL, NULL, NULL);
    double bytes = whole ? variable_bytes(whole) : cell_bytes(dataset);
    if (whole)
        GDALClose(whole);
    return bytes;
}

static bool check_length(GDALDatasetH dataset, int depth, netling_error *error) {
    static const char *const SUSPECTS[] = {"ENVI", "netCDF", "VRT", NULL};
    char **files = GDALGetFileList(dataset);
    if (!files)
        return true;
    double least = *files ? least_bytes(dataset, *files) : 0;
    VSIStatBufL status;
    bool whole =
        !least || VSIStatL(*files, &status) != 0 || (double)status.st_size >= least ||
        fail_at(error, NETLING_BAD_DATA, (Place){.file = *files},
                "it is truncated: its cells need %.0f bytes and it has %.0f; copy it again", least,
                (double)status.st_size);
    bool has_sources = is_format(dataset, "VRT") && depth < DEEPEST_NESTING;
    for (int index = 1; whole && has_sources && index < CSLCount(files); index++) {
        GDALDatasetH source = open_quietly(files[index], SUSPECTS);
        whole = !source || check_length(source, depth + 1, error);
        if (source)
            GDALClose(source);
    }
    CSLDestroy(files);
    return whole;
}

/* A virtual raster is as its first source is. */
static void describe_blocks(GDALDatasetH dataset, RasterFacts *facts) {
    GDALDatasetH source = is_format(dataset, "VRT") && facts->files[0] && facts->files[1]
                              ? open_quietly(facts->files[1], NULL)
                              : NULL;
    GDALDatasetH stored = source && GDALGetRasterCount(source) ? source : dataset;
    int width = 0;
    int height = 0;
    GDALGetBlockSize(GDALGetRasterBand(stored, 1), &width, &height);
    facts->block_width = (size_t)width;
    facts->block_height = (size_t)height;
    facts->is_striped = width >= GDALGetRasterXSize(stored);
    facts->is_sequential = facts->is_striped && !is_format(stored, "GTiff");
    if (source)
        GDALClose(source);
}

/* Names from old files need not be UTF-8. */
const char *valid_text(const char *text, Arena *arena) {
    char *plain = CPLIsUTF8(text, -1) ? NULL : CPLForceToASCII(text, -1, '?');
    const char *copy = arena_format(arena, "%s", plain ? plain : text);
    CPLFree(plain);
    return copy;
}

static Band describe_band(const Raster *raster, int number, Arena *arena) {
    GDALRasterBandH handle = GDALGetRasterBand(raster->dataset, number);
    GDALDataType type = GDALGetRasterDataType(handle);
    const char *variable = GDALGetMetadataItem(handle, "NETCDF_VARNAME", NULL);
    bool is_variable = variable && GDALGetRasterCount(raster->dataset) == 1;
    int has_no_data = false;
    Band band = {.number = (size_t)number,
                 .name = valid_text(is_variable ? variable : GDALGetDescription(handle), arena),
                 .type = GDALGetDataTypeName(type),
                 .no_data = GDALGetRasterNoDataValue(handle, &has_no_data),
                 .scale = GDALGetRasterScale(handle, NULL),
                 .offset = GDALGetRasterOffset(handle, NULL),
                 .legend = legend_read(raster, handle, arena)};
    band.has_no_data = has_no_data;
    band.needs_doubles =
        GDALDataTypeIsConversionLossy(type, GDT_Float32) || band.scale != 1 || band.offset != 0;
    return band;
}

static void describe_bands(const Raster *raster, RasterFacts *facts, Arena *arena) {
    const int count = GDALGetRasterCount(raster->dataset);
    const bool has_alpha = GDALGetMaskFlags(GDALGetRasterBand(raster->dataset, 1)) & GMF_ALPHA;
    facts->band_count = (size_t)count - has_alpha;
    facts->bands = ARENA_NEW(arena, Band, facts->band_count);
    for (size_t index = 0; facts->bands && index < facts->band_count; index++)
        facts->bands[index] = describe_band(raster, (int)index + 1, arena);
}

static void list_contents(GDALDatasetH dataset, RasterFacts *facts, Arena *arena) {
    char **files = GDALGetFileList(dataset);
    char **parts = GDALGetMetadata(dataset, "SUBDATASETS");
    facts->files = ARENA_NEW(arena, const char *, (size_t)CSLCount(files) + 1);
    facts->parts = ARENA_NEW(arena, const char *, (size_t)CSLCount(parts) + 1);
    for (size_t index = 0; !arena->failed && files && files[index]; index++)
        facts->files[index] = arena_format(arena, "%s", files[index]);
    for (int index = 0; !arena->failed && parts; index++) {
        const char *part = CSLFetchNameValue(parts, CPLSPrintf("SUBDATASET_%d_NAME", index + 1));
        if (!part)
            break;
        facts->parts[index] = arena_format(arena, "%s", part);
    }
    CSLDestroy(files);
}

bool raster_describe(Raster *raster, RasterFacts *facts, Arena *arena, netling_error *error) {
    GDALDatasetH dataset = raster->dataset;
    Complaints complaints;
    complaints_start(&complaints);
    *facts = (RasterFacts){.format = GDALGetDriverShortName(GDALGetDatasetDriver(dataset)),
                           .grid = {.width = (size_t)GDALGetRasterXSize(dataset),
                                    .height = (size_t)GDALGetRasterYSize(dataset),
                                    .crs = crs_from(GDALGetSpatialRef(dataset), arena)}};
    facts->grid.is_placed = GDALGetGeoTransform(dataset, facts->grid.transform) == CE_None;
    if (!facts->grid.is_placed)
        memcpy(facts->grid.transform, (double[]){0, 1, 0, 0, 0, 1}, sizeof facts->grid.transform);
    list_contents(dataset, facts, arena);
    if (!arena->failed && GDALGetRasterCount(dataset)) {
        describe_blocks(dataset, facts);
        describe_bands(raster, facts, arena);
    }
    bool described = arena_ok(arena, error) && check_length(dataset, 0, error);
    complaints_stop();
    return described;
}
