/* Servers run in a second program, so that no other command waits for their libraries to load.
 * It has the same command line, and lies beside this one. */
#include "command.h"

#include <errno.h>
#include <unistd.h>

json_t *run_in_server(Call *call) {
    char path[PATH_MAX];
    if (find_program("netling-server", path))
        execv(path, call->typed);
    refuse(call, NETLING_SYSTEM,
           "cannot run %s: %s; it is built where libmicrohttpd and libxml2 are installed", path,
           strerror(errno));
    return NULL;
}
