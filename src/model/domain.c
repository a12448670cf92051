/* How far rows lie from the training data (after Meyer and Pebesma 2021). */
#include "model/model.h"

void domain_prepare(Domain *domain, size_t features, Arena *arena) {
    if (!domain->pulls) {
        domain->pulls = ARENA_NEW(arena, float, domain->centre_count *features);
        domain->offsets = ARENA_NEW(arena, float, domain->centre_count);
    }
    for (size_t centre = 0; !arena->failed && centre < domain->centre_count; centre++) {
        domain->offsets[centre] = 0;
        for (size_t feature = 0, at = centre * features; feature < features; feature++, at++) {
            float weighted = domain->weights[feature] * domain->centres[at];
            domain->pulls[at] = -2 * weighted;
            domain->offsets[centre] += weighted * domain->centres[at];
        }
    }
}

void domain_distances(const Domain *domain, const Kernels *kernels, const float *tile,
                      size_t features, size_t stride, float *scratch, float *distances,
                      float *nearest) {
    kernels->product(&(Product){.m = domain->centre_count,
                                .n = stride,
                                .k = features,
                                .a = domain->pulls,
                                .a_i = features,
                                .a_p = 1,
                                .b = tile,
                                .b_p = stride,
                                .c = scratch,
                                .c_i = stride,
                                .bias = domain->offsets});
    kernels->least(scratch, domain->centre_count, stride, distances, nearest);
    kernels->scale_lines(tile, 1, tile, features * stride, scratch);
    kernels->product(&(Product){.m = 1,
                                .n = stride,
                                .k = features,
                                .a = domain->weights,
                                .a_p = 1,
                                .b = scratch,
                                .b_p = stride,
                                .c = distances,
                                .add = true});
}
