/* A model to and from an archive. A snapshot adds arrays of its own to the same file. */
#pragma once

#include "model/archive.h"
#include "model/model.h"

extern const char *const FEATURE_NAMES[FEATURE_KIND_COUNT];
extern const char *const LOSS_NAMES[LOSS_COUNT];

/* The name of one of a numbered series of arrays. */
typedef struct {
    char text[40];
} ArrayName;
ArrayName array_name(const char *series, size_t index);

/* Adds the model to whatever `archive` holds, and writes the file. */
bool model_save(const Model *model, Archive *archive, const char *path, netling_error *error);
/* Leaves `archive` for the caller to free, whether it succeeds or not. */
Model *model_load(Archive *archive, const char *path, netling_error *error);
