/* Servers run in a second program, so that no other command waits for their libraries to load.
 * It has the same command line, and lies beside this one. */
#include "command.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

json_t *run_in_server(Call *call) {
    static const char NAME[] = "/netling-server";
    char path[PATH_MAX + sizeof NAME] = "/";
    if (realpath("/proc/self/exe", path)) {
        memcpy(strrchr(path, '/'), NAME, sizeof NAME);
        execv(path, call->typed);
    }
    refuse(call, NETLING_SYSTEM,
           "cannot run %s: %s; it is built where libmicrohttpd and libxml2 are installed", path,
           strerror(errno));
    return NULL;
}
