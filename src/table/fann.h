/* Recognising FANN's training format. */
#pragma once

#include "base/text.h"

typedef struct {
    size_t pairs, inputs, outputs;
    const char *first_pair; /* in the text */
} FannShape;

/* `head` is whole lines from the start of a file, and not empty. */
bool is_fann(Text head, FannShape *shape, Arena *arena);
