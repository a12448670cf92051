/* What the fuzz targets share. Include it first. */
#pragma once

#define _GNU_SOURCE /* memfd_create */
#include "netling.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define require(condition)                                                                         \
    ((condition) ? (void)0 : (fputs("unmet: " #condition "\n", stderr), abort()))

/* A path to these bytes, in memory, until the next call. */
static inline const char *as_file(const void *bytes, size_t size) {
    static char path[32];
    static int descriptor = -1;
    if (descriptor < 0) {
        descriptor = memfd_create("input", 0);
        snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    }
    require(ftruncate(descriptor, 0) == 0 && pwrite(descriptor, bytes, size, 0) == (ssize_t)size);
    return path;
}

/* A failure must say what is wrong. */
static inline bool explained(bool succeeded, const netling_error *error) {
    require(succeeded || (*error->message && error->status != NETLING_OK));
    return succeeded;
}
