/* Signals: Ctrl-C becomes a request to stop, and a closed pipe becomes an error. */
#pragma once

void signals_start(void);
/* The signal that has asked the program to stop, or 0. */
int stop_signal(void);
