/* Finding a name in a list, as people retype it. */
#include "table/matcher.h"

#include "base/number.h"
#include "table/numeral.h"

#include <math.h>

/* What all spellings of a name share. `digits` may hold the result. */
static Text loose_key(Text name, char digits[NUMBER_TEXT_SIZE], Arena *arena) {
    name = text_trim(name);
    double value = numeral_value(numeral_of(name), '.');
    if (isnan(value))
        value = numeral_value(numeral_of(name), ',');
    if (!isnan(value))
        return text_between(digits, number_write(digits, value + 0.0));
    const char *folded = text_fold(name, arena);
    return text_of(folded ? folded : "");
}

Matcher *matcher_new(const char *const *names, size_t count, Arena *arena) {
    Matcher *matcher = ARENA_NEW(arena, Matcher, 1);
    size_t *owners = ARENA_NEW(arena, size_t, count);
    Arena scratch = {0};
    for (size_t i = 0; i < count && !arena->failed; i++) {
        char digits[NUMBER_TEXT_SIZE];
        size_t known = matcher->loose.count;
        Text name = text_of(names[i]);
        size_t key = dictionary_add(&matcher->loose, loose_key(name, digits, &scratch), arena);
        if (key != NOT_FOUND)
            owners[key] = key == known ? i : NOT_FOUND;
        dictionary_add(&matcher->exact, name, arena);
        arena->failed |= scratch.failed;
    }
    arena_free(&scratch);
    if (arena->failed)
        return NULL;
    matcher->owners = owners;
    return matcher;
}

size_t matcher_find(const Matcher *matcher, Text name, Arena *scratch) {
    size_t found = dictionary_find(&matcher->exact, text_trim(name));
    if (found != NOT_FOUND || text_valid_length(name) < name.length)
        return found;
    char digits[NUMBER_TEXT_SIZE];
    size_t key = dictionary_find(&matcher->loose, loose_key(name, digits, scratch));
    return key == NOT_FOUND ? NOT_FOUND : matcher->owners[key];
}
