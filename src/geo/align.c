/* How one grid lies on another, and warping a band to a grid that is not its own. */
#include "geo/raster_module.h"

#include <cpl_conv.h>
#include <cpl_string.h>
#include <gdal_alg.h>
#include <gdalwarper.h>
#include <math.h>
#include <stdio.h>

enum { PROBES = 32, WARP_BYTES = 16 << 20 };
/* In cells. Text headers round their corners by less than the first. */
static const double SAME_PLACE = 0.01, WARP_ERROR = 0.001;
static const double FINER_CELLS = 2.25; /* in one cell of the other grid */

static void *transformer_between(const Grid *from, const Grid *to) {
    bool projects = crs_differ(&from->crs, &to->crs);
    return GDALCreateGenImgProjTransformer3(projects ? from->crs.wkt : NULL, from->transform,
                                            projects ? to->crs.wkt : NULL, to->transform);
}

/* From a position in `own` to one in `onto`, or back. NaN where there is none. */
static void carry(void *transformer, bool back, double *column, double *row) {
    double level = 0;
    int carried = false;
    if (!GDALGenImgProjTransform(transformer, back, 1, column, row, &level, &carried) || !carried)
        *column = *row = NAN;
}

/* How many cells of `to` a cell of `from` covers, at a probe that lies in both; else NaN. */
static double probe(void *transformer, bool back, const Grid *from, const Grid *to) {
    for (size_t index = 0; index < (size_t)PROBES * PROBES; index++) {
        size_t across = index % PROBES;
        size_t down = index / PROBES;
        double column = 0.5 + (double)(from->width - 1) * (double)across / (PROBES - 1);
        double row = 0.5 + (double)(from->height - 1) * (double)down / (PROBES - 1);
        double x[] = {column, column + 1, column};
        double y[] = {row, row, row + 1};
        carry(transformer, back, x, y);
        if (!(x[0] > 0 && x[0] < (double)to->width && y[0] > 0 && y[0] < (double)to->height))
            continue;
        carry(transformer, back, x + 1, y + 1);
        carry(transformer, back, x + 2, y + 2);
        double area = fabs((x[1] - x[0]) * (y[2] - y[0]) - (x[2] - x[0]) * (y[1] - y[0]));
        if (area > 0)
            return area;
    }
    return NAN;
}

/* Whether the cells of both are those of one lattice, all the way to the far corners. */
static bool find_shift(Placement *placement) {
    const Grid *onto = placement->onto;
    for (int corner = 0; corner < 3; corner++) {
        double across = corner == 1 ? (double)onto->width : 0;
        double down = corner == 2 ? (double)onto->height : 0;
        double x, y, column, row;
        grid_point(onto, across, down, &x, &y);
        grid_position(placement->own, x, y, &column, &row);
        if (corner == 0) {
            placement->column = lround(column);
            placement->row = lround(row);
        }
        if (!(hypot(column - across - (double)placement->column,
                    row - down - (double)placement->row) < SAME_PLACE))
            return false;
    }
    return true;
}

static void place_by_warping(Placement *placement) {
    void *transformer = transformer_between(placement->own, placement->onto);
    double cells = transformer ? probe(transformer, true, placement->onto, placement->own) : NAN;
    if (transformer && isnan(cells))
        cells = 1 / probe(transformer, false, placement->own, placement->onto);
    if (transformer)
        GDALDestroyGenImgProjTransformer(transformer);
    placement->is_finer = cells > FINER_CELLS;
    if (isnan(cells))
        placement->kind = PLACED_APART;
}

Placement grid_place(const Grid *own, const Grid *onto) {
    Complaints complaints;
    complaints_start(&complaints);
    Placement placement = {.own = own, .onto = onto};
    placement.kind = crs_differ(&own->crs, &onto->crs) ? PLACED_REPROJECTED
                     : find_shift(&placement)          ? PLACED_SHIFTED
                                                       : PLACED_RESAMPLED;
    const Window wanted = {placement.column, placement.row, onto->width, onto->height};
    if (placement.kind != PLACED_SHIFTED)
        place_by_warping(&placement);
    else if (!window_cells(window_overlap(wanted, grid_window(own))))
        placement.kind = PLACED_APART;
    else if (!wanted.column && !wanted.row && own->width == onto->width &&
             own->height == onto->height)
        placement.kind = PLACED_ALIKE;
    complaints_stop();
    return placement;
}

