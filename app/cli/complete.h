/* Completing a command line, for the scripts in completions/. */
#pragma once

#include <stddef.h>

/* `words` follow the program's name, and the last is unfinished. Prints a line for each way to
 * finish it: the word, a tab and what it means. The one line ":files" leaves it to the shell. */
void print_completions(char *const *words, size_t count);
