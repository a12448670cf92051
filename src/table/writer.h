/* Writing a table with added columns. Any thread formats rows; one at a time puts them out. */
#pragma once

#include "base/file.h"
#include "table/records.h"
#include "table/stream.h"

typedef struct {
    Output output;
    char separator, decimal;
    const AddedColumn *added;
    size_t added_count;
} Writer;

/* Writes the names. The dialect follows the origin of `table`. `watch` may be NULL. */
bool writer_open(Writer *writer, const char *path, const Table *table, const AddedColumn *added,
                 size_t added_count, Watch *watch, netling_error *error);
bool writer_put(Writer *writer, const Buffer *rows, netling_error *error);
/* Always closes. Keeps the file if `keep` is set and that succeeds, and says whether it did. */
bool writer_finish(Writer *writer, bool keep, netling_error *error);

/* A cell, quoted and guarded as needed. */
void format_text(const Writer *writer, Text text, Buffer *rows);
/* The added cells of a row, each after a separator, and the line end. */
void format_added(const Writer *writer, const double *values, Buffer *rows);
