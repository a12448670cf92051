/* One case of `netling label`, shown beside its nearest real row. */
#pragma once

#include <jansson.h>

void print_question(const json_t *queue, size_t index);
