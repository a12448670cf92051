/* Writing a raster. Tiles go to a GeoTIFF in a hidden folder; any other format, or a GeoTIFF of
 * another layout, is then copied from that one. */
#include "base/arithmetic.h"
#include "geo/raster_module.h"

#include <cpl_conv.h>
#include <cpl_string.h>
#include <cpl_vsi.h>
#include <stdint.h>
#include <string.h>

enum { TILE_CELLS = TILE_SIDE * TILE_SIDE, TRIAL_SIDE = 2 };
static const char *const LAYOUT[] = {"TILED=YES", "BLOCKXSIZE=256", "BLOCKYSIZE=256",
                                     "INTERLEAVE=BAND", NULL};

struct RasterWriter {
    RasterTarget target;
    GDALDriverH driver;
    char **options;
    GDALDataType type;
    double no_data;
    const char *result, *tiles; /* paths in the folder; the same if no copy is needed */
    GDALDatasetH dataset;
    float tile[TILE_CELLS];
    uint16_t codes[TILE_CELLS];
    Arena arena;
};

static bool fail_writing(const RasterWriter *writer, const Complaints *complaints,
                         netling_error *error) {
    return fail(error, NETLING_SYSTEM, "cannot write %s: %s", writer->target.name,
                complaints->reason);
}

static bool writes_extension(GDALDriverH driver, const char *extension) {
    const char *known = GDALGetMetadataItem(driver, GDAL_DMD_EXTENSIONS, NULL);
    char **extensions = CSLTokenizeString(known ? known : "");
    bool writes = CSLFindString(extensions, extension) >= 0 &&
                  GDALGetMetadataItem(driver, GDAL_DCAP_RASTER, NULL) &&
                  (GDALGetMetadataItem(driver, GDAL_DCAP_CREATE, NULL) ||
                   GDALGetMetadataItem(driver, GDAL_DCAP_CREATECOPY, NULL));
    CSLDestroy(extensions);
    return writes;
}

/* A virtual raster would only point at the tiles, which do not stay. */
static GDALDriverH find_driver(const char *path) {
    const char *dot = strrchr(CPLGetFilename(path), '.');
    for (int index = 0; dot && !EQUAL(dot, ".vrt") && index < GDALGetDriverCount(); index++)
        if (writes_extension(GDALGetDriver(index), dot + 1))
            return GDALGetDriver(index);
    return NULL;
}

static void CPL_STDCALL keep_warning(CPLErr severity, CPLErrorNum number, const char *text) {
    (void)severity, (void)number;
    Complaints *complaints = CPLGetErrorHandlerUserData();
    CPLStrlcpy(complaints->reason, text, sizeof complaints->reason);
}

/* GDAL would only warn, and go on without the option. */
static bool check_options(const RasterWriter *writer, netling_error *error) {
    Complaints complaints = {0};
    CPLPushErrorHandlerEx(keep_warning, &complaints);
    bool valid = GDALValidateCreationOptions(writer->driver, (char **)writer->target.options);
    CPLPopErrorHandler();
    return valid || fail(error, NETLING_BAD_OPTION, "--co: %s", complaints.reason);
}

/* Returns whether the tiles can be the result itself. */
static bool choose_options(RasterWriter *writer) {
    const RasterTarget *target = &writer->target;
    bool direct = EQUAL(GDALGetDriverShortName(writer->driver), "GTiff");
    if (direct) {
        writer->options = CSLAddString(CSLDuplicate((char **)LAYOUT), "BIGTIFF=IF_SAFER");
        if (target->threads > 1)
            writer->options = CSLSetNameValue(writer->options, "NUM_THREADS",
                                              CPLSPrintf("%d", (int)target->threads));
    }
    writer->options = CSLMerge(writer->options, (char **)target->options);
    for (const char *const *setting = LAYOUT; *setting; setting++)
        direct &= CSLFindString(writer->options, *setting) >= 0;
    return direct;
}

/* Only a lone band of small whole numbers can have its palette in the file. */
static void choose_type(RasterWriter *writer) {
    size_t codes = writer->target.band_count == 1 ? legend_length(&writer->target.classes) : 0;
    bool is_text = EQUAL(GDALGetDriverShortName(writer->driver), "AAIGrid");
    writer->type = !codes ? GDT_Float32 : codes <= UINT8_MAX ? GDT_Byte : GDT_UInt16;
    writer->no_data = writer->type == GDT_Byte     ? UINT8_MAX
                      : writer->type == GDT_UInt16 ? UINT16_MAX
                      : is_text                    ? -9999
                                                   : NAN;
}

void dataset_place(GDALDatasetH dataset, const Grid *grid) {
    if (grid->is_placed)
        GDALSetGeoTransform(dataset, (double *)grid->transform);
    if (grid->crs.wkt)
        GDALSetProjection(dataset, grid->crs.wkt);
}

