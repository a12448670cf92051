/* netling serve: a model behind HTTP. */
#include "launch.h"

static void get_health(Request *request) {
    reply_json(request, 200, json_pack("{ss}", "status", "ok"));
}

json_t *run_serve(Call *call) {
    static const Route ROUTES[] = {{"GET", "/health", get_health, .access = ACCESS_LOCAL}, {0}};
    HttpSettings settings = launch_settings(call);
    settings.routes = ROUTES;
    Http *http = http_start(&settings, &call->error);
    if (!http)
        return NULL;
    launch_announce(call, http, http_address(http));
    while (launch_wait())
        continue;
    http_stop(http);
    return json_null();
}
