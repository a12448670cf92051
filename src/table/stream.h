/* One pass over a table file, in constant memory and on all threads, adding columns to it. */
#pragma once

#include "base/pool.h"
#include "table/schema.h"

struct Block;
struct Reader;

typedef struct {
    ColumnSpec spec; /* a number or a category; NaN is written as an empty cell */
    bool as_float;   /* float32 holds all of a number's meaningful digits */
} AddedColumn;

/* Looks up more values for each row, by two columns of numbers. The pass then keeps to the
 * caller's thread, and takes long runs of rows. */
typedef struct {
    /* Sees the first rows, and says which columns those are. */
    bool (*find_keys)(void *context, const Table *table, size_t keys[2], netling_error *error);
    /* From the wanted columns and then the keys, to the values that the pass computes on. */
    Values *(*widen)(void *context, const Values *given, size_t rows, Arena *arena,
                     netling_error *error);
    void *context;
} Join;

typedef struct {
    const Schema *schema;
    size_t wanted;    /* how many of the schema's columns, from the first, the pass needs */
    const Join *join; /* or NULL */
    const AddedColumn *added;
    size_t added_count;
    const char *output; /* gets every row and column of the input, then the added ones; or NULL */

    /* Fills `added` (rows x added_count) for a run of rows. Runs on any worker of the pool. */
    void (*compute)(void *context, size_t worker, const Values *values, size_t rows, double *added);
    /* Sees each computed run in the file's order, one at a time. May be NULL. */
    void (*collect)(void *context, const Values *values, size_t rows, const double *added);
    /* Likewise, for a caller that keeps some rows as the file spelled them. May be NULL. */
    void (*sift)(void *context, const struct Reader *reader, const struct Block *block,
                 const Values *values, const double *added);
    void *context;
    /* Adds a row's text for the last added column, whose value must be NaN. Runs on any worker. May
     * be NULL. */
    void (*annotate)(void *context, size_t worker, const Values *values, size_t row, Buffer *text);
} Stream;

bool table_stream(const char *path, const Stream *stream, const netling_options *options,
                  Pool *pool, Watch *watch, netling_error *error);

/* Writes a table in memory, then added columns whose values are `cells` (rows x added_count). */
bool table_write(const Table *table, const AddedColumn *added, size_t added_count,
                 const double *cells, const char *path, netling_error *error);
/* Fails as writing a table to `path` would at its start. Call it before long work. `input` may be
 * NULL. */
bool table_check_output(const char *path, const char *input, netling_error *error);
