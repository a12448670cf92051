/* The report of netling_table_inspect, for people. */
#pragma once

#include <jansson.h>

void print_inspection(const json_t *report);
