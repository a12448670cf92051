/* Changing a file so that no kill, crash or second writer can leave it damaged. */
#include "base/durable.h"

#include "base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

static int folder_open(const char *path) {
    char *resolved = realpath(path, NULL);
    char *name = resolved ? resolved : strdup(path);
    const int folder = name ? open(dirname(name), O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    free(name);
    return folder;
}

/* The lock is the folder's, since each change puts a new file in the old one's place. A file system
 * that has no locks still serves one writer. */
int folder_hold(const char *path, netling_error *error) {
    const int folder = folder_open(path);
    if (folder < 0)
        fail_system(error, "open the folder of", path);
    while (folder >= 0 && flock(folder, LOCK_EX) != 0 && errno == EINTR)
        continue;
    return folder;
}

void folder_release(int folder) {
    if (folder >= 0)
        close(folder);
}

static void folder_flush(const char *path) {
    const int folder = folder_open(path);
    if (folder >= 0)
        (void)fsync(folder);
    folder_release(folder);
}

bool file_replace(const char *path, const void *bytes, size_t size, netling_error *error) {
    Output output;
    if (!output_open(&output, path, error))
        return false;
    const bool written = output_write(&output, bytes, size, error) &&
                         (fsync(output.descriptor) == 0 || fail_system(error, "write", path));
    if (!output_finish(&output, written, error))
        return false;
    folder_flush(path);
    return true;
}

bool file_remove(const char *path, netling_error *error) {
    if (unlink(path) != 0)
        return fail_system(error, "remove", path);
    folder_flush(path);
    return true;
}
