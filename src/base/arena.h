/* Allocations that are freed together. A zeroed Arena is ready; it belongs to one thread. */
#pragma once

#include "base/error.h"

typedef struct {
    struct ArenaBlock *newest;
    bool failed; /* sticks, so that one arena_ok covers a run of allocations */
} Arena;

/* Zeroed and aligned to a cache line; NULL when memory runs out. */
void *arena_allocate(Arena *arena, size_t count, size_t size);
#define ARENA_NEW(arena, type, count) ((type *)arena_allocate(arena, count, sizeof(type)))

void *arena_copy(Arena *arena, const void *items, size_t count, size_t size);
char *arena_format(Arena *arena, const char *format, ...) PRINTF_LIKE(2);

static inline bool arena_ok(const Arena *arena, netling_error *error) {
    if (arena->failed)
        fail_memory(error);
    return !arena->failed;
}

void arena_free(Arena *arena);
