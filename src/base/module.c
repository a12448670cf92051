/* Optional parts of Netling, found relative to whatever holds the library, so that a build folder
 * and a moved installation both work. */
#define _GNU_SOURCE /* dladdr1 */
#include "base/module.h"

#include "base/arithmetic.h"
#include "base/file.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The folder of the shared library, or of the program that it was linked into. */
static bool find_home(char folder[PATH_MAX]) {
    static const char ANCHOR = 0;
    Dl_info symbol;
    struct link_map *holder = NULL;
    if (!dladdr1(&ANCHOR, &symbol, (void **)&holder, RTLD_DL_LINKMAP) ||
        !realpath(*holder->l_name ? holder->l_name : "/proc/self/exe", folder))
        return false;
    *strrchr(folder, '/') = '\0';
    return true;
}

static bool find_module(const char *build_folder, const char *file, char *path, size_t size) {
    /* Beside the build's outputs, beside an installed library, and seen from an installed program.
     */
    const char *const places[] = {build_folder, "netling", "../" NETLING_LIBDIR "/netling"};
    char home[PATH_MAX];
    for (size_t i = 0; i < COUNT_OF(places) && (i || find_home(home)); i++) {
        snprintf(path, size, "%s/%s/%s", home, places[i], file);
        if (file_exists(path))
            return true;
    }
    snprintf(path, size, "%s/%s", NETLING_MODULE_DIR, file); /* for users of the static library */
    return file_exists(path);
}

const void *module_load(const char *build_folder, const char *file, const char *symbol,
                        netling_error *error) {
    char path[2 * PATH_MAX];
    if (!find_module(build_folder, file, path, sizeof path)) {
        fail(error, NETLING_SYSTEM, "is not installed");
        return NULL;
    }
    void *module = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    const void *address = module ? dlsym(module, symbol) : NULL;
    if (!address)
        fail(error, NETLING_SYSTEM, "cannot be loaded (%s)", dlerror());
    return address;
}
