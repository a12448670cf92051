/* What the commands that run a server share. A command fills in the settings, adds its routes,
 * calls http_start and launch_announce, waits, calls http_stop, and returns json_null(). */
#pragma once

#include "../cli/command.h"
#include "http.h"

/* From the options of the group "the server", and NETLING_TOKEN. */
HttpSettings launch_settings(const Call *call);
/* Prints `address` as the first line of standard output, and the token if it was made here. */
void launch_announce(const Call *call, const Http *http, const char *address);
/* Pauses for a moment. False once SIGINT or SIGTERM has come; the second is a normal end. */
bool launch_wait(void);

/* The value of an option that is a number, or NaN if it has none. */
double call_number(const Call *call, const char *name);

json_t *run_serve(Call *call);
json_t *run_studio(Call *call);
