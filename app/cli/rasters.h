/* Reports on rasters, in words, for map and grid. */
#pragma once

#include "phrase.h"

/* "78 by 104 cells of 40" */
Phrase grid_shape(const json_t *grid);
/* "from 113.0 to 1,839" */
Phrase value_range(const json_t *report);
