/* Noticing that the model file was replaced. */
#include "model_file.h"

#include <string.h>

static bool is_same(const struct stat *one, const struct stat *other) {
    return one->st_ino == other->st_ino && one->st_size == other->st_size &&
           one->st_mtim.tv_sec == other->st_mtim.tv_sec &&
           one->st_mtim.tv_nsec == other->st_mtim.tv_nsec;
}

ModelFile model_file_watch(const char *path) {
    ModelFile file = {0};
    if (path && strcmp(path, "-") != 0 && stat(path, &file.taken) == 0 &&
        S_ISREG(file.taken.st_mode))
        file.path = path;
    return file;
}

bool model_file_changed(ModelFile *file) {
    const struct stat before = file->seen;
    if (!file->path || stat(file->path, &file->seen) != 0 || !is_same(&before, &file->seen) ||
        is_same(&file->seen, &file->taken))
        return false;
    file->taken = file->seen;
    return true;
}
