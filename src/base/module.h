/* Optional parts of Netling, loaded on first use. */
#pragma once

#include "base/error.h"

/* The address of `symbol` in the module `file`, which the build puts in `build_folder`. A module
 * stays loaded. The message completes "the module ...". */
const void *module_load(const char *build_folder, const char *file, const char *symbol,
                        netling_error *error);
