/* A sheet, layer or query as comma-separated text, so that one reader serves every format. */
#pragma once

#include "base/watch.h"
#include "table/table.h"

typedef struct {
    const Geo *geo;
    GeoRows *rows; /* NULL once they have run out */
    size_t width;
    bool is_workbook;
} SheetInput;

/* Sets the table's source and origin, and adds the line of names to `text` if there is one. */
bool sheet_open(SheetInput *sheet, const GeoFormat *format, const char *address,
                const netling_options *options, Table *table, Buffer *text, Watch *watch,
                netling_error *error);
/* Appends `size` bytes or a few more to `text`; fewer only at the end. */
bool sheet_read(SheetInput *sheet, Buffer *text, size_t size, netling_error *error);
void sheet_close(SheetInput *sheet);
