/* The names that fit gives its files. */
#include "model_name.h"

#include "report.h"

#include <ctype.h>
#include <stdlib.h>
#include <unistd.h>

#define EXTENSION ".netling"

/* In bytes; together well under the 255 that file systems allow. */
enum { LONGEST_STEM = 120, LONGEST_TARGETS = 80 };

/* Shortens UTF-8 text to at most `bytes`, between two characters. */
static void cut(char *text, size_t bytes) {
    if (strlen(text) <= bytes)
        return;
    while (bytes > 0 && (text[bytes] & 0xC0) == 0x80)
        bytes--;
    text[bytes] = '\0';
}

static Phrase stem_of(const char *path) {
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    if (strchr(path, ':') && access(path, F_OK) != 0)
        return phrase("database"); /* its address may hold a password */
    Phrase stem = phrase("%s", strcmp(path, "-") == 0 ? "stdin" : name);
    char *dot = strrchr(stem.text, '.');
    if (dot && dot > stem.text)
        *dot = '\0';
    cut(stem.text, LONGEST_STEM);
    return stem;
}

/* A column's name may hold slashes or worse, so only its words are kept: "N (mg/l)" is "N_mg_l". */
static Phrase words_of(const char *name) {
    Phrase words = {""};
    size_t length = 0;
    for (bool gap = false; *name && length <= LONGEST_TARGETS; name++) {
        unsigned char byte = (unsigned char)*name;
        if (byte < 0x80 && !isalnum(byte) && !strchr("_-.", byte)) {
            gap = length > 0;
            continue;
        }
        if (gap)
            words.text[length++] = '_';
        words.text[length++] = *name;
        gap = false;
    }
    return words;
}

Phrase default_model_name(const char *data, const json_t *targets) {
    Phrase tail = {""};
    size_t index = 0;
    json_t *target = NULL;
    json_array_foreach (targets, index, target)
        tail = phrase("%s-%s", tail.text, words_of(text_of(target)).text);
    cut(tail.text, LONGEST_TARGETS);
    return phrase("%s%s" EXTENSION, stem_of(data).text, tail.text);
}

char *partial_model_name(const char *model) {
    static const char ENDING[] = ".partial" EXTENSION;
    const char *dot = strrchr(model, '.');
    size_t kept = dot && strcmp(dot, EXTENSION) == 0 ? (size_t)(dot - model) : strlen(model);
    char *name = malloc(kept + sizeof ENDING);
    if (name)
        snprintf(name, kept + sizeof ENDING, "%.*s%s", (int)kept, model, ENDING);
    return name;
}
