/* Counting the rows that repeat an earlier one. */
#include "base/arithmetic.h"
#include "base/random.h"
#include "table/category.h"
#include "table/summary.h"

enum { HASHED_AT_ONCE = 4096, MOST_HASHES = 1 << 18 };

static void hash_rows(const TableSummary *all, Span rows, uint64_t *hashes) {
    memset(hashes, 0, rows.count * sizeof *hashes);
    for (size_t column = 0; column < all->table->column_count; column++) {
        const Values values = all->table->columns[column].values;
        if (all->columns[column].worth == COLUMN_IDENTIFIER)
            continue;
        for (size_t i = 0; i < rows.count; i++) {
            uint64_t bits = bits_of(value_at(&values, rows.first + i) + 0.0); /* -0 becomes 0 */
            uint64_t mixed = (hashes[i] ^ bits) * 0x9e3779b97f4a7c15U;
            hashes[i] = mixed ^ mixed >> 29;
        }
    }
    for (size_t i = 0; i < rows.count; i++)
        hashes[i] = scramble(hashes[i]);
}

/* Equal rows have equal hashes, so in a large table the rows with a few of the hashes are a fair
 * sample of the duplicates. */
void count_duplicates(TableSummary *all, Arena *arena) {
    size_t rows = all->table->rows;
    size_t thinning = 1;
    while (rows / thinning > MOST_HASHES)
        thinning *= 2;
    size_t slot_count = 3 * (rows / thinning) + 1;
    uint64_t *slots = ARENA_NEW(arena, uint64_t, slot_count);
    size_t used = 0;
    uint64_t hashes[HASHED_AT_ONCE];
    for (size_t first = 0; slots && first < rows; first += HASHED_AT_ONCE) {
        Span span = {first, size_min(HASHED_AT_ONCE, rows - first)};
        hash_rows(all, span, hashes);
        for (size_t i = 0; i < span.count && used + 1 < slot_count; i++) {
            if (hashes[i] & (thinning - 1))
                continue;
            uint64_t hash = hashes[i] | 1;
            size_t slot = (hash >> 16) % slot_count;
            while (slots[slot] && slots[slot] != hash)
                slot = (slot + 1) % slot_count;
            all->duplicates += slots[slot] ? thinning : 0;
            used += !slots[slot];
            slots[slot] = hash;
        }
    }
    all->duplicates = size_min(all->duplicates, rows);
    all->duplicates_estimated = thinning > 1;
}
