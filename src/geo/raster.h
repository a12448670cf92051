/* What Netling asks of GDAL for rasters: the second part of the module's table of functions. */
#pragma once

#include "base/arena.h"
#include "geo/geo.h"

#include <math.h>
#include <stdint.h>

/* Of every raster that Netling writes, in cells. */
enum { TILE_SIDE = 256 };

/* A coordinate reference system. A zeroed one is unknown. */
typedef struct {
    const char *wkt, *name;
    bool in_degrees;
} Crs;

typedef struct {
    size_t width, height;
    double transform[6]; /* x = [0] + column * [1] + row * [2], and y likewise from [3] */
    bool is_placed;      /* false for a mere picture */
    Crs crs;
} Grid;

/* Cells of a grid. It may reach past the edges. */
typedef struct {
    ptrdiff_t column, row;
    size_t width, height;
} Window;

/* Row after row, in one array or the other. No data is NaN. */
typedef struct {
    float *floats;
    double *doubles;
} Cells;

/* What a band's codes stand for, in one or more ways. The first way is the likeliest. */
typedef struct {
    size_t count, ways;
    double *codes;
    const char **labels; /* [way * count + entry] */
} Legend;

typedef struct {
    size_t number;    /* from 1 */
    const char *name; /* empty if it has none */
    const char *type;
    bool has_no_data;
    double no_data, scale, offset;
    bool needs_doubles;
    Legend legend;
} Band;

typedef struct {
    const char *format;
    Grid grid;
    Band *bands; /* without an alpha band, which serves as their mask */
    size_t band_count;
    size_t block_width, block_height;
    bool is_striped;    /* a part of a row costs as much as all of it */
    bool is_sequential; /* it is best read by one thread, from the top down */
    const char **files; /* all that it is made of, then NULL */
    const char **parts; /* the addresses of the variables in a container, then NULL */
} RasterFacts;

typedef enum {
    PLACED_ALIKE,
    PLACED_SHIFTED, /* the same cells over another extent */
    PLACED_RESAMPLED,
    PLACED_REPROJECTED,
    PLACED_APART,
} PlacementKind;

/* How one grid lies on another. */
typedef struct {
    PlacementKind kind;
    const Grid *own, *onto;
    ptrdiff_t column, row; /* if shifted: where the first cell of `onto` lies in `own` */
    bool is_finer;         /* so much that its cells are averaged rather than interpolated */
} Placement;

/* The values of a first band that holds classes. */
typedef struct {
    size_t count;
    const double *codes;
    const char *const *names;
    const unsigned char (*colours)[3];
} Classes;

typedef struct {
    const char *path;   /* where it goes once it is whole */
    const char *name;   /* what messages call it */
    const char *folder; /* to be made beside it; all that is in there moves out with it */
    Grid grid;
    const char *const *band_names;
    size_t band_count;
    Classes classes;
    const char *const *options; /* GDAL's NAME=VALUE, then NULL */
    size_t threads;
} RasterTarget;

/* For GDAL's own long loops. `report` returns false to stop them. */
typedef struct {
    bool (*report)(void *context, double fraction);
    void *context;
} Reporter;

/* The features are those of a layer, else the cells of `marks` that hold 1, else points. */
typedef struct {
    const GeoSource *layer;
    const char *marks;
    const double *x, *y;
    size_t point_count;
    Grid grid;
    const char *folder; /* for work files */
} DistanceTask;

/* Heights with `stride` between rows. A cell's sides are signed, as in a grid's transform. */
typedef struct {
    float *heights, *results;
    size_t width, height, stride;
    double cell_x, cell_y;
} Terrain;

typedef struct {
    const char *method; /* idw, linear or nearest */
    double power, radius;
    size_t count;
    const double *x, *y, *values; /* they must outlive the surface */
} Scatter;

typedef struct Raster Raster;
typedef struct RasterWriter RasterWriter;
typedef struct Projection Projection;
typedef struct Surface Surface;