static GDALDatasetH create_tiles(const RasterWriter *writer, const Grid *grid) {
    const RasterTarget *target = &writer->target;
    char **options =
        CSLDuplicate(writer->tiles == writer->result ? writer->options : (char **)LAYOUT);
    /* Every tile is written as it comes, and an abandoned file is not filled up on closing. */
    if (!CSLFetchNameValue(options, "SPARSE_OK"))
        options = CSLAddString(CSLAddString(options, "SPARSE_OK=YES"),
                               "@WRITE_EMPTY_TILES_SYNCHRONOUSLY=YES");
    GDALDatasetH dataset =
        GDALCreate(GDALGetDriverByName("GTiff"), writer->tiles, (int)grid->width, (int)grid->height,
                   (int)target->band_count, writer->type, options);
    CSLDestroy(options);
    if (!dataset)
        return NULL;
    dataset_place(dataset, grid);
    for (size_t index = 0; index < target->band_count; index++) {
        GDALRasterBandH band = GDALGetRasterBand(dataset, (int)index + 1);
        GDALSetDescription(band, target->band_names[index]);
        GDALSetRasterNoDataValue(band, writer->no_data);
        if (EQUAL(GDALGetDriverShortName(writer->driver), "netCDF"))
            GDALSetMetadataItem(band, "long_name", target->band_names[index], NULL);
    }
    if (writer->type != GDT_Float32)
        legend_write(GDALGetRasterBand(dataset, 1), &target->classes);
    return dataset;
}

/* A finished GeoTIFF takes a palette for a band of floats, and keeps it in its .aux.xml. */
static void add_legend(const RasterWriter *writer) {
    Complaints ignored;
    complaints_start(&ignored);
    GDALDatasetH dataset = GDALOpen(writer->result, GA_ReadOnly);
    if (dataset) {
        legend_write(GDALGetRasterBand(dataset, 1), &writer->target.classes);
        GDALClose(dataset);
    }
    complaints_stop();
}

static bool copy_tiles(const RasterWriter *writer, Reporter *reporter) {
    GDALDatasetH tiles = GDALOpen(writer->tiles, GA_ReadOnly);
    GDALDatasetH copy =
        tiles ? GDALCreateCopy(writer->driver, writer->result, tiles, false, writer->options,
                               reporter ? pass_progress : NULL, reporter)
              : NULL;
    if (copy)
        GDALClose(copy);
    if (tiles)
        GDALClose(tiles);
    GDALDeleteDataset(GDALGetDriverByName("GTiff"), writer->tiles);
    return copy != NULL;
}

/* Some drivers report neither a full disk nor bands that they drop. */
static bool reads_back(const RasterWriter *writer) {
    Raster *raster = raster_open(writer->result, NULL);
    RasterFacts facts;
    Arena arena = {0};
    bool whole = raster && raster_describe(raster, &facts, &arena, NULL) &&
                 (*facts.parts || facts.band_count >= writer->target.band_count);
    for (size_t end = 0; whole && facts.band_count && end < 2; end++) {
        Window corner = {(ptrdiff_t)facts.grid.width - 1,
                         end ? (ptrdiff_t)facts.grid.height - 1 : 0, 1, 1};
        whole = raster_read(raster, &facts.bands[facts.band_count - 1],
                            &(Placement){.own = &facts.grid}, true, corner,
                            (Cells){.doubles = (double[1]){0}}, NULL);
    }
    raster_close(raster);
    arena_free(&arena);
    return whole;
}

/* A tiny copy shows, before the work, whether the format takes these bands and what it writes. */
static bool try_format(const RasterWriter *writer, const Complaints *complaints,
                       netling_error *error) {
    const RasterTarget *target = &writer->target;
    const char *types = GDALGetMetadataItem(writer->driver, GDAL_DMD_CREATIONDATATYPES, NULL);
    bool takes_type = !types || strstr(types, GDALGetDataTypeName(writer->type));
    Grid corner = grid_part(&target->grid, (Window){0, 0, TRIAL_SIDE, TRIAL_SIDE});
    GDALDatasetH trial = takes_type ? create_tiles(writer, &corner) : NULL;
    if (trial)
        GDALClose(trial);
    if (trial && copy_tiles(writer, NULL) && !complaints->failed && reads_back(writer))
        return true;
    return fail_at(error, NETLING_BAD_OPTION, (Place){.file = target->name},
                   "this format cannot hold the result (%s); write a .tif%s",
                   !takes_type          ? "it has no fractions"
                   : complaints->failed ? complaints->reason
                                        : "it drops bands",
                   target->band_count > 1 ? ", or choose one band with --bands" : "");
}

