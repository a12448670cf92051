/* The best of any number of candidates: a bounded heap, and a set of the cases met. */
#include "suggest/shortlist.h"

#include "base/random.h"
#include "table/category.h"

#include <stdlib.h>

enum { LEAST_SET_SIZE = 1024 };

/* Never 0, which marks a free slot. */
static uint64_t case_hash(Cases cases, size_t index, size_t width, bool as_floats) {
    uint64_t hash = 1;
    for (size_t column = 0; column < width; column++) {
        const double exact = case_value(cases, index, column);
        const double value = as_floats ? (float)exact : exact;
        hash = scramble(hash + (isnan(value) ? 1 : bits_of(value + 0.0))); /* -0 becomes 0 */
    }
    return hash | 1;
}

static bool set_place(CaseSet *set, uint64_t hash) {
    size_t slot = (hash >> 1) & (set->size - 1);
    while (set->slots[slot] && set->slots[slot] != hash)
        slot = (slot + 1) & (set->size - 1);
    const bool is_new = !set->slots[slot];
    set->slots[slot] = hash;
    set->count += is_new;
    return is_new;
}

/* Whether the hash is new. */
static bool set_add(CaseSet *set, uint64_t hash) {
    if (2 * set->count >= set->size && !set->failed) {
        CaseSet larger = {.size = size_max(2 * set->size, LEAST_SET_SIZE)};
        larger.slots = calloc(larger.size, sizeof *larger.slots);
        larger.failed = !larger.slots;
        for (size_t slot = 0; larger.slots && slot < set->size; slot++)
            if (set->slots[slot])
                set_place(&larger, set->slots[slot]);
        free(set->slots);
        *set = larger;
    }
    return !set->failed && set_place(set, hash);
}

void shortlist_make(Shortlist *list, size_t width, size_t room, Arena *arena) {
    *list = (Shortlist){.width = width,
                        .room = room,
                        .entries = ARENA_NEW(arena, Entry, room),
                        .cells = arena_allocate(arena, room, width * sizeof(double))};
}

void shortlist_free(Shortlist *list) {
    free(list->met.slots);
}

/* A case that came from a raster or an array of floats has since been written in decimals. */
void shortlist_bar(Shortlist *list, Cases cases) {
    for (size_t index = 0; index < cases.count; index++) {
        set_add(&list->met, case_hash(cases, index, list->width, false));
        set_add(&list->met, case_hash(cases, index, list->width, true));
    }
}

static bool is_worse(const Entry *a, const Entry *b) {
    return a->key != b->key ? a->key > b->key : a->id > b->id;
}

static void heap_push(Entry *heap, size_t at, Entry entry) {
    for (; at > 0 && is_worse(&entry, &heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = entry;
}

static void heap_replace_top(Entry *heap, size_t count, Entry entry) {
    size_t at = 0;
    for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && is_worse(&heap[child + 1], &heap[child]);
        if (!is_worse(&heap[child], &entry))
            break;
        heap[at] = heap[child];
    }
    heap[at] = entry;
}

size_t shortlist_offer(Shortlist *list, Cases cases, size_t index, double key, uint64_t id) {
    const bool is_full = list->count == list->room;
    const Entry entry = {key, id, is_full ? list->entries->slot : list->count};
    if (isnan(key) || (is_full && !is_worse(list->entries, &entry)) ||
        !set_add(&list->met, case_hash(cases, index, list->width, false)))
        return NOT_FOUND;
    if (is_full)
        heap_replace_top(list->entries, list->count, entry);
    else
        heap_push(list->entries, list->count++, entry);
    for (size_t column = 0; column < list->width; column++)
        list->cells[entry.slot * list->width + column] = case_value(cases, index, column);
    return entry.slot;
}

bool shortlist_sort(Shortlist *list, Arena *arena, netling_error *error) {
    uint32_t *slots = ARENA_NEW(arena, uint32_t, list->count);
    list->cases = cases_over(list->cells, list->width, list->count, arena);
    list->cases.picks = slots;
    if (!arena_ok(arena, error))
        return false;
    for (size_t left = list->count; left-- > 0;) {
        const Entry worst = list->entries[0];
        heap_replace_top(list->entries, left, list->entries[left]);
        list->entries[left] = worst;
        slots[left] = (uint32_t)worst.slot;
    }
    return !list->met.failed || fail_memory(error);
}

Cases cases_over(const double *cells, size_t width, size_t count, Arena *arena) {
    Values *columns = ARENA_NEW(arena, Values, width);
    for (size_t column = 0; columns && cells && column < width; column++)
        columns[column] = (Values){.doubles = cells + column, .stride = width};
    return (Cases){.columns = columns, .count = count};
}

Cases cases_chosen(Cases cases, const size_t *positions, size_t count, Arena *arena) {
    uint32_t *rows = ARENA_NEW(arena, uint32_t, count);
    for (size_t index = 0; rows && index < count; index++)
        rows[index] = (uint32_t)case_row(cases, positions[index]);
    return (Cases){.columns = cases.columns, .picks = rows, .count = count};
}
