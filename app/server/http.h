/* An HTTP server that is safe by default: a table of routes behind limits, checks and a token. */
#pragma once

#include "../cli/terminal.h"
#include "netling.h"

typedef struct Http Http;

/* What a route sees of one request. It lasts until the answer has been sent. */
typedef struct {
    void *service;    /* as in HttpSettings */
    const char *rest; /* the part of the path that the route's * stands for, decoded; else "" */
    const char *body; /* terminated; empty if the route has `receive` */
    size_t size;      /* of the body, or of what `receive` has had before this call */
    void *state;      /* the route's own, NULL at first */
} Request;

typedef enum {
    ACCESS_TOKEN, /* always needs the token: whatever changes state */
    ACCESS_LOCAL, /* needs it unless the server listens on loopback */
    ACCESS_OPEN,  /* never does: only for fixed files that hold no data */
} Access;

/* Routes run on several threads at once. The first that matches is taken. */
typedef struct {
    const char *method; /* GET also serves HEAD */
    const char *path;   /* a * at its end stands for anything */
    /* Must reply. It holds up other connections meanwhile, unless the route is `slow`. */
    void (*answer)(Request *request);
    Access access;
    bool slow;        /* it may wait or work for long, so one of a few workers runs it */
    size_t most_body; /* in bytes; 0 for the server's limit */

    /* Optional: takes the body piece by piece, before `answer`. It replies only to refuse. */
    void (*receive)(Request *request, const char *bytes, size_t size);
    /* Optional: frees a state that is not NULL, however the request ended. */
    void (*release)(void *state);
} Route;

typedef struct {
    const char *host;          /* a numeric address, or localhost */
    unsigned port;             /* 0 for a free one */
    const char *allowed_hosts; /* other names that clients may use, with commas between; or NULL */
    const char *token;         /* NULL to make one */
    size_t most_body, most_connections, threads;
    double idle_seconds;

    const Route *routes; /* they end with a zeroed one */
    void *service;
    /* Optional: hears of each answer. `route` is NULL where none matched. */
    void (*observe)(void *service, const Route *route, unsigned status, double seconds);
} HttpSettings;

/* What the settings point to must outlive the server. */
Http *http_start(const HttpSettings *settings, netling_error *error);
const char *http_address(const Http *http); /* http://127.0.0.1:8080 */
const char *http_token(const Http *http);
/* Finishes the requests in hand, for a few seconds at most, and frees the server. */
void http_stop(Http *http);

/* Both give NULL for one that is absent. */
const char *request_header(const Request *request, const char *name);
const char *request_query(const Request *request, const char *name);

/* Only the first reply to a request counts. This one takes over `bytes`, which came from malloc,
 * or are NULL because memory ran out. */
void reply(Request *request, unsigned status, const char *type, char *bytes, size_t size);
void reply_static(Request *request, const char *type, const void *bytes, size_t size);
/* Sends a whole file, and closes the descriptor. */
void reply_file(Request *request, const char *type, int descriptor);
/* Takes over `json`. */
void reply_json(Request *request, unsigned status, json_t *json);
/* Adds a header to the reply that was made, or replaces one. */
void reply_header(Request *request, const char *name, const char *value);

/* These answer {"error": MESSAGE}, and return false. The second adds "row" and "field" where the
 * error has them, and has the status 400 unless the fault is the server's. */
bool reply_error(Request *request, unsigned status, const char *format, ...) PRINTF_LIKE(3);
bool reply_failure(Request *request, const netling_error *error);

/* The body as a JSON object or array, within limits on nesting and on the count of its parts.
 * Otherwise it replies, and gives NULL. */
json_t *request_json(Request *request);
