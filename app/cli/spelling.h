/* Guessing which command or option a mistyped word was meant to be. */
#pragma once

#include <stddef.h>

typedef struct {
    const char *typed;
    const char *nearest; /* NULL until a candidate is close enough */
    size_t edits;
} Spelling;

void spelling_consider(Spelling *spelling, const char *candidate);
