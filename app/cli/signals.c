/* Signals: Ctrl-C becomes a request to stop, and a closed pipe becomes an error. */
#include "signals.h"

#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>

static atomic_int caught;

static void note_signal(int number) {
    caught = number;
}

void signals_start(void) {
    /* No SA_RESTART, so that a wait for input ends too. */
    struct sigaction stop = {.sa_handler = note_signal};
    sigaction(SIGINT, &stop, NULL);
    sigaction(SIGTERM, &stop, NULL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

int stop_signal(void) {
    return caught;
}