static bool start(RasterWriter *writer, const Complaints *complaints, netling_error *error) {
    const RasterTarget *target = &writer->target;
    writer->driver = find_driver(target->name);
    if (!writer->driver)
        return fail_at(error, NETLING_BAD_OPTION, (Place){.file = target->name},
                       "the name must end in the extension of a raster format, such as .tif");
    choose_type(writer);
    writer->result =
        arena_format(&writer->arena, "%s/%s", target->folder, CPLGetFilename(target->path));
    writer->tiles = choose_options(writer)
                        ? writer->result
                        : arena_format(&writer->arena, "%s/.tiles.tif", target->folder);
    if (!arena_ok(&writer->arena, error) || !check_options(writer, error))
        return false;
    if (VSIMkdir(target->folder, 0777) != 0)
        return fail_system(error, "write", target->name);
    if ((writer->tiles != writer->result && !try_format(writer, complaints, error)) ||
        !check_raster_replaceable(target, error))
        return false;
    VSIRmdirRecursive(target->folder);
    VSIMkdir(target->folder, 0777);
    writer->dataset = create_tiles(writer, &target->grid);
    return (writer->dataset && !complaints->failed) || fail_writing(writer, complaints, error);
}

RasterWriter *raster_create(const RasterTarget *target, netling_error *error) {
    Arena arena = {0};
    RasterWriter *writer = ARENA_NEW(&arena, RasterWriter, 1);
    if (!arena_ok(&arena, error))
        return NULL;
    writer->target = *target;
    writer->arena = arena;
    Complaints complaints;
    complaints_start(&complaints);
    bool started = start(writer, &complaints, error);
    complaints_stop();
    if (!started)
        raster_finish(writer, false, (Reporter){0}, error);
    return started ? writer : NULL;
}

/* A whole tile in the file's own type and no-data value. */
static const void *as_stored(RasterWriter *writer, Window tile, const float *cells, size_t stride) {
    const float no_data = (float)writer->no_data;
    if (window_cells(tile) == TILE_CELLS && stride == TILE_SIDE && isnan(no_data))
        return cells;
    if (window_cells(tile) < TILE_CELLS)
        cells_blank((Cells){.floats = writer->tile}, TILE_CELLS);
    for (size_t row = 0; row < tile.height; row++)
        memcpy(writer->tile + row * TILE_SIDE, cells + row * stride, tile.width * sizeof *cells);
    for (size_t index = 0; !isnan(no_data) && index < TILE_CELLS; index++)
        writer->tile[index] = isnan(writer->tile[index]) ? no_data : writer->tile[index];
    if (writer->type == GDT_Float32)
        return writer->tile;
    GDALCopyWords(writer->tile, GDT_Float32, sizeof(float), writer->codes, writer->type,
                  GDALGetDataTypeSizeBytes(writer->type), TILE_CELLS);
    return writer->codes;
}

static bool write_tile(RasterWriter *writer, size_t band, Window tile, const float *cells,
                       size_t stride) {
    return GDALWriteBlock(GDALGetRasterBand(writer->dataset, (int)band + 1),
                          (int)tile.column / TILE_SIDE, (int)tile.row / TILE_SIDE,
                          (void *)as_stored(writer, tile, cells, stride)) == CE_None;
}

bool raster_write(RasterWriter *writer, Window window, const float *bands, netling_error *error) {
    const size_t across = divide_up(window.width, TILE_SIDE);
    const size_t tiles = across * divide_up(window.height, TILE_SIDE);
    Complaints complaints;
    complaints_start(&complaints);
    bool written = true;
    for (size_t index = 0; written && index < tiles * writer->target.band_count; index++) {
        size_t band = index / tiles;
        Window tile = {window.column + (ptrdiff_t)(index % across * TILE_SIDE),
                       window.row + (ptrdiff_t)(index % tiles / across * TILE_SIDE), TILE_SIDE,
                       TILE_SIDE};
        written = write_tile(writer, band, window_overlap(tile, window),
                             bands + band * window_cells(window) + window_offset(window, tile),
                             window.width);
    }
    complaints_stop();
    return (written && !complaints.failed) || fail_writing(writer, &complaints, error);
}

bool raster_finish(RasterWriter *writer, bool keep, Reporter reporter, netling_error *error) {
    Complaints complaints;
    complaints_start(&complaints);
    CPLStrlcpy(complaints.reason, "it came out incomplete; is the disk full?",
               sizeof complaints.reason);
    if (writer->dataset)
        GDALClose(writer->dataset);
    if (keep &&
        (complaints.failed || (writer->tiles != writer->result && !copy_tiles(writer, &reporter)) ||
         complaints.failed || !reads_back(writer)))
        keep = fail_writing(writer, &complaints, error);
    if (keep && writer->target.classes.count && writer->type == GDT_Float32)
        add_legend(writer);
    keep = keep && replace_raster(&writer->target, error);
    VSIRmdirRecursive(writer->target.folder);
    complaints_stop();
    CSLDestroy(writer->options);
    arena_free(&writer->arena);
    return keep;
}
