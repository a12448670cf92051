/* Parsing JSON from a stranger. */
#pragma once

#include "netling.h"

#include <jansson.h>

/* In memory an object takes a hundred times the bytes of its text, hence a limit on their count. */
enum { DEEPEST_NESTING = 16, MOST_CONTAINERS = 60000 };

/* An object or array with no repeated key, or NULL. */
json_t *bounded_json(const char *text, size_t size, netling_error *error);
