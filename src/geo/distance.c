/* The distance from each cell to the nearest feature, by GDAL's rasterizer and proximity. */
#include "base/buffer.h"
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
    Buffer shapes, ones; /* geometries in the grid's system, and the value that each burns */
} Search;

/* Takes over the shape, which may be NULL. */
static void add_shape(Search *search, OGRGeometryH shape) {
    if (!shape || OGR_G_IsEmpty(shape) || !buffer_room(&search->shapes, sizeof shape)) {
        OGR_G_DestroyGeometry(shape);
        return;
    }
    buffer_add(&search->shapes, &shape, sizeof shape);
    buffer_add(&search->ones, &(double){1}, sizeof(double));
}

static void load_points(Search *search) {
    const DistanceTask *task = search->task;
    for (size_t index = 0; index < task->point_count; index++) {
        OGRGeometryH point = OGR_G_CreateGeometry(wkbPoint);
        if (!isnan(task->x[index]))
            OGR_G_SetPoint_2D(point, 0, task->x[index], task->y[index]);
        add_shape(search, point);
    }
}

/* A shape that the grid's system cannot hold lies on the far side of the globe, and is dropped. */
static void carry_shape(Projection *projection, OGRGeometryH shape) {
    Complaints ignored;
    complaints_start(&ignored);
    if (OGR_G_Transform(shape, projection) != OGRERR_NONE)
        OGR_G_Empty(shape);
    complaints_stop();
}

static bool load_layer(Search *search, Complaints *complaints, Arena *arena, netling_error *error) {
    const DistanceTask *task = search->task;
    Layer layer;
    if (!layer_open(&layer, task->layer, complaints, error))
        return false;
    const Crs crs = crs_from(OGR_L_GetSpatialRef(layer.layer), arena);
    const bool projects = crs_differ(&crs, &task->grid.crs);
    Projection *projection = projects ? projection_open(&crs, &task->grid.crs, error) : NULL;
    const bool ready = !projects || projection;
    for (OGRFeatureH feature; ready && (feature = OGR_L_GetNextFeature(layer.layer));
         OGR_F_Destroy(feature)) {
        OGRGeometryH shape = OGR_F_StealGeometry(feature);
        if (shape && projection)
            carry_shape(projection, shape);
        add_shape(search, shape);
    }
    projection_close(projection);
    layer_close(&layer);
    return ready && (!complaints->failed ||
                     fail_at(error, NETLING_BAD_DATA, (Place){.file = task->layer->name},
                             "it cannot be read: %s", complaints->reason));
}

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
    if (marks && GDALRasterizeGeometries(
                     marks, 1, (int[]){1}, (int)BUFFER_COUNT(&search->shapes, OGRGeometryH),
                     BUFFER_ITEMS(&search->shapes, OGRGeometryH), NULL, NULL,
                     BUFFER_ITEMS(&search->ones, double), (char *[]){"ALL_TOUCHED=YES", NULL},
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
        task->marks ? GDALOpen(task->marks, GA_ReadOnly) : burn_features(search, &grid);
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
    for (size_t index = 0; index < BUFFER_COUNT(&search->shapes, OGRGeometryH); index++) {
        OGREnvelope extent;
        OGR_G_GetEnvelope(BUFFER_ITEMS(&search->shapes, OGRGeometryH)[index], &extent);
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
    Window area = isnan(reach) ? own : grow_to_features(search, reach);
    if ((double)window_cells(area) > allowed)
        return fail(error, NETLING_BAD_DATA,
                    "the nearest features lie too far beyond the grid; are both in the right "
                    "coordinate system?");
    if (window_cells(area) > window_cells(own))
        reach = measure(search, area);
    if (isnan(reach) || complaints->failed)
        return fail(error, NETLING_SYSTEM, "cannot compute distances: %s", complaints->reason);
    return isfinite(reach) ||
           fail(error, NETLING_BAD_DATA, "there is no feature on or near the grid; %s",
                !task->marks ? "are both in the right coordinate system?"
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
    load_points(&search);
    bool found = (!task->layer || load_layer(&search, &complaints, arena, error)) &&
                 arena_ok(arena, error) && buffer_ok(&search.shapes, error) &&
                 buffer_ok(&search.ones, error) && search_features(&search, &complaints, error);
    for (size_t index = 0; index < BUFFER_COUNT(&search.shapes, OGRGeometryH); index++)
        OGR_G_DestroyGeometry(BUFFER_ITEMS(&search.shapes, OGRGeometryH)[index]);
    buffer_free(&search.shapes);
    buffer_free(&search.ones);
    complaints_stop();
    return found ? search.result : NULL;
}
