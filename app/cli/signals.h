/* Signals: Ctrl-C becomes a request to stop, and a closed pipe becomes an error. */
#pragma once

void signals_start(void);
/* 0 until a signal asks the program to stop; then the exit status that stands for it. */
int stop_status(void);
/* Makes the stop that was asked for a normal end, as it is for a server. */
void signals_accept(void);
/* That of a stop which was not accepted, else `otherwise`. */
int exit_status(int otherwise);
