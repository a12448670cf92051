/* Distinct strings in a hash table with linear probing. */
#include "table/dictionary.h"

#include "base/arithmetic.h"
#include "base/random.h"

enum { LEAST_SLOTS = 16, SPARE_BYTES_PER_SLOT = 4 };

static uint64_t hash_text(Text text) {
    uint64_t hash = text.length;
    uint64_t piece = 0;
    size_t done = 0;
    for (; done + sizeof piece <= text.length; done += sizeof piece) {
        memcpy(&piece, text.start + done, sizeof piece);
        hash = scramble(hash ^ piece);
    }
    for (piece = 0; done < text.length; done++)
        piece = (piece | (unsigned char)text.start[done]) << 8;
    return scramble(hash ^ piece);
}

/* The slot that holds `text`, or the free one where it belongs. */
static uint32_t *find_slot(const Dictionary *dictionary, Text text) {
    for (uint64_t probe = hash_text(text);; probe++) {
        uint32_t *slot = &dictionary->slots[probe & (dictionary->slot_count - 1)];
        if (!*slot || text_equal(dictionary->entries[*slot - 1], text))
            return slot;
    }
}

size_t dictionary_find(const Dictionary *dictionary, Text text) {
    uint32_t slot = dictionary->count ? *find_slot(dictionary, text) : 0;
    return slot ? slot - 1 : NOT_FOUND;
}

static bool grow(Dictionary *dictionary, Arena *arena) {
    size_t slot_count = size_max(2 * dictionary->slot_count, LEAST_SLOTS);
    uint32_t *slots = ARENA_NEW(arena, uint32_t, slot_count);
    Text *entries = ARENA_NEW(arena, Text, slot_count / 2);
    arena->failed |= slot_count > UINT32_MAX;
    if (arena->failed)
        return false;
    const Text *old = dictionary->entries;
    dictionary->entries = entries;
    dictionary->slots = slots;
    dictionary->slot_count = slot_count;
    for (size_t i = 0; i < dictionary->count; i++) {
        entries[i] = old[i];
        *find_slot(dictionary, old[i]) = (uint32_t)i + 1;
    }
    return true;
}

static char *keep_copy(Dictionary *dictionary, Text text, Arena *arena) {
    if (dictionary->spare_size <= text.length) {
        size_t size = text.length + dictionary->slot_count * SPARE_BYTES_PER_SLOT;
        dictionary->spare = ARENA_NEW(arena, char, size);
        dictionary->spare_size = dictionary->spare ? size : 0;
        if (!dictionary->spare)
            return NULL;
    }
    char *copy = memcpy(dictionary->spare, text.start, text.length);
    dictionary->spare += text.length + 1;
    dictionary->spare_size -= text.length + 1;
    return copy;
}

size_t dictionary_add(Dictionary *dictionary, Text text, Arena *arena) {
    if (dictionary->count == dictionary->slot_count / 2 && !grow(dictionary, arena))
        return NOT_FOUND;
    uint32_t *slot = find_slot(dictionary, text);
    if (!*slot) {
        const char *copy = keep_copy(dictionary, text, arena);
        if (!copy)
            return NOT_FOUND;
        dictionary->entries[dictionary->count++] = (Text){copy, text.length};
        *slot = (uint32_t)dictionary->count;
    }
    return *slot - 1;
}
