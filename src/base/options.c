/* Setting options by name, checked against the table, and reading them back. */
#include "base/options.h"

#include "base/error.h"
#include "base/number.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

netling_options *netling_options_new(netling_error *error) {
    netling_options *options = calloc(1, sizeof *options);
    if (!options)
        fail_memory(error);
    return options;
}

void netling_options_free(netling_options *options) {
    for (size_t id = 0; options && id < OPTION_COUNT; id++)
        free(options->given[id]);
    free(options);
}

void netling_options_watch(netling_options *options, netling_watcher *watcher, void *context) {
    options->watcher = watcher;
    options->watcher_context = context;
}

/* Where `word` stands in "a|b|c", in any letter case, or NULL. */
static const char *find_choice(const char *choices, const char *word) {
    for (size_t length; *choices; choices += length + (choices[length] == '|')) {
        length = strcspn(choices, "|");
        if (length == strlen(word) && strncasecmp(choices, word, length) == 0)
            return choices;
    }
    return NULL;
}

static bool check_number(const netling_option *option, const char *text, netling_error *error) {
    bool whole = option->type == NETLING_INTEGER;
    double value = 0;
    if (number_parse(text, &value) && value >= option->least && value <= option->most &&
        (!whole || value == floor(value)))
        return true;
    return fail(error, NETLING_BAD_OPTION, "--%s takes a %s from %g to %g, not \"%s\"",
                option->name, whole ? "whole number" : "number", option->least, option->most, text);
}

static bool store(char **slot, bool append, const char *text, size_t length, netling_error *error) {
    size_t kept = append && *slot ? strlen(*slot) + 1 : 0;
    char *grown = realloc(*slot, kept + length + 1);
    if (!grown)
        return fail_memory(error);
    if (kept)
        grown[kept - 1] = ',';
    memcpy(grown + kept, text, length);
    grown[kept + length] = '\0';
    *slot = grown;
    return true;
}

/* OPTION_COUNT for an unknown name. */
static OptionId option_named(const char *name) {
    OptionId id = 0;
    while (id < OPTION_COUNT && strcmp(netling_option_at(id)->name, name) != 0)
        id++;
    return id;
}

const char *netling_options_get(const netling_options *options, const char *name) {
    OptionId id = option_named(name);
    return id < OPTION_COUNT ? option_text(options, id) : NULL;
}

/* Two commands may each have a choice of one name. Returns the later, or NULL. */
static const netling_option *twin_of(OptionId *id) {
    const char *name = netling_option_at(*id)->name;
    while (++*id < OPTION_COUNT && strcmp(netling_option_at(*id)->name, name) != 0)
        continue;
    return netling_option_at(*id);
}

/* Between twins, the word says whose it is. */
static const char *check_choice(OptionId *id, const char *value, netling_error *error) {
    const netling_option *option = netling_option_at(*id);
    const char *choices = option->type == NETLING_FLAG ? "yes|no" : option->value;
    const char *text = find_choice(choices, value);
    const netling_option *twin = text ? NULL : twin_of(id);
    text = twin ? find_choice(twin->value, value) : text;
    if (!text && twin)
        fail(error, NETLING_BAD_OPTION, "--%s takes %s for %s, or %s for %s, not \"%s\"",
             option->name, choices, option->commands, twin->value, twin->commands, value);
    else if (!text)
        fail(error, NETLING_BAD_OPTION, "--%s takes %s, not \"%s\"", option->name, choices, value);
    return text;
}

bool netling_options_set(netling_options *options, const char *name, const char *value,
                         netling_error *error) {
    OptionId id = option_named(name);
    const netling_option *option = netling_option_at(id);
    if (!option)
        return fail(error, NETLING_BAD_OPTION, "there is no option --%s", name);
    if (!value || !*value)
        return fail(error, NETLING_BAD_OPTION, "--%s needs a value", name);

    const char *text = value;
    if (option->type == NETLING_FLAG || option->type == NETLING_CHOICE) {
        text = check_choice(&id, value, error);
        if (!text)
            return false;
    } else if (option->type == NETLING_INTEGER || option->type == NETLING_NUMBER) {
        if (!check_number(option, value, error))
            return false;
    }
    return store(&options->given[id], option->type == NETLING_LIST, text, strlen(value), error);
}

void option_unset(netling_options *options, OptionId id) {
    free(options->given[id]);
    options->given[id] = NULL;
}

bool option_given(const netling_options *options, OptionId id) {
    return options && options->given[id];
}

const char *option_text(const netling_options *options, OptionId id) {
    return option_given(options, id) ? options->given[id] : netling_option_at(id)->fallback;
}

bool option_is(const netling_options *options, OptionId id, const char *word) {
    const char *text = option_text(options, id);
    return text && strcmp(text, word) == 0;
}

bool option_flag(const netling_options *options, OptionId id) {
    return option_is(options, id, "yes");
}

double option_number_or(const netling_options *options, OptionId id, double otherwise) {
    const char *text = option_text(options, id);
    double value = 0;
    return text && number_parse(text, &value) ? value : otherwise;
}

double option_number(const netling_options *options, OptionId id) {
    return option_number_or(options, id, 0);
}

size_t option_size(const netling_options *options, OptionId id) {
    return (size_t)option_number(options, id);
}