GDALDatasetH dataset_over(Cells cells, size_t width, size_t height, size_t stride) {
    const GDALDataType type = cells.doubles ? GDT_Float64 : GDT_Float32;
    char pointer[64];
    char line[64];
    snprintf(pointer, sizeof pointer, "DATAPOINTER=%p", cells_start(cells));
    snprintf(line, sizeof line, "LINEOFFSET=%zu", stride * (size_t)GDALGetDataTypeSizeBytes(type));
    GDALDatasetH dataset =
        GDALCreate(GDALGetDriverByName("MEM"), "", (int)width, (int)height, 0, type, NULL);
    if (dataset)
        GDALAddBand(dataset, type, (char *[]){pointer, line, NULL});
    return dataset;
}

static GDALWarpOptions *plan_warp(const Raster *raster, const Band *band) {
    /* GDAL would fit its kernel to each window, and a cell's value would depend on that window. */
    static const char *const SETTINGS[] = {"INIT_DEST=NO_DATA", "XSCALE=1", "YSCALE=1",
                                           "NUM_THREADS=1", NULL};
    GDALWarpOptions *options = GDALCreateWarpOptions();
    options->papszWarpOptions = CSLDuplicate((char **)SETTINGS);
    options->dfWarpMemoryLimit = WARP_BYTES;
    options->eWorkingDataType = band->needs_doubles ? GDT_Float64 : GDT_Float32;
    options->hSrcDS = raster->dataset;
    options->pfnTransformer = GDALApproxTransform;
    options->pTransformerArg = raster->approximate;
    GDALWarpInitDefaultBandMapping(options, 1);
    options->panSrcBands[0] = (int)band->number;
    GDALWarpInitDstNoDataReal(options, NAN);
    int mask = GDALGetMaskFlags(GDALGetRasterBand(raster->dataset, (int)band->number));
    if (mask & GMF_ALPHA)
        options->nSrcAlphaBand = GDALGetRasterCount(raster->dataset);
    if (band->has_no_data || mask == GMF_ALL_VALID)
        GDALWarpInitSrcNoDataReal(options, band->has_no_data ? band->no_data : NAN);
    return options;
}

bool warp_window(Raster *raster, const Band *band, const Placement *placement, bool nearest,
                 Window window, Cells cells) {
    if (!raster->exact)
        raster->exact = transformer_between(placement->own, placement->onto);
    if (!raster->exact)
        return false;
    if (!raster->approximate)
        raster->approximate =
            GDALCreateApproxTransformer(GDALGenImgProjTransform, raster->exact, WARP_ERROR);
    GDALSetGenImgProjTransformerDstGeoTransform(raster->exact,
                                                grid_part(placement->onto, window).transform);
    /* GDAL leaves alone the parts that the source does not reach. */
    cells_blank(cells, window_cells(window));
    GDALWarpOptions *options = plan_warp(raster, band);
    options->eResampleAlg = nearest               ? GRA_NearestNeighbour
                            : placement->is_finer ? GRA_Average
                                                  : GRA_Bilinear;
    options->hDstDS = dataset_over(cells, window.width, window.height, window.width);
    GDALWarpOperationH warp = options->hDstDS ? GDALCreateWarpOperation(options) : NULL;
    bool warped =
        warp && GDALChunkAndWarpImage(warp, 0, 0, (int)window.width, (int)window.height) == CE_None;
    GDALDestroyWarpOperation(warp);
    if (options->hDstDS)
        GDALClose(options->hDstDS);
    GDALDestroyWarpOptions(options);
    return warped;
}
