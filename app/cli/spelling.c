/* Guessing which command or option a mistyped word was meant to be. */
#include "spelling.h"

#include <stdbool.h>
#include <string.h>

/* Whether a few insertions, deletions, changes or swaps of letters turn `a` into `b`. */
static bool is_within(const char *a, const char *b, size_t edits) {
    while (*a && *a == *b) {
        a++;
        b++;
    }
    if (!*a || !*b)
        return strlen(a) + strlen(b) <= edits;
    if (edits-- == 0)
        return false;
    return is_within(a + 1, b, edits) || is_within(a, b + 1, edits) ||
           is_within(a + 1, b + 1, edits) ||
           (a[0] == b[1] && a[1] == b[0] && is_within(a + 2, b + 2, edits));
}

void spelling_consider(Spelling *spelling, const char *candidate) {
    size_t length = strlen(spelling->typed), allowed = length < 6 ? 1 : 2, edits = 0;
    while (edits <= allowed && !is_within(spelling->typed, candidate, edits))
        edits++;
    bool abbreviates = length > 1 && strncmp(spelling->typed, candidate, length) == 0;
    if ((edits <= allowed || abbreviates) && (!spelling->nearest || edits < spelling->edits)) {
        spelling->nearest = candidate;
        spelling->edits = edits;
    }
}
