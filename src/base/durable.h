/* Changing a file so that no kill, crash or second writer can leave it damaged. */
#pragma once

#include "base/error.h"

/* Waits for other holders of the folder that `path` lies in. Returns a descriptor, or -1. */
int folder_hold(const char *path, netling_error *error);
void folder_release(int folder);

/* When this returns, the new content is on the disk. Until then the old is. */
bool file_replace(const char *path, const void *bytes, size_t size, netling_error *error);
bool file_remove(const char *path, netling_error *error);
