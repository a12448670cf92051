/* The piecewise-linear first layer: each row adds a blend of two vectors from each table. */
#include "kernel/set.h"

/* Tables are taken a few at a time, so that a row's sums stay in registers across them. */
enum { TABLES_AT_ONCE = 8, VECTORS_AT_ONCE = 4 };

/* For each row of a tile, the lower of its two entries and the share of the upper. */
typedef struct {
    int32_t offsets[TILE_ROWS];
    float shares[TILE_ROWS];
} Places;

static void find_places(const Lookups *lookups, const Lookup *table, Places *places) {
    const float *positions = lookups->positions + table->input * lookups->stride;
    float last = (float)(table->entries - 1);
    for (size_t row = 0; row < lookups->stride; row += LANES) {
        /* In this order NaN becomes 0, so no position can lead outside the table. */
        Vector position =
            smaller(larger(load(positions + row) * table->scale, splat(0)), splat(last));
        Mask entry = __builtin_convertvector(smaller(position, splat(last - 1)), Mask);
        Mask offset = entry * (int32_t)lookups->width + (int32_t)table->offset;
        memcpy(places->offsets + row, &offset, sizeof offset);
        store(places->shares + row, position - __builtin_convertvector(entry, Vector));
    }
}

INLINE void add_entries(const Lookups *lookups, const Places *places, size_t tables,
                        const float *weights, float *sums, size_t vectors, bool add) {
    const size_t width = lookups->width;
    for (size_t row = 0; row < lookups->stride; row++, sums += width) {
        Vector lower[VECTORS_AT_ONCE] = {0};
        Vector upper[VECTORS_AT_ONCE] = {0};
        for (size_t table = 0; row < lookups->rows && table < tables; table++) {
            const float *entry = weights + places[table].offsets[row];
            Vector share = splat(places[table].shares[row]);
            UNROLLED for (size_t at = 0; at < vectors; at++) {
                lower[at] = multiply_add(load(entry + at * LANES), 1 - share, lower[at]);
                upper[at] = multiply_add(load(entry + width + at * LANES), share, upper[at]);
            }
        }
        UNROLLED for (size_t at = 0; at < vectors; at++) {
            Vector sum = lower[at] + upper[at];
            store(sums + at * LANES, add ? sum + load(sums + at * LANES) : sum);
        }
    }
}

void KERNEL(look_up)(const Lookups *lookups, const float *weights, float *sums) {
    Places places[TABLES_AT_ONCE];
    for (size_t first = 0; first < lookups->count; first += TABLES_AT_ONCE) {
        size_t tables = size_min(lookups->count - first, TABLES_AT_ONCE);
        for (size_t table = 0; table < tables; table++)
            find_places(lookups, &lookups->tables[first + table], &places[table]);
        for (size_t unit = 0, vectors; unit < lookups->width; unit += vectors * LANES) {
            vectors = size_min((lookups->width - unit) / LANES, VECTORS_AT_ONCE);
            if (vectors == VECTORS_AT_ONCE)
                add_entries(lookups, places, tables, weights + unit, sums + unit, VECTORS_AT_ONCE,
                            first > 0);
            else
                add_entries(lookups, places, tables, weights + unit, sums + unit, vectors,
                            first > 0);
        }
    }
}

void KERNEL(look_back)(const Lookups *lookups, const float *deltas, float *gradient) {
    const size_t width = lookups->width;
    const size_t rows = lookups->rows;
    Places places = {0};
    for (size_t table = 0; table < lookups->count; table++) {
        find_places(lookups, &lookups->tables[table], &places);
        for (size_t row = 0; row < rows; row++) {
            float *lower = gradient + places.offsets[row];
            float *upper = lower + width;
            Vector share = splat(places.shares[row]);
            for (size_t unit = 0; unit < width; unit += LANES) {
                Vector delta = load(deltas + row * width + unit);
                store(lower + unit, multiply_add(delta, 1 - share, load(lower + unit)));
                store(upper + unit, multiply_add(delta, share, load(upper + unit)));
            }
        }
    }
}
