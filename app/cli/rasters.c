/* Reports on rasters, in words, for map and grid. */
#include "rasters.h"

#include "report.h"

Phrase grid_shape(const json_t *grid) {
    const json_t *cell = json_object_get(grid, "cell");
    Phrase across = phrase("%.6g", number_of(json_array_get(cell, 0)));
    Phrase down = phrase("%.6g", number_of(json_array_get(cell, 1)));
    return phrase("%s by %s cells of %s", whole_number(number_in(grid, "width")).text,
                  whole_number(number_in(grid, "height")).text,
                  strcmp(across.text, down.text) == 0
                      ? across.text
                      : phrase("%s by %s", across.text, down.text).text);
}

Phrase value_range(const json_t *report) {
    return phrase("from %s to %s", figure(number_in(report, "min")).text,
                  figure(number_in(report, "max")).text);
}
