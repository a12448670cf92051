/* What in a table deserves a look. */
#pragma once

#include "base/json.h"
#include "table/summary.h"

/* A list of objects with `kind`, `message` and, unless it is about rows, `column`. */
json_t *list_findings(const TableSummary *summary);
