/* The readers of other tools' files. */
#pragma once

#include "model/model.h"

/* Fills in a new model. `text` is the whole file, and may be changed. */
bool import_fann(Model *model, char *text, size_t size, const char *path,
                 const netling_options *options, netling_error *error);
