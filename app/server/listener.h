/* The socket that a server listens on. */
#pragma once

#include "netling.h"

typedef struct {
    int socket;
    bool on_loopback;
    char address[128]; /* as a URL, with the port that was picked */
} Listener;

/* `host` is a numeric address, or localhost. No name is looked up. */
bool listener_open(Listener *listener, const char *host, unsigned port, netling_error *error);
