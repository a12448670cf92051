/* Signs that a column, though readable, is not read as its author meant. */
#pragma once

#include "table/table.h"

/* The rest of a sentence that starts with the column's name, or NULL if nothing is amiss. */
const char *column_doubt(const Table *table, size_t column, Arena *arena);
