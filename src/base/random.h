/* Seeded random numbers (SplitMix64), the same on every platform. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t state;
} Random;

/* Scrambles bits one to one; also serves as a hash of 64-bit values. */
static inline uint64_t scramble(uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

/* Moves on as that many calls of random_bits would. */
static inline void random_skip(Random *random, uint64_t calls) {
    random->state += calls * 0x9e3779b97f4a7c15U;
}

static inline uint64_t random_bits(Random *random) {
    random_skip(random, 1);
    return scramble(random->state);
}

/* One of many unrelated sequences from a seed, so that no draw depends on the order of work. */
static inline Random random_stream(uint64_t seed, uint64_t stream) {
    Random parent = {seed};
    return (Random){scramble(random_bits(&parent) + stream)};
}

/* In [0, 1). */
static inline double random_uniform(Random *random) {
    return (double)(random_bits(random) >> 11) * 0x1p-53;
}

static inline uint32_t random_below(Random *random, uint32_t bound) {
    return (uint32_t)((random_bits(random) >> 32) * bound >> 32);
}

double random_normal(Random *random);
void random_shuffle(Random *random, uint32_t *items, size_t count);
