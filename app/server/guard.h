/* Who may be answered: the checks of Host, Origin and token. */
#pragma once

#include "http.h"

enum { LONGEST_TOKEN = 256 };

typedef struct {
    bool on_loopback;
    const char *allowed_hosts;
    char token[LONGEST_TOKEN + 1];
} Guard;

/* `token` is NULL to make one. */
bool guard_set_token(Guard *guard, const char *token, netling_error *error);
/* Each replies if it refuses. The first keeps out other sites' pages in the user's browser. */
bool guard_check_site(const Guard *guard, Request *request);
bool guard_check_access(const Guard *guard, Request *request, Access access);

/* Of a numeric address, without brackets. */
bool is_loopback(const char *address);
