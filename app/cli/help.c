/* Help, made from the tables of commands and options. */
#include "help.h"

#include "arguments.h"

#include <ctype.h>

enum { PAGE_WIDTH = 80, HELP_COLUMN = 24 };

void print_overview(FILE *stream) {
    print_line(stream, "Netling: small neural networks for tables of measurements.");
    print_heading(stream, "Usage: netling COMMAND ... [OPTIONS]");
    fputc('\n', stream);
    Grid grid = {0};
    for (size_t i = 0; command_at(i); i++) {
        grid_row(&grid);
        grid_cell(&grid, "%s", command_at(i)->name);
        grid_cell(&grid, "%s", command_at(i)->purpose);
    }
    grid_print(stream, &grid, "l");
    fputs("\nExample:\n"
          "  netling fit plots.csv --target yield -o yield.netling\n"
          "  netling predict yield.netling new-plots.csv -o predicted.csv\n"
          "\nSee `netling COMMAND --help` for the options, and `netling --version`.\n",
          stream);
}

/* Fills the right-hand column, starting on a line where `used` columns are taken. */
static void print_wrapped(const char *text, int used) {
    for (bool first = true; *text; first = false) {
        int length = (int)strcspn(text, " ");
        if (used + 1 + length > PAGE_WIDTH || (first && used + 2 > HELP_COLUMN)) {
            putchar('\n');
            used = 0;
        }
        used += printf("%*s%.*s", used < HELP_COLUMN ? HELP_COLUMN - used : 1, "", length, text);
        text += length + (text[length] == ' ');
    }
    putchar('\n');
}

Phrase option_usage(const char *dashes, const netling_option *option) {
    return option->value ? phrase("%s%s %s", dashes, option->name, option->value)
                         : phrase("%s%s", dashes, option->name);
}

static void print_option(const char *dashes, const netling_option *option) {
    int used = printf("  %s", option_usage(dashes, option).text);
    if (option->value && option->fallback)
        print_wrapped(phrase("%s (default %s)", option->help, option->fallback).text, used);
    else
        print_wrapped(option->help, used);
}

void print_help(const Command *command) {
    print_line(stdout, "netling %s: %s.", command->name, command->purpose);
    print_heading(stdout, "Usage: netling %s %s [OPTIONS]", command->name, command->operands);
    printf("\nExample:\n%s", command->examples);
    if (command->output.value) {
        print_heading(stdout, "Output:");
        print_option("-", &command->output);
    }
    const char *group = "";
    for (size_t i = 0; any_option_at(i); i++) {
        const netling_option *option = any_option_at(i);
        if (!command_takes(command, option))
            continue;
        if (strcmp(option->group, group) != 0)
            print_heading(stdout, "%c%s:", toupper(option->group[0]), option->group + 1);
        group = option->group;
        print_option("--", option);
    }
    print_heading(stdout, "In place of a file, - is standard input or output.");
}
