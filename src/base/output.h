/* Writing a file so that it appears whole or not at all. */
#pragma once

#include "base/arena.h"

/* Bytes go to a hidden file beside `path`, which output_finish renames into place. Standard
 * output ("-"), pipes and devices are written directly. */
typedef struct {
    int descriptor;
    const char *path;
    char *destination, *temporary; /* NULL when writing directly */
    bool is_terminal;
    Arena arena;
} Output;

bool output_open(Output *output, const char *path, netling_error *error);
bool output_write(Output *output, const void *bytes, size_t size, netling_error *error);
/* For a library that wants to create the file itself: the path, with nothing there yet. */
const char *output_hand_over(Output *output, netling_error *error);
/* Always closes. Keeps the file if `keep` is set and that succeeds, and says whether it did. */
bool output_finish(Output *output, bool keep, netling_error *error);

/* Whether both name one regular file. */
bool is_same_file(const char *output, const char *input);
