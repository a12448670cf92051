/* The open connections, and a thread that hangs up on those that take too long. */
#include "clients.h"

#include "../cli/clock.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { TICK_MILLISECONDS = 50, LINGER_SECONDS = 2 };

/* Whoever reads the socket then finds it ended, and closes it. */
static void drop(Clients *clients, Client *client) {
    shutdown(client->socket, SHUT_RDWR);
    client->dropped = true;
    clients->count--;
}

static void drop_most_overdue(Clients *clients) {
    Client *found = NULL;
    for (Client *client = clients->first; client; client = client->next)
        if (!client->dropped && (!found || client->deadline < found->deadline))
            found = client;
    if (found)
        drop(clients, found);
}

Client *clients_add(Clients *clients, int socket, double deadline) {
    Client *client = malloc(sizeof *client);
    if (!client)
        return NULL;
    pthread_mutex_lock(&clients->lock);
    *client = (Client){socket, deadline, .next = clients->first, .link = &clients->first};
    if (client->next)
        client->next->link = &client->next;
    clients->first = client;
    if (++clients->count > clients->most)
        drop_most_overdue(clients);
    pthread_mutex_unlock(&clients->lock);
    return client;
}

/* Closing a socket with unread bytes resets it, and the client would lose the reason that it was
 * refused. So a copy stays open for a moment, and what arrives there is thrown away. */
static void linger(Clients *clients, int socket) {
    int copy = clients->lingering_count < MOST_LINGERING ? fcntl(socket, F_DUPFD_CLOEXEC, 0) : -1;
    if (copy < 0)
        return;
    shutdown(copy, SHUT_WR);
    clients->linger_ends[clients->lingering_count] = clock_now() + LINGER_SECONDS;
    clients->lingering[clients->lingering_count++] = (struct pollfd){copy, POLLIN, 0};
}

void clients_remove(Clients *clients, Client *client) {
    pthread_mutex_lock(&clients->lock);
    *client->link = client->next;
    if (client->next)
        client->next->link = client->link;
    clients->count -= !client->dropped;
    if (client->cut_short && !client->dropped)
        linger(clients, client->socket);
    pthread_mutex_unlock(&clients->lock);
    free(client);
}

/* Waits for one tick at most. Only this thread removes what lingers, so the indices hold. */
static void drain(Clients *clients) {
    struct pollfd sockets[MOST_LINGERING];
    pthread_mutex_lock(&clients->lock);
    size_t count = clients->lingering_count;
    memcpy(sockets, clients->lingering, sizeof sockets);
    pthread_mutex_unlock(&clients->lock);
    poll(sockets, count, TICK_MILLISECONDS);
    while (count--) {
        char waste[1 << 16];
        bool ended = sockets[count].revents && read(sockets[count].fd, waste, sizeof waste) <= 0;
        pthread_mutex_lock(&clients->lock);
        if (ended || clock_now() > clients->linger_ends[count]) {
            close(sockets[count].fd);
            size_t last = --clients->lingering_count;
            clients->lingering[count] = clients->lingering[last];
            clients->linger_ends[count] = clients->linger_ends[last];
        }
        pthread_mutex_unlock(&clients->lock);
    }
}

static void *keep_watch(void *context) {
    Clients *clients = context;
    while (clients->running) {
        drain(clients);
        double now = clock_now();
        pthread_mutex_lock(&clients->lock);
        for (Client *client = clients->first; client; client = client->next)
            if (!client->dropped && client->deadline < now)
                drop(clients, client);
        pthread_mutex_unlock(&clients->lock);
    }
    return NULL;
}

bool clients_start(Clients *clients, size_t most) {
    *clients = (Clients){.lock = PTHREAD_MUTEX_INITIALIZER, .most = most, .running = true};
    if (pthread_create(&clients->thread, NULL, keep_watch, clients) != 0)
        clients->running = false;
    return clients->running;
}

void clients_stop(Clients *clients) {
    if (atomic_exchange(&clients->running, false))
        pthread_join(clients->thread, NULL);
    while (clients->lingering_count)
        close(clients->lingering[--clients->lingering_count].fd);
}
