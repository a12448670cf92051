/* The first records of a file, split one way, for working out how the file is laid out. */
#pragma once

#include "table/records.h"

typedef enum { KIND_MISSING, KIND_NUMBER, KIND_DATE, KIND_WORD } Kind;

typedef struct {
    Text text;
    Kind kind;
    bool quoted;
} Item;

typedef struct {
    const char *start; /* in the file's text */
    size_t line;
    Item *items;
    size_t count;
    size_t filled;       /* up to the last item that is not empty */
    size_t values;       /* numbers and dates */
    bool after_gap;      /* an empty row comes before it */
    Text comment;        /* the last one before it, without the # */
    size_t comment_line; /* or 0 */
} Record;

typedef struct {
    char separator;
    Record *records; /* none empty, and no comments */
    size_t count;
    size_t width; /* the commonest count of items, among records that hold values */
    bool whole;   /* it reaches the end of the text */
} Sample;

/* These fail only if the arena does. `text` ends with a line end. */
bool sample_split(Sample *sample, Text text, size_t line, char separator, Arena *arena);
/* Splits with the separator that makes the best table. */
bool sample_best(Sample *sample, Text text, size_t line, Arena *arena);
