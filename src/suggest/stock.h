/* Real cases to choose from: the rows of a table, in memory or in a file, or the cells of rasters.
 */
#pragma once

#include "suggest/search.h"
#include "table/records.h"

typedef struct Stock Stock;

struct Stock {
    /* Offers every case to the shortlist. NULL if there is no stock. */
    bool (*offer)(Search *search, Stock *stock, netling_error *error);
    /* Gives an empty table the picked cases' own columns. */
    bool (*list)(Search *search, Stock *stock, Table *table, netling_error *error);
    const char *name; /* for messages */

    const Table *table;

    const char *path;
    const netling_options *reading;
    Buffer *rows; /* for each slot of the shortlist, as the file spelled it */
    size_t row_count;
    ColumnSpec *specs; /* of the file's columns */
    Dialect dialect;
    Origin origin;

    struct Ground *ground; /* of rasters */
};

Stock stock_of_table(const Table *table);
Stock stock_of_file(const char *path, const netling_options *reading);
/* Those of the option `rasters`. The caller checks the arena. */
Stock stock_of_rasters(Arena *arena);
bool has_points(const Table *table, const netling_options *options);
void ground_close(struct Ground *ground);
void stock_close(Stock *stock);

/* The row or cell of a pick. */
static inline uint64_t pick_id(const Search *search, size_t pick) {
    return search->shortlist.entries[search->picks[pick].position].id;
}
