/* The library's version, which the build supplies. */
#include "netling.h"

const char *netling_version(void) {
    return NETLING_VERSION;
}
