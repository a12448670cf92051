/* Allocations that are freed together. */
#include "base/arena.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CACHE_LINE = 64 };

struct ArenaBlock {
    struct ArenaBlock *older;
};

/* One calloc for each request: large ones stay untouched until used, and sanitizers see bounds. */
void *arena_allocate(Arena *arena, size_t count, size_t size) {
    size_t bytes = 0;
    struct ArenaBlock *block = NULL;
    if (!__builtin_mul_overflow(count, size, &bytes) && bytes < PTRDIFF_MAX / 2)
        block = calloc(1, bytes + CACHE_LINE);
    if (!block) {
        arena->failed = true;
        return NULL;
    }
    block->older = arena->newest;
    arena->newest = block;
    return (char *)block + (CACHE_LINE - (uintptr_t)block % CACHE_LINE);
}

void *arena_copy(Arena *arena, const void *items, size_t count, size_t size) {
    void *copy = arena_allocate(arena, count, size);
    return copy && count ? memcpy(copy, items, count * size) : copy;
}

char *arena_format(Arena *arena, const char *format, ...) {
    va_list measuring;
    va_list writing;
    va_start(measuring, format);
    va_copy(writing, measuring);
    size_t size = (size_t)vsnprintf(NULL, 0, format, measuring) + 1;
    char *text = ARENA_NEW(arena, char, size);
    if (text)
        vsnprintf(text, size, format, writing);
    va_end(writing);
    va_end(measuring);
    return text;
}

void arena_free(Arena *arena) {
    /* The arena may itself live in one of its blocks. */
    struct ArenaBlock *block = arena->newest;
    *arena = (Arena){0};
    while (block) {
        struct ArenaBlock *older = block->older;
        free(block);
        block = older;
    }
}
