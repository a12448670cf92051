/* What Netling adds to Jansson. */
#pragma once

#include "base/error.h"

#include <jansson.h>

/* JSON has no NaN or infinity: they become null, and null becomes `otherwise`. */
json_t *json_measure(double value);
double json_measure_or(const json_t *number, double otherwise);

/* Takes over `report`, where NULL means that memory ran out, and gives text for the caller. */
char *json_finish(json_t *report, netling_error *error);
