/* The names that fit gives its files. */
#pragma once

#include "phrase.h"

/* "data/soil.csv" and the targets ["clay %"] give "soil-clay.netling", in the current folder. */
Phrase default_model_name(const char *data, const json_t *targets);
/* "soil.netling" gives "soil.partial.netling". Release it with free(); NULL without memory. */
char *partial_model_name(const char *model);
