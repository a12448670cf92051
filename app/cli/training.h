/* A model's networks and how they were trained, in words, for fit and show. */
#pragma once

#include "report.h"
#include "terminal.h"

/* `model` is the description from netling_model_describe. */
void print_training(FILE *stream, const json_t *model);
void print_networks(FILE *stream, const json_t *model);
