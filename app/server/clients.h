/* The open connections, and a thread that hangs up on those that take too long. A limit on idle
 * time alone would let a client keep its place for ever by sending a byte now and then. */
#pragma once

#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

enum { MOST_LINGERING = 32 };

typedef struct Client {
    int socket;
    _Atomic double deadline; /* on clock_now; infinite while the server is the one at work */
    bool cut_short;          /* it was answered before it had sent everything */
    bool dropped;
    struct Client *next, **link;
} Client;

typedef struct {
    pthread_mutex_t lock;
    Client *first;
    size_t count, most;
    struct pollfd lingering[MOST_LINGERING];
    double linger_ends[MOST_LINGERING];
    size_t lingering_count;
    pthread_t thread;
    atomic_bool running;
} Clients;

bool clients_start(Clients *clients, size_t most);
/* Beyond `most`, it makes room by dropping the client whose time is nearest to its end. */
Client *clients_add(Clients *clients, int socket, double deadline);
/* Call it before the socket is closed. */
void clients_remove(Clients *clients, Client *client);
void clients_stop(Clients *clients);
