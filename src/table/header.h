/* Telling titles, names, units and data apart among a file's first records. */
#pragma once

#include "table/dictionary.h"
#include "table/sample.h"

typedef struct {
    const char *file;
    bool at_top;                   /* the table starts with the first record */
    bool has_names, has_no_names;  /* neither, if it is left to us */
    const Dictionary *known_names; /* that a model expects; may be empty */
} HeaderHints;

typedef struct {
    Record names, units; /* `count` is 0 where there are none; items line up with the columns */
    size_t first_row;    /* among the sample's records; their count if there is no data */
    bool is_shifted;     /* the names were one short, so the first column is taken to have none */
} Header;

/* The sample has at least one record. */
bool find_header(const Sample *sample, const HeaderHints *hints, Header *header, Arena *arena,
                 netling_error *error);
