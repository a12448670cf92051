/* JSON that both a schema and an inspection use. NULL means that memory ran out. */
#pragma once

#include "table/schema.h"

/* A column's name and type, and how its cells were read. */
json_t *spec_to_json(const ColumnSpec *spec);
/* A number as itself, a level or date as its text, and a missing value as null. */
json_t *value_json(const Column *column, double value);
