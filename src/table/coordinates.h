/* Columns that hold coordinates, by their usual names. */
#pragma once

#include "table/table.h"

/* Each finds a pair of columns of numbers, east and then north. */
bool find_degrees(const Table *table, size_t columns[2]);
/* A layer's own points come first. */
bool find_x_and_y(const Table *table, size_t columns[2]);

/* Whether it is a name of the longitude (axis 0) or of the latitude (axis 1). */
bool names_degrees(const char *name, size_t axis);
