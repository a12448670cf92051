/* A hash for telling rows apart, and for seeded choices. It is no defence against anyone. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* FNV-1a, with its high bits folded in so that the low ones depend on every byte. */
static inline uint64_t hash_bytes(const void *bytes, size_t size) {
    uint64_t hash = 0xcbf29ce484222325U;
    for (size_t index = 0; index < size; index++)
        hash = (hash ^ ((const unsigned char *)bytes)[index]) * 0x100000001b3U;
    hash = (hash ^ hash >> 32) * 0x9e3779b97f4a7c15U;
    return hash ^ hash >> 29;
}

/* The next of a sequence of numbers in [0, 1). */
static inline double hash_draw(uint64_t *state) {
    ++*state;
    return (double)(hash_bytes(state, sizeof *state) >> 11) * 0x1p-53;
}
