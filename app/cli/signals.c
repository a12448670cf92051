/* Signals: Ctrl-C becomes a request to stop, and a closed pipe becomes an error. */
#include "signals.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <time.h>
#include <unistd.h>

static atomic_int caught;
static atomic_long caught_at;
static bool accepted;

/* Asking again a while later forces an exit. Two signals at once, as timeout(1) sends, do not. */
static void note_signal(int number) {
    if (!caught) {
        caught_at = time(NULL);
        caught = number;
    } else if (time(NULL) - caught_at >= 2) {
        _exit(stop_status());
    }
}

void signals_start(void) {
    /* No SA_RESTART, so that a wait for input ends too. */
    struct sigaction stop = {.sa_handler = note_signal};
    sigaction(SIGINT, &stop, NULL);
    sigaction(SIGTERM, &stop, NULL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

int stop_status(void) {
    return caught ? 128 + caught : 0;
}

void signals_accept(void) {
    accepted = true;
}

int exit_status(int otherwise) {
    return caught && !accepted ? stop_status() : otherwise;
}
