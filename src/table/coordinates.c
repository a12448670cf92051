/* Columns that hold coordinates, by their usual names. */
#include "table/coordinates.h"

static const char *const DEGREES[] = {"lon,long,lng,longitude,decimalLongitude",
                                      "lat,latitude,decimalLatitude"};

static size_t find_named(const Table *table, const char *names) {
    for (size_t column = 0; column < table->column_count; column++)
        if (table->columns[column].spec.type == COLUMN_NUMBER &&
            list_has_any_case(names, text_of(table->columns[column].spec.name)))
            return column;
    return NOT_FOUND;
}

static bool find_pair(const Table *table, const char *east, const char *north, size_t columns[2]) {
    columns[0] = find_named(table, east);
    columns[1] = find_named(table, north);
    return columns[0] != NOT_FOUND && columns[1] != NOT_FOUND;
}

bool find_degrees(const Table *table, size_t columns[2]) {
    return find_pair(table, DEGREES[0], DEGREES[1], columns);
}

bool find_x_and_y(const Table *table, size_t columns[2]) {
    return find_pair(table, "point_x", "point_y", columns) || find_pair(table, "x", "y", columns) ||
           find_pair(table, "easting", "northing", columns);
}

bool names_degrees(const char *name, size_t axis) {
    return list_has_any_case(DEGREES[axis], text_of(name));
}
