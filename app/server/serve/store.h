/* The folder of --learn, whose files survive a crash or a loss of power. */
#pragma once

#include "netling.h"

typedef struct {
    const char *path; /* NULL if nothing is kept; each call then does nothing, and succeeds */
    int descriptor;
} Store;

typedef struct {
    char text[4096 + 256];
} Path;

/* Makes it if need be, and keeps other servers out of it. `path` may be NULL. */
bool store_open(Store *store, const char *path, netling_error *error);
void store_close(Store *store);
Path store_path(const Store *store, const char *name);

/* The file appears whole or not at all, and is on disk when this returns. */
bool store_write(const Store *store, const char *name, const void *bytes, size_t size,
                 netling_error *error);
/* Makes `name` a symbolic link to `target`, in one step. */
bool store_link(const Store *store, const char *name, const char *target);

/* Like write(), but it goes on until all is written. */
bool write_fully(int descriptor, const void *bytes, size_t size);
