/* Writing a file so that it appears whole or not at all. */
#include "base/output.h"

#include "base/arithmetic.h"
#include "base/file.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LONGEST_STEM = 200, NAME_ATTEMPTS = 1000 };

/* Whether `path` is something that a rename must not replace. */
static bool is_written_directly(const char *path) {
    struct stat status;
    Text rest = text_of(path);
    return is_standard(path) || text_skip_any(&rest, "/dev/stdout,/dev/stderr,/dev/fd/") ||
           (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}

static bool fail_output(const Output *output, netling_error *error) {
    return fail_system(error, "write",
                       is_standard(output->path) ? "standard output" : output->path);
}

/* The name ends as the destination's does, since some formats go by the extension. */
static int create_temporary(Output *output) {
    const char *slash = strrchr(output->destination, '/');
    const char *name = slash ? slash + 1 : output->destination;
    const char *stem = name + strlen(name) - size_min(strlen(name), LONGEST_STEM);
    for (int attempt = 0; attempt < NAME_ATTEMPTS; attempt++) {
        char *path =
            arena_format(&output->arena, "%.*s.part-%ld-%d-%s", (int)(name - output->destination),
                         output->destination, (long)getpid(), attempt, stem);
        int descriptor = path ? open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666) : -1;
        if (descriptor >= 0)
            output->temporary = path;
        if (descriptor >= 0 || errno != EEXIST)
            return descriptor;
    }
    return -1;
}

/* A link to the old file, and its permissions, are kept. */
static int open_replacement(Output *output) {
    struct stat old;
    bool replaces = stat(output->path, &old) == 0;
    if (replaces && S_ISDIR(old.st_mode)) {
        errno = EISDIR;
        return -1;
    }
    if (replaces && access(output->path, W_OK) != 0)
        return -1;
    char *resolved = realpath(output->path, NULL);
    output->destination = text_copy(text_of(resolved ? resolved : output->path), &output->arena);
    free(resolved);
    int descriptor = output->destination ? create_temporary(output) : -1;
    if (descriptor >= 0 && replaces)
        (void)fchmod(descriptor, old.st_mode & 0777);
    return descriptor;
}

bool output_open(Output *output, const char *path, netling_error *error) {
    *output = (Output){.path = path};
    if (is_standard(path))
        output->descriptor = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    else if (is_written_directly(path))
        output->descriptor = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    else
        output->descriptor = open_replacement(output);
    if (output->descriptor >= 0) {
        output->is_terminal = isatty(output->descriptor);
        return true;
    }
    fail_output(output, error);
    return output_finish(output, false, error);
}

bool output_write(Output *output, const void *bytes, size_t size, netling_error *error) {
    for (size_t done = 0; done < size;) {
        ssize_t written = write(output->descriptor, (const char *)bytes + done, size - done);
        if (written < 0 && errno != EINTR)
            return fail_output(output, error);
        done += written > 0 ? (size_t)written : 0;
    }
    return true;
}

const char *output_hand_over(Output *output, netling_error *error) {
    if (!output->temporary)
        fail(error, NETLING_SYSTEM, "cannot write %s: this format needs a regular file",
             output->path);
    else
        unlink(output->temporary);
    return output->temporary;
}

bool output_finish(Output *output, bool keep, netling_error *error) {
    if (output->descriptor >= 0 && close(output->descriptor) != 0 && keep)
        keep = fail_output(output, error);
    if (output->temporary && keep && rename(output->temporary, output->destination) != 0)
        keep = fail_output(output, error);
    if (output->temporary && !keep)
        unlink(output->temporary);
    arena_free(&output->arena);
    *output = (Output){.descriptor = -1};
    return keep;
}

static bool find_regular_file(const char *path, int standard, struct stat *status) {
    return (is_standard(path) ? fstat(standard, status) : stat(path, status)) == 0 &&
           S_ISREG(status->st_mode);
}

bool is_same_file(const char *output, const char *input) {
    struct stat written;
    struct stat source;
    return find_regular_file(output, STDOUT_FILENO, &written) &&
           find_regular_file(input, STDIN_FILENO, &source) && written.st_dev == source.st_dev &&
           written.st_ino == source.st_ino;
}

bool netling_check_output(const char *path, const char *const *inputs, size_t input_count,
                          netling_error *error) {
    for (size_t i = 0; i < input_count; i++)
        if (inputs[i] && is_same_file(path, inputs[i]))
            return fail(error, NETLING_BAD_OPTION,
                        "the output would replace the input %s; give it another name", inputs[i]);
    if (is_written_directly(path))
        return true;
    Output trial;
    bool writable = output_open(&trial, path, error);
    output_finish(&trial, false, error);
    return writable;
}
