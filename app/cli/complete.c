/* What may come next on a command line, from the tables of commands and options. */
#include "complete.h"

#include "arguments.h"
#include "phrase.h"

static void offer(const char *typed, const char *word, const char *meaning) {
    if (strncmp(word, typed, strlen(typed)) == 0)
        printf("%s\t%s\n", word, meaning);
}

/* Each of the words that bars separate, after the first `kept` bytes of what was typed. */
static void offer_choices(const char *typed, int kept, const char *choices) {
    for (int length; *choices; choices += length + (choices[length] == '|')) {
        length = (int)strcspn(choices, "|");
        offer(typed, phrase("%.*s%.*s", kept, typed, length, choices).text, "");
    }
}

static void offer_values(const char *typed, int kept, const netling_option *option) {
    if (option->type == NETLING_CHOICE)
        offer_choices(typed, kept, option->value);
    else if (option->type == NETLING_INPUT || option->type == NETLING_OUTPUT ||
             strstr(option->value, "FILE"))
        puts(":files");
}

static void offer_options(const char *typed, const Command *command) {
    if (command->output.value)
        offer(typed, "-o", command->output.help);
    for (size_t i = 0; any_option_at(i); i++)
        if (command_takes(command, any_option_at(i)))
            offer(typed, phrase("--%s", any_option_at(i)->name).text, any_option_at(i)->help);
}

/* The option that --NAME or --NAME=... stands for, if it takes a value. */
static const netling_option *valued_option(const Command *command, const char *word) {
    if (strncmp(word, "--", 2) != 0)
        return NULL;
    const netling_option *option =
        option_named(command, phrase("%.*s", (int)strcspn(word + 2, "="), word + 2).text);
    return option && option->value ? option : NULL;
}

static void complete_in(const Command *command, char *const *words, size_t count) {
    const char *typed = words[count - 1], *before = words[count - 2];
    const char *equals = strchr(typed, '=');
    if (!strchr(before, '=') && valued_option(command, before))
        offer_values(typed, 0, valued_option(command, before));
    else if (equals && valued_option(command, typed))
        offer_values(typed, (int)(equals + 1 - typed), valued_option(command, typed));
    else if (typed[0] == '-')
        offer_options(typed, command);
    else if (count == 2 && command->operations)
        offer_choices(typed, 0, command->operations);
    else
        puts(":files");
}

void print_completions(char *const *words, size_t count) {
    if (count == 1 || (count == 2 && strcmp(words[0], "help") == 0)) {
        for (size_t i = 0; command_at(i); i++)
            offer(words[count - 1], command_at(i)->name, command_at(i)->purpose);
    } else if (count > 1 && command_named(words[0])) {
        complete_in(command_named(words[0]), words, count);
    }
}
