/* JSON that both a schema and an inspection use. NULL means that memory ran out. */
#pragma once

#include "table/schema.h"

/* These take over both arguments, either of which may be NULL, and give back the first. */
json_t *json_append(json_t *list, json_t *item);
json_t *json_put(json_t *object, const char *key, json_t *value);

/* A column's name and type, and how its cells were read. */
json_t *spec_to_json(const ColumnSpec *spec);
