/* One request and its reply, as the files behind http.h share it. */
#pragma once

#include "bytes.h"
#include "http.h"
#include "workers.h"

#include <microhttpd.h>

typedef struct {
    Request request; /* first, so that a route's pointer leads back here */
    Http *http;
    struct MHD_Connection *connection;
    const Route *route;
    double started;
    Bytes body;
    size_t charged; /* against the server's budget of memory */
    Job job;
    bool handed_over; /* to a worker */

    unsigned status; /* 0 until there is a reply */
    struct MHD_Response *response;
    size_t reply_size;
    bool reply_is_held; /* in memory of its own */
} Exchange;

static inline Exchange *exchange_of(const Request *request) {
    return (Exchange *)request;
}
