/* Cases as points in some space, and the distances between them. Distances are squared. */
#pragma once

#include "base/arena.h"
#include "base/arithmetic.h"
#include "kernel/kernel.h"

typedef struct {
    const Kernels *kernels;
    size_t count, width;
    float *tiles; /* one after another, each of `width` lines of TILE_ROWS */
    float *norms; /* from cloud_measure */
} Cloud;

/* For each point of a cloud, the nearest of some others. */
typedef struct {
    float *distances;
    size_t *owners;
} Nearest;

/* All zeros. The caller checks the arena. */
Cloud cloud_make(const Kernels *kernels, size_t count, size_t width, Arena *arena);
/* Call it for each tile once that has been filled. */
void cloud_measure(const Cloud *cloud, size_t tile);

static inline size_t cloud_tiles(const Cloud *cloud) {
    return divide_up(cloud->count, TILE_ROWS);
}

/* A point's first coordinate. The others follow at steps of TILE_ROWS. */
static inline float *cloud_point(const Cloud *cloud, size_t index) {
    return cloud->tiles + index / TILE_ROWS * TILE_ROWS * cloud->width + index % TILE_ROWS;
}

/* Room for a value for each point, and for the rest of the last tile. */
float *cloud_line(const Cloud *cloud, Arena *arena);
/* Each point's dot product with a vector whose elements lie `step` apart. */
void cloud_dots(const Cloud *cloud, const float *vector, size_t step, float *line);
/* Each point's distance from one point of another cloud, or of the same. */
void cloud_distances(const Cloud *cloud, const Cloud *other, size_t index, float *line);

/* With every distance infinite. The caller checks the arena. */
Nearest nearest_make(const Cloud *cloud, Arena *arena);
/* Updates it for one tile of the cloud, with centres that are numbered from `first`. */
void nearest_meet(Nearest nearest, const Cloud *cloud, size_t tile, const Cloud *centres,
                  size_t first);
