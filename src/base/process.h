/* Running another program, with files for its input and output. */
#pragma once

#include "base/arena.h"
#include "base/watch.h"

/* A new empty file that only this user can read; NULL on failure. The caller removes it. */
const char *temporary_file(Arena *arena, netling_error *error);

/* Runs a shell command to its end, or ends it if `watch` is cancelled. Fails unless it succeeds. */
bool process_run(const char *command, const char *input, const char *output, Watch *watch,
                 netling_error *error);
