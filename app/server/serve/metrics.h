/* Counts and times of requests, in Prometheus's text format. */
#pragma once

#include "../bytes.h"
#include "../http.h"

#include <stdatomic.h>

enum { STATUS_COUNT = 600, BUCKET_COUNT = 12 };

/* Of one route. Zeroed, it is ready. */
typedef struct {
    atomic_size_t statuses[STATUS_COUNT], buckets[BUCKET_COUNT], microseconds;
} Tally;

void tally_add(Tally *tally, unsigned status, double seconds);
/* There is a tally for each route, and the zeroed one at their end has the unmatched requests. */
void write_tallies(Bytes *out, const Route *routes, const Tally *tallies);
void write_metric(Bytes *out, const char *name, const char *type, const char *help, size_t value);
