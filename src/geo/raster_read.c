/* Reading a window of a band as it is stored, with NaN where it is masked or out of reach. */
#include "geo/raster_module.h"

#include <cpl_conv.h>
#include <math.h>

/* A part of a band, and where it goes. */
typedef struct {
    GDALRasterBandH band;
    Window window;
    Cells cells;
    size_t stride;
} Transfer;

/* Each band of a file that interleaves them gains from what the cache holds for the others. */
static bool is_stored_alone(GDALRasterBandH band) {
    GDALDatasetH dataset = GDALGetBandDataset(band);
    const char *interleave = GDALGetMetadataItem(dataset, "INTERLEAVE", "IMAGE_STRUCTURE");
    return EQUAL(GDALGetDriverShortName(GDALGetDatasetDriver(dataset)), "GTiff") &&
           (GDALGetRasterCount(dataset) == 1 || (interleave && EQUAL(interleave, "BAND")));
}

/* Whole blocks, one below the other, go straight to their place and not through GDAL's cache. */
static bool transfer_cells(const Transfer *transfer) {
    const Window window = transfer->window;
    const GDALDataType type = transfer->cells.doubles ? GDT_Float64 : GDT_Float32;
    const size_t size = (size_t)GDALGetDataTypeSizeBytes(type);
    char *bytes = cells_start(transfer->cells);
    int width = 0;
    int height = 0;
    GDALGetBlockSize(transfer->band, &width, &height);
    bool by_blocks = window.width == (size_t)width && transfer->stride == window.width &&
                     window.column % width == 0 && window.row % height == 0 &&
                     window.height % (size_t)height == 0 &&
                     GDALGetRasterDataType(transfer->band) == type &&
                     is_stored_alone(transfer->band);
    if (!by_blocks)
        return GDALRasterIOEx(transfer->band, GF_Read, (int)window.column, (int)window.row,
                              (int)window.width, (int)window.height, bytes, (int)window.width,
                              (int)window.height, type, 0,
                              (GSpacing)transfer->stride * (GSpacing)size, NULL) == CE_None;
    for (int row = 0; row < (int)window.height; row += height)
        if (GDALReadBlock(transfer->band, (int)window.column / width,
                          ((int)window.row + row) / height,
                          bytes + (size_t)row * window.width * size) != CE_None)
            return false;
    return true;
}

static bool apply_mask(const Transfer *transfer) {
    const Window window = transfer->window;
    if (GDALGetMaskFlags(transfer->band) == GMF_ALL_VALID ||
        GDALGetMaskFlags(transfer->band) == GMF_NODATA)
        return true;
    unsigned char *mask = VSI_MALLOC_VERBOSE(window_cells(window));
    bool read =
        mask && GDALRasterIO(GDALGetMaskBand(transfer->band), GF_Read, (int)window.column,
                             (int)window.row, (int)window.width, (int)window.height, mask,
                             (int)window.width, (int)window.height, GDT_Byte, 0, 0) == CE_None;
    for (size_t row = 0; read && row < window.height; row++)
        for (size_t column = 0; column < window.width; column++)
            if (!mask[row * window.width + column])
                cell_set(transfer->cells, row * transfer->stride + column, NAN);
    VSIFree(mask);
    return read;
}

static bool read_shifted(const Raster *raster, const Band *band, const Placement *placement,
                         Window window, Cells cells) {
    window.column += placement->column;
    window.row += placement->row;
    const Window inside = window_overlap(window, grid_window(placement->own));
    if (window_cells(inside) < window_cells(window))
        cells_blank(cells, window_cells(window));
    if (!window_cells(inside))
        return true;
    const Transfer transfer = {GDALGetRasterBand(raster->dataset, (int)band->number), inside,
                               cells_from(cells, window_offset(window, inside)), window.width};
    return transfer_cells(&transfer) && apply_mask(&transfer);
}

/* Left to themselves, these drivers fill in what is missing from a file. */
static void be_strict(bool strict) {
    CPLSetThreadLocalConfigOption("GDAL_ONE_BIG_READ", strict ? "NO" : NULL);
    CPLSetThreadLocalConfigOption("GDAL_ERROR_ON_LIBJPEG_WARNING", strict ? "YES" : NULL);
}

bool raster_read(Raster *raster, const Band *band, const Placement *placement, bool nearest,
                 Window window, Cells cells, netling_error *error) {
    Complaints complaints;
    complaints_start(&complaints);
    be_strict(true);
    bool read = placement->kind <= PLACED_SHIFTED
                    ? read_shifted(raster, band, placement, window, cells)
                    : warp_window(raster, band, placement, nearest, window, cells);
    be_strict(false);
    complaints_stop();
    /* Warping also complains of points that lie off the globe, which do no harm. */
    if (read && (!complaints.failed || placement->kind == PLACED_REPROJECTED))
        return true;
    return fail_at(error, NETLING_BAD_DATA, (Place){.file = raster->address},
                   "it cannot be read, and may be truncated or damaged: %s", complaints.reason);
}
