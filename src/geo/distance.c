/* The distance from each cell to the nearest feature, by GDAL's rasterizer and proximity. */
#include "geo/raster_module.h"

#include <cpl_conv.h>
#include <cpl_string.h>
#include <gdal_alg.h>
#include <ogr_api.h>

/* How far the work may grow past the grid, in search of features. */
static const double MOST_GROWTH = 25, CELLS_ALWAYS_ALLOWED = 1e8;

typedef struct {
    const DistanceTask *task;
    Reporter reporter;
    const char *marks, *result;
    Layer layer;
} Search;

static GDALDatasetH create_work_file(const char *path, const Grid *grid, GDALDataType type) {
    GDALDatasetH dataset =
        GDALCreate(GDALGetDriverByName("GTiff"), path, (int)grid->width, (int)grid->height, 1, type,
                   (char *[]){"SPARSE_OK=YES", "BIGTIFF=IF_SAFER", NULL});
    if (dataset)
        dataset_place(dataset, grid);
    return dataset;
}

static GDALDatasetH burn_features(Search *search, const Grid *grid) {
    GDALDatasetH marks = create_work_file(search->marks, grid, GDT_Byte);
    if (marks && GDALRasterizeLayers(marks, 1, (int[]){1}, 1, &search->layer.layer, NULL, NULL,
                                     (double[]){1}, (char *[]){"ALL_TOUCHED=YES", NULL},
                                     pass_progress, &search->reporter) != CE_None) {
        GDALClose(marks);
        return NULL;
    }
    return marks;
}

/* The largest distance on the edge of the task's grid, in cells; infinite with no feature. */
static double edge_reach(GDALRasterBandH distances, const Grid *grid, Window area) {
    const int left = (int)-area.column;
    const int top = (int)-area.row;
    const int width = (int)grid->width;
    const int height = (int)grid->height;
    const int edges[4][4] = {{left, top, width, 1},
                             {left, top + height - 1, width, 1},
                             {left, top, 1, height},
                             {left + width - 1, top, 1, height}};
    float *cells = CPLCalloc(grid->width + grid->height, sizeof *cells);
    double reach = 0;
    for (size_t side = 0; side < 4; side++) {
        const int *edge = edges[side];
        if (GDALRasterIO(distances, GF_Read, edge[0], edge[1], edge[2], edge[3], cells, edge[2],
                         edge[3], GDT_Float32, 0, 0) != CE_None)
            reach = NAN;
        for (int index = 0; !isnan(reach) && index < edge[2] * edge[3]; index++)
            reach = fmax(reach, cells[index] < 0 ? INFINITY : cells[index]);
    }
    CPLFree(cells);
    return reach / fabs(grid->transform[1]);
}

/* Writes the distances over an area round the grid, and gives their edge_reach; NaN on failure. */
static double measure(Search *search, Window area) {
    const DistanceTask *task = search->task;
    const Grid grid = grid_part(&task->grid, area);
    GDALDatasetH marks =
        task->features ? burn_features(search, &grid) : GDALOpen(task->marks, GA_ReadOnly);
    GDALDatasetH result = marks ? create_work_file(search->result, &grid, GDT_Float32) : NULL;
    double reach = NAN;
    if (result && GDALComputeProximity(GDALGetRasterBand(marks, 1), GDALGetRasterBand(result, 1),
                                       (char *[]){"VALUES=1", "DISTUNITS=GEO", "NODATA=-1", NULL},
                                       pass_progress, &search->reporter) == CE_None)
        reach = edge_reach(GDALGetRasterBand(result, 1), &task->grid, area);
    if (result)
        GDALClose(result);
    if (marks)
        GDALClose(marks);
    return reach;
}

/* The grid, grown by up to `reach` cells on each side where there are features. */
static Window grow_to_features(const Search *search, double reach) {
    const Grid *grid = &search->task->grid;
    double box[] = {0, 0, (double)grid->width, (double)grid->height};
    OGRSpatialReferenceH reference = reference_of(&grid->crs);
    OGR_L_ResetReading(search->layer.layer);
    for (OGRFeatureH feature; (feature = OGR_L_GetNextFeature(search->layer.layer));
         OGR_F_Destroy(feature)) {
        OGRGeometryH geometry = OGR_F_GetGeometryRef(feature);
        if (!geometry || OGR_G_IsEmpty(geometry))
            continue;
        if (reference && OGR_G_GetSpatialReference(geometry))
            OGR_G_TransformTo(geometry, reference);
        OGREnvelope extent;
        OGR_G_GetEnvelope(geometry, &extent);
        for (int corner = 0; corner < 2; corner++) {
            double at[2];
            grid_position(grid, corner ? extent.MaxX : extent.MinX,
                          corner ? extent.MaxY : extent.MinY, at, at + 1);
            for (size_t axis = 0; axis < 2; axis++) {
                box[axis] = fmin(box[axis], floor(at[axis]));
                box[axis + 2] = fmax(box[axis + 2], floor(at[axis]) + 1);
            }
        }
    }
    if (reference)
        OSRRelease(reference);
    reach = ceil(fmin(reach, 1e9));
    double left = fmax(box[0], -reach);
    double top = fmax(box[1], -reach);
    return (Window){(ptrdiff_t)left, (ptrdiff_t)top,
                    (size_t)(fmin(box[2], (double)grid->width + reach) - left),
                    (size_t)(fmin(box[3], (double)grid->height + reach) - top)};
}

/* A feature beyond the edge may be the nearest; a first pass shows how far away it could be. */
static bool search_features(Search *search, const Complaints *complaints, netling_error *error) {
    const DistanceTask *task = search->task;
    const Window own = grid_window(&task->grid);
    const double allowed = fmax(MOST_GROWTH * (double)window_cells(own), CELLS_ALWAYS_ALLOWED);
    double reach = measure(search, own);
    Window area = task->features && !isnan(reach) ? grow_to_features(search, reach) : own;
    if (window_cells(area) > window_cells(own) && (double)window_cells(area) <= allowed)
        reach = measure(search, area);
    if (isnan(reach) || complaints->failed)
        return fail(error, NETLING_SYSTEM, "cannot compute distances: %s", complaints->reason);
    return isfinite(reach) ||
           fail(error, NETLING_BAD_DATA, "there is no feature on or near the grid; %s",
                task->features ? "are both in the right coordinate system?"
                               : "--values says which cells count");
}

const char *distance_compute(const DistanceTask *task, Reporter reporter, Arena *arena,
                             netling_error *error) {
    Search search = {.task = task,
                     .reporter = reporter,
                     .marks = arena_format(arena, "%s/.features.tif", task->folder),
                     .result = arena_format(arena, "%s/.distances.tif", task->folder)};
    Complaints complaints;
    complaints_start(&complaints);
    bool found =
        arena_ok(arena, error) &&
        (!task->features || layer_open(&search.layer, task->features, &complaints, error)) &&
        search_features(&search, &complaints, error);
    layer_close(&search.layer);
    complaints_stop();
    return found ? search.result : NULL;
}
