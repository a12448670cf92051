/* Noticing that the model file was replaced. */
#pragma once

#include <stdbool.h>
#include <sys/stat.h>

typedef struct {
    const char *path; /* NULL for none */
    struct stat taken, seen;
} ModelFile;

/* Call it before the file is read. */
ModelFile model_file_watch(const char *path);
/* True once for each change, when the file has then stayed the same from one call to the next. */
bool model_file_changed(ModelFile *file);
