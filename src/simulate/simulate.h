/* The two ways to run a study. Each returns its part of the report, or NULL. */
#pragma once

#include "simulate/plan.h"

/* summary.c: each scenario's distribution. */
json_t *summarise_study(const Study *study, const netling_options *options, Watch *watch,
                        netling_error *error);
/* maps.c: the same for each cell of the study's rasters. */
json_t *map_study(Study *study, const char *output, const netling_options *options, Watch *watch,
                  netling_error *error);
