/* What Netling adds to Jansson. */
#include "base/json.h"

#include <math.h>

json_t *json_measure(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

double json_measure_or(const json_t *number, double otherwise) {
    return json_is_number(number) ? json_number_value(number) : otherwise;
}

char *json_finish(json_t *report, netling_error *error) {
    char *text = report ? json_dumps(report, JSON_COMPACT) : NULL;
    json_decref(report);
    if (!text)
        fail_memory(error);
    return text;
}
