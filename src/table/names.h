/* Adding a file's columns to its table, each under a name of its own. */
#pragma once

#include "base/watch.h"
#include "table/header.h"
#include "table/table.h"

/* Adds `width` columns with the header's names and units. */
bool name_columns(Table *table, const Header *header, size_t width, Watch *watch,
                  netling_error *error);
/* Adds x1, x2 and so on, for the letter x. */
bool name_series(Table *table, char letter, size_t count, netling_error *error);
