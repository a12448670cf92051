/* Files: reading one whole, and writing one so that it appears whole or not at all. */
#pragma once

#include "base/arena.h"

bool file_exists(const char *path);
/* A descriptor to read from and then close, or -1. */
int file_open(const char *path, netling_error *error);
bool file_check_readable(const char *path, netling_error *error);
/* Refuses a file longer than `limit` bytes. The result is released with free(). */
char *file_read(const char *path, size_t limit, size_t *size, netling_error *error);

/* Bytes go to a hidden file beside `path`, which output_finish renames into place. Standard
 * output ("-"), pipes and devices are written directly. */
typedef struct {
    int descriptor;
    const char *path;
    char *destination, *temporary; /* NULL when writing directly */
    Arena arena;
} Output;

bool output_open(Output *output, const char *path, netling_error *error);
bool output_write(Output *output, const void *bytes, size_t size, netling_error *error);
/* For a library that wants to create the file itself: the path, with nothing there yet. */
const char *output_hand_over(Output *output, netling_error *error);
/* Always closes. Keeps the file if `keep` is set and that succeeds, and says whether it did. */
bool output_finish(Output *output, bool keep, netling_error *error);

bool file_write(const char *path, const void *bytes, size_t size, netling_error *error);
/* Succeeds if the folder is there already. */
bool folder_make(const char *path, netling_error *error);
