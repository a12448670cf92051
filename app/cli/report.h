/* Reading the library's JSON reports. A member that is absent or null reads as NaN or "". */
#pragma once

#include <jansson.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static inline double number_of(const json_t *number) {
    return json_is_number(number) ? json_number_value(number) : NAN;
}

static inline double number_in(const json_t *object, const char *key) {
    return number_of(json_object_get(object, key));
}

static inline const char *text_of(const json_t *string) {
    return json_is_string(string) ? json_string_value(string) : "";
}

static inline const char *text_in(const json_t *object, const char *key) {
    return text_of(json_object_get(object, key));
}

static inline bool member_is(const json_t *object, const char *key, const char *word) {
    return strcmp(text_in(object, key), word) == 0;
}

/* What the outside flag says of a row or a cell, for a report from predict or map. */
static inline const char *outside_meaning(const json_t *report) {
    return member_is(report, "kind", "rules") ? "beyond the rules" : "unlike the training data";
}

/* NULL unless the member is an object. */
static inline json_t *object_in(const json_t *object, const char *key) {
    json_t *member = json_object_get(object, key);
    return json_is_object(member) ? member : NULL;
}

/* A message may quote bytes that are not UTF-8, or be cut within a character. */
static inline json_t *message_json(const char *text) {
    json_t *json = json_string(text);
    char *plain = json ? NULL : strdup(text);
    for (char *byte = plain; byte && *byte; byte++)
        *byte = *byte & 0x80 ? '?' : *byte;
    json = plain ? json_string(plain) : json;
    free(plain);
    return json;
}
