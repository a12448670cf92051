/* The start of a command in netling-server, the program that `netling` hands servers over to. */
#include "launch.h"

#include "../cli/clock.h"
#include "../cli/signals.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

/* One thread answers tens of thousands of requests a second. */
enum { MOST_DEFAULT_THREADS = 4 };

json_t *run_in_server(Call *call) {
    return call->command == &STUDIO ? run_studio(call) : run_serve(call);
}

/* The program never sets LC_NUMERIC, so the decimal mark is a point. */
double call_number(const Call *call, const char *name) {
    const char *text = netling_options_get(call->options, name);
    return text ? strtod(text, NULL) : NAN;
}

static const char *given_token(void) {
    const char *token = getenv("NETLING_TOKEN");
    return token && *token ? token : NULL;
}

HttpSettings launch_settings(const Call *call) {
    double threads = call_number(call, "threads");
    if (isnan(threads)) /* half of the CPUs are left for training, and for the clients */
        threads = fmin(ceil((double)sysconf(_SC_NPROCESSORS_ONLN) / 2), MOST_DEFAULT_THREADS);
    return (HttpSettings){
        .host = netling_options_get(call->options, "host"),
        .port = (unsigned)call_number(call, "port"),
        .allowed_hosts = netling_options_get(call->options, "allow-host"),
        .token = given_token(),
        .most_body = (size_t)(call_number(call, "max-body") * (1 << 20)),
        .most_connections = (size_t)call_number(call, "max-connections"),
        .threads = (size_t)threads,
        .idle_seconds = call_number(call, "timeout"),
    };
}

void launch_announce(const Call *call, const Http *http, const char *address) {
    const char *made = given_token() ? NULL : http_token(http);
    if (call->json) {
        json_t *report = json_pack("{ss ss*}", "address", address, "token", made);
        json_dumpf(report, stdout, 0);
        putchar('\n');
        json_decref(report);
    } else {
        print_line(stdout, "%s", address);
        if (made)
            print_line(stdout, "Token: %s", made);
    }
    fflush(stdout);
}

bool launch_wait(void) {
    if (!stop_status())
        clock_pause(0.05);
    if (stop_status() == 128 + SIGTERM)
        signals_accept();
    return !stop_status();
}
