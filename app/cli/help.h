/* Help, made from the tables of commands and options. */
#pragma once

#include "command.h"
#include "phrase.h"

void print_overview(FILE *stream);
void print_help(const Command *command);
/* As in "--folds K". */
Phrase option_usage(const char *dashes, const netling_option *option);
