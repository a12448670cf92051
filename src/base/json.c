/* What Netling adds to Jansson. */
#include "base/json.h"

#include <math.h>

json_t *json_measure(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

double json_measure_or(const json_t *number, double otherwise) {
    return json_is_number(number) ? json_number_value(number) : otherwise;
}

static void drop(json_t **json) {
    json_decref(*json);
    *json = NULL;
}

void json_push(json_t **array, json_t *item) {
    if (json_array_append_new(*array, item) != 0)
        drop(array);
}

void json_merge(json_t **object, json_t *more) {
    if (json_object_update_new(*object, more) != 0)
        drop(object);
}

json_t *json_strings(const char *const *strings, size_t count) {
    json_t *array = json_array();
    for (size_t index = 0; index < count; index++)
        json_push(&array, json_string(strings[index]));
    return array;
}

char *json_finish(json_t *report, netling_error *error) {
    char *text = report ? json_dumps(report, JSON_COMPACT) : NULL;
    json_decref(report);
    if (!text)
        fail_memory(error);
    return text;
}
