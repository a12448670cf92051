/* Distances between points, as products of tiles: |x - c|² = |x|² - 2 x.c + |c|². */
#include "suggest/cloud.h"

#include <math.h>

float *cloud_line(const Cloud *cloud, Arena *arena) {
    return ARENA_NEW(arena, float, round_up(cloud->count, TILE_ROWS));
}

Cloud cloud_make(const Kernels *kernels, size_t count, size_t width, Arena *arena) {
    Cloud cloud = {.kernels = kernels, .count = count, .width = width};
    cloud.tiles = ARENA_NEW(arena, float, round_up(count, TILE_ROWS) * width);
    cloud.norms = cloud_line(&cloud, arena);
    return cloud;
}

void cloud_measure(const Cloud *cloud, size_t tile) {
    const float *line = cloud_point(cloud, tile * TILE_ROWS);
    float sums[TILE_ROWS] = {0};
    for (size_t axis = 0; axis < cloud->width; axis++, line += TILE_ROWS)
        for (size_t row = 0; row < TILE_ROWS; row++)
            sums[row] += line[row] * line[row];
    for (size_t row = 0; row < TILE_ROWS; row++)
        cloud->norms[tile * TILE_ROWS + row] = sums[row];
}

/* The dot products of a tile's points with `count` vectors, each the next float along. */
static Product dots_with(const Cloud *cloud, size_t tile, const float *vectors, size_t count,
                         size_t step, float *lines) {
    return (Product){.m = count,
                     .n = TILE_ROWS,
                     .k = cloud->width,
                     .a = vectors,
                     .a_i = 1,
                     .a_p = step,
                     .b = cloud_point(cloud, tile * TILE_ROWS),
                     .b_p = TILE_ROWS,
                     .c = lines,
                     .c_i = TILE_ROWS};
}

void cloud_dots(const Cloud *cloud, const float *vector, size_t step, float *line) {
    for (size_t tile = 0; tile < cloud_tiles(cloud); tile++) {
        const Product dots = dots_with(cloud, tile, vector, 1, step, line + tile * TILE_ROWS);
        cloud->kernels->product(&dots);
    }
}

/* Rounding can leave the distance between near twins just below zero. */
static float not_negative(float distance) {
    return distance > 0 ? distance : 0;
}

void cloud_distances(const Cloud *cloud, const Cloud *other, size_t index, float *line) {
    const float norm = other->norms[index];
    cloud_dots(cloud, cloud_point(other, index), TILE_ROWS, line);
    for (size_t point = 0; point < cloud->count; point++)
        line[point] = not_negative(cloud->norms[point] - 2 * line[point] + norm);
}

Nearest nearest_make(const Cloud *cloud, Arena *arena) {
    Nearest nearest = {cloud_line(cloud, arena), ARENA_NEW(arena, size_t, cloud->count)};
    for (size_t point = 0; nearest.distances && point < cloud->count; point++)
        nearest.distances[point] = INFINITY;
    return nearest;
}

void nearest_meet(Nearest nearest, const Cloud *cloud, size_t tile, const Cloud *centres,
                  size_t first) {
    _Alignas(64) float lines[TILE_ROWS * TILE_ROWS];
    _Alignas(64) float least[TILE_ROWS];
    _Alignas(64) float which[TILE_ROWS];
    const size_t start = tile * TILE_ROWS;
    const size_t rows = size_min(cloud->count - start, TILE_ROWS);
    for (size_t done = 0; done < centres->count; done += TILE_ROWS) {
        const size_t count = size_min(centres->count - done, TILE_ROWS);
        float halves[TILE_ROWS];
        for (size_t centre = 0; centre < count; centre++)
            halves[centre] = -0.5F * centres->norms[done + centre];
        Product dots = dots_with(cloud, tile, cloud_point(centres, done), count, TILE_ROWS, lines);
        dots.bias = halves;
        cloud->kernels->product(&dots);
        cloud->kernels->blend(lines, 0, lines, -2, count * TILE_ROWS);
        cloud->kernels->least(lines, count, TILE_ROWS, least, which);
        for (size_t row = 0; row < rows; row++) {
            const float distance = not_negative(cloud->norms[start + row] + least[row]);
            if (distance < nearest.distances[start + row]) {
                nearest.distances[start + row] = distance;
                nearest.owners[start + row] = first + done + (size_t)which[row];
            }
        }
    }
}
