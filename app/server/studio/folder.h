/* The folder that the workbench was started in, which is the only one that it may touch. Paths are
 * relative to it, and it stays the working directory. */
#pragma once

#include "../http.h"

#include <limits.h>

typedef struct {
    char root[PATH_MAX]; /* with no link in it */
} Folder;

bool folder_open(Folder *folder, netling_error *error);
/* The part of a resolved path that lies below the folder; NULL if it is elsewhere. */
const char *folder_below(const Folder *folder, const char *resolved);

/* These reply if they refuse. A path may not leave the folder, even by a link, or be hidden. */
bool folder_check_input(const Folder *folder, Request *request, const char *path);
/* An existing file gets the status 409, unless `replace` is set. */
bool folder_check_output(const Folder *folder, Request *request, const char *path, bool replace);

/* The path, size and time of each file, here and a few folders down, as far as a limit. */
json_t *folder_list(const Folder *folder);