/* Each handle serves one thread at a time. Text in results is allocated in the given arena. */
typedef struct GeoRasters {
    Raster *(*open)(const char *address, netling_error *error);
    /* Also refuses a file that was cut short, in the formats that GDAL would fill with zeros. */
    bool (*describe)(Raster *raster, RasterFacts *facts, Arena *arena, netling_error *error);
    Placement (*place)(const Grid *own, const Grid *onto);
    /* A window of the grid it is placed on, masked but not decoded. A raster keeps to one
     * placement. */
    bool (*read)(Raster *raster, const Band *band, const Placement *placement, bool nearest,
                 Window window, Cells cells, netling_error *error);
    void (*close)(Raster *raster);

    RasterWriter *(*create)(const RasterTarget *target, netling_error *error);
    /* Band after band. The window starts at a tile's corner and ends at one, or at the edge. */
    bool (*write)(RasterWriter *writer, Window window, const float *bands, netling_error *error);
    /* Always closes. If `keep` is set, puts the raster in place and says whether it did. */
    bool (*finish)(RasterWriter *writer, bool keep, Reporter reporter, netling_error *error);

    /* From EPSG:28992, WKT or a PROJ string. */
    bool (*crs_parse)(const char *text, Crs *crs, Arena *arena, netling_error *error);
    /* False if either is unknown. */
    bool (*crs_differ)(const Crs *a, const Crs *b);
    /* The system of a layer and the box round its features (west, south, east, north), which is
     * NaN if it has no geometry. */
    bool (*locate)(const GeoSource *source, Crs *crs, double box[4], Arena *arena,
                   netling_error *error);
    Projection *(*projection_open)(const Crs *from, const Crs *to, netling_error *error);
    /* In place. A point that has no image becomes NaN. */
    void (*project)(Projection *projection, size_t count, double *x, double *y);
    void (*projection_close)(Projection *projection);

    /* The path of a new raster in the task's folder, whose grid covers that of the task. */
    const char *(*distance)(const DistanceTask *task, Reporter reporter, Arena *arena,
                            netling_error *error);
    /* "slope" or "aspect", in degrees. Flat ground has no aspect. */
    bool (*terrain)(const char *measure, const Terrain *terrain, netling_error *error);
    Surface *(*surface_open)(const Scatter *scatter, netling_error *error);
    /* The grid must not be rotated. */
    bool (*surface_fill)(Surface *surface, const Grid *grid, float *cells, netling_error *error);
    void (*surface_close)(Surface *surface);
} GeoRasters;

static inline size_t window_cells(Window window) {
    return window.width * window.height;
}

static inline Window grid_window(const Grid *grid) {
    return (Window){0, 0, grid->width, grid->height};
}

static inline Window window_pad(Window window, size_t margin) {
    return (Window){window.column - (ptrdiff_t)margin, window.row - (ptrdiff_t)margin,
                    window.width + 2 * margin, window.height + 2 * margin};
}

/* What two windows share, which may be no cell at all. */
static inline Window window_overlap(Window a, Window b) {
    ptrdiff_t left = a.column > b.column ? a.column : b.column;
    ptrdiff_t top = a.row > b.row ? a.row : b.row;
    ptrdiff_t a_right = a.column + (ptrdiff_t)a.width, b_right = b.column + (ptrdiff_t)b.width;
    ptrdiff_t a_bottom = a.row + (ptrdiff_t)a.height, b_bottom = b.row + (ptrdiff_t)b.height;
    ptrdiff_t width = (a_right < b_right ? a_right : b_right) - left;
    ptrdiff_t height = (a_bottom < b_bottom ? a_bottom : b_bottom) - top;
    return width > 0 && height > 0 ? (Window){left, top, (size_t)width, (size_t)height}
                                   : (Window){0};
}

/* Where the first cell of `inner` lies among the cells of `outer`. */
static inline size_t window_offset(Window outer, Window inner) {
    return (size_t)(inner.row - outer.row) * outer.width + (size_t)(inner.column - outer.column);
}

/* Whole columns and rows are corners of cells. */
static inline void grid_point(const Grid *grid, double column, double row, double *x, double *y) {
    *x = grid->transform[0] + column * grid->transform[1] + row * grid->transform[2];
    *y = grid->transform[3] + column * grid->transform[4] + row * grid->transform[5];
}

static inline void grid_position(const Grid *grid, double x, double y, double *column,
                                 double *row) {
    const double *t = grid->transform;
    double area = t[1] * t[5] - t[2] * t[4];
    *column = ((x - t[0]) * t[5] - (y - t[3]) * t[2]) / area;
    *row = ((y - t[3]) * t[1] - (x - t[0]) * t[4]) / area;
}

static inline Grid grid_part(const Grid *grid, Window window) {
    Grid part = *grid;
    part.width = window.width;
    part.height = window.height;
    grid_point(grid, (double)window.column, (double)window.row, &part.transform[0],
               &part.transform[3]);
    return part;
}

static inline Cells cells_from(Cells cells, size_t first) {
    return cells.doubles ? (Cells){.doubles = cells.doubles + first}
                         : (Cells){.floats = cells.floats + first};
}

static inline void *cells_start(Cells cells) {
    return cells.doubles ? (void *)cells.doubles : (void *)cells.floats;
}

static inline double cell_at(Cells cells, size_t index) {
    return cells.doubles ? cells.doubles[index] : cells.floats[index];
}

static inline void cell_set(Cells cells, size_t index, double value) {
    if (cells.doubles)
        cells.doubles[index] = value;
    else
        cells.floats[index] = (float)value;
}

static inline void cells_blank(Cells cells, size_t count) {
    for (size_t index = 0; index < count; index++)
        cell_set(cells, index, NAN);
}
