/* Counts and times of requests, in Prometheus's text format. */
#include "metrics.h"

#include "../../cli/phrase.h"

/* In seconds. The last bucket has no bound. */
static const double BOUNDS[BUCKET_COUNT - 1] = {2.5e-5, 1e-4, 2.5e-4, 1e-3, 2.5e-3, 0.01,
                                                0.025,  0.1,  0.25,   1,    10};

void tally_add(Tally *tally, unsigned status, double seconds) {
    size_t bucket = 0;
    while (bucket + 1 < BUCKET_COUNT && seconds > BOUNDS[bucket])
        bucket++;
    tally->statuses[status % STATUS_COUNT]++;
    tally->buckets[bucket]++;
    tally->microseconds += (size_t)(seconds * 1e6 + 0.5);
}

static void write_heading(Bytes *out, const char *name, const char *type, const char *help) {
    bytes_format(out, "# HELP netling_%s %s\n# TYPE netling_%s %s\n", name, help, name, type);
}

void write_metric(Bytes *out, const char *name, const char *type, const char *help, size_t value) {
    write_heading(out, name, type, help);
    bytes_format(out, "netling_%s %zu\n", name, value);
}

/* Never from the request, or a client could make any number of series. */
static Phrase labels_of(const Route *route) {
    return phrase("method=\"%s\",path=\"%s\"", route->path ? route->method : "other",
                  route->path ? route->path : "other");
}

static void write_statuses(Bytes *out, const Route *route, const Tally *tally) {
    for (size_t status = 0; status < STATUS_COUNT; status++)
        if (tally->statuses[status])
            bytes_format(out, "netling_requests_total{%s,status=\"%zu\"} %zu\n",
                         labels_of(route).text, status, (size_t)tally->statuses[status]);
}

static void write_times(Bytes *out, const Route *route, const Tally *tally) {
    const Phrase labels = labels_of(route);
    size_t count = 0;
    for (size_t bucket = 0; bucket < BUCKET_COUNT; bucket++) {
        const Phrase bound =
            bucket + 1 < BUCKET_COUNT ? phrase("%g", BOUNDS[bucket]) : phrase("+Inf");
        count += tally->buckets[bucket];
        bytes_format(out, "netling_request_seconds_bucket{%s,le=\"%s\"} %zu\n", labels.text,
                     bound.text, count);
    }
    bytes_format(out,
                 "netling_request_seconds_sum{%s} %.6f\nnetling_request_seconds_count{%s} %zu\n",
                 labels.text, 1e-6 * (double)tally->microseconds, labels.text, count);
}

void write_tallies(Bytes *out, const Route *routes, const Tally *tallies) {
    size_t last = 0;
    while (routes[last].path)
        last++;
    write_heading(out, "requests_total", "counter", "Requests that were answered.");
    for (size_t index = 0; index <= last; index++)
        write_statuses(out, &routes[index], &tallies[index]);
    write_heading(out, "request_seconds", "histogram", "From a request's headers to its answer.");
    for (size_t index = 0; index < last; index++)
        write_times(out, &routes[index], &tallies[index]);
}
