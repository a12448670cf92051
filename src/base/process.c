/* Running another program, with files for its input and output. */
#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

extern char **environ;

const char *temporary_file(Arena *arena, netling_error *error) {
    const char *folder = getenv("TMPDIR");
    char *path = arena_format(arena, "%s/netling-XXXXXX", folder && *folder ? folder : "/tmp");
    if (!arena_ok(arena, error))
        return NULL;
    const int descriptor = mkstemp(path);
    if (descriptor < 0) {
        fail_system(error, "make", path);
        return NULL;
    }
    close(descriptor);
    return path;
}

/* In a group of its own, so that whatever it starts can be ended with it. Returns an errno. */
static int start(const char *command, const char *input, const char *output, pid_t *child) {
    char *const words[] = {"sh", "-c", (char *)command, NULL};
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t restored;
    sigemptyset(&restored);
    sigaddset(&restored, SIGPIPE);
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &restored);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);
    int cause = posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, input, O_RDONLY, 0);
    if (!cause)
        cause = posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output,
                                                 O_WRONLY | O_TRUNC, 0);
    if (!cause)
        cause = posix_spawn(child, "/bin/sh", &actions, &attributes, words, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return cause;
}

bool process_run(const char *command, const char *input, const char *output, Watch *watch,
                 netling_error *error) {
    enum { PAUSE_NANOSECONDS = 2000000 };
    pid_t child = 0;
    errno = start(command, input, output, &child);
    if (errno)
        return fail_system(error, "run", command);
    int status = 0;
    for (pid_t ended; (ended = waitpid(child, &status, WNOHANG)) != child;) {
        if (ended < 0)
            return fail_system(error, "wait for", command);
        if (!watch_poll(watch))
            kill(-child, SIGKILL);
        nanosleep(&(struct timespec){.tv_nsec = PAUSE_NANOSECONDS}, NULL);
    }
    if (!watch_poll(watch))
        return fail_cancelled(error);
    return status == 0 || fail(error, NETLING_SYSTEM, "`%s` ended with %s %d", command,
                               WIFEXITED(status) ? "status" : "signal",
                               WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status));
}
