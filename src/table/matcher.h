/* Finding a name in a list, as people retype it. An exact match wins. Otherwise letter case,
 * surrounding spaces and the spelling of a number are ignored, where only one candidate fits. */
#pragma once

#include "table/dictionary.h"

typedef struct {
    Dictionary exact, loose;
    size_t *owners; /* for each loose key, its name; NOT_FOUND if several share it */
} Matcher;

/* Of repeated names only the first counts, which `exact.count` shows. NULL when the arena fails. */
Matcher *matcher_new(const char *const *names, size_t count, Arena *arena);
/* The place of `name` in the list, or NOT_FOUND. */
size_t matcher_find(const Matcher *matcher, Text name, Arena *scratch);
