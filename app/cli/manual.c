/* The reference to every command and option, as Markdown or as a man page. */
#include "manual.h"

#include "arguments.h"
#include "help.h"

#include <ctype.h>

/* How each part of the reference is marked up. */
typedef struct {
    void (*section)(const char *title);
    void (*paragraph)(const char *text);
    void (*code)(const char *lines);
    void (*group)(const char *title);
    void (*option)(const char *usage, const netling_option *option);
} Markup;

static Phrase capitalised(const char *text) {
    return phrase("%c%s", toupper(text[0]), text + 1);
}

static Phrase limit(double value) {
    return phrase(value >= 1 && value <= 1e6 ? "%.0f" : "%.4g", value);
}

static Phrase range_of(const netling_option *option) {
    return option->least < option->most
               ? phrase("%s to %s", limit(option->least).text, limit(option->most).text)
               : phrase("%s", "");
}

static const char *default_of(const netling_option *option) {
    return option->value && option->fallback ? option->fallback : "";
}

/* ---- Markdown ---- */

static void markdown_section(const char *title) {
    printf("\n## %s\n", title);
}

static void markdown_paragraph(const char *text) {
    printf("\n%s\n", text);
}

static void markdown_code(const char *lines) {
    printf("\n```text\n%s```\n", lines);
}

static void markdown_group(const char *title) {
    printf("\n| %s | meaning | default | range |\n| --- | --- | --- | --- |\n", title);
}

static void markdown_option(const char *usage, const netling_option *option) {
    fputs("| `", stdout);
    for (; *usage; usage++)
        printf(*usage == '|' ? "\\%c" : "%c", *usage);
    printf("` | %s | %s | %s |\n", option->help, default_of(option), range_of(option).text);
}

/* ---- roff ---- */

/* A plain hyphen may be typeset as a dash, which a shell would not take. */
static void roff_text(const char *text) {
    for (; *text; text++)
        printf(*text == '-' || *text == '\\' ? "\\%c" : "%c", *text);
}

static void roff_request(const char *request, const char *line) {
    printf("%s\n\\&", request);
    roff_text(line);
    putchar('\n');
}

static void roff_section(const char *title) {
    printf(".SH \"");
    for (; *title; title++)
        putchar(toupper(*title));
    puts("\"");
}

static void roff_paragraph(const char *text) {
    roff_request(".PP", text);
}

static void roff_code(const char *lines) {
    puts(".PP\n.EX");
    roff_text(lines);
    puts(".EE");
}

static void roff_group(const char *title) {
    printf(".SS \"%s\"\n", capitalised(title).text);
}

static void roff_option(const char *usage, const netling_option *option) {
    roff_request(".TP\n.B", usage);
    roff_text(option->help);
    if (*default_of(option))
        roff_text(phrase(" (default %s)", option->fallback).text);
    if (*range_of(option).text)
        roff_text(phrase("; from %s", range_of(option).text).text);
    putchar('\n');
}

/* ---- The contents ---- */

/* These are listed once, and not under each of their many commands. */
static bool is_shared(const netling_option *option) {
    return strcmp(option->group, "reading") == 0 || strcmp(option->group, "general") == 0;
}

/* The command's own options, or the shared ones if it is NULL. */
static void list_options(const Markup *markup, const Command *command) {
    const char *group = "";
    for (size_t i = 0; any_option_at(i); i++) {
        const netling_option *option = any_option_at(i);
        if (command ? is_shared(option) || !command_takes(command, option) : !is_shared(option))
            continue;
        if (strcmp(option->group, group) != 0)
            markup->group(group = option->group);
        markup->option(option_usage("--", option).text, option);
    }
}

static void describe_command(const Markup *markup, const Command *command) {
    markup->section(command->name);
    markup->paragraph(phrase("%s.", capitalised(command->purpose).text).text);
    markup->code(phrase("netling %s %s [OPTIONS]\n", command->name, command->operands).text);
    markup->code(command->examples);
    if (command->output.value) {
        markup->group("output");
        markup->option(option_usage("-", &command->output).text, &command->output);
    }
    list_options(markup, command);
}

static void describe_all(const Markup *markup) {
    markup->paragraph("Write --name VALUE or --name=VALUE, before or after the files. A column "
                      "(COL) is a name, or a\nnumber from 1. In place of a file, - is standard "
                      "input or output.");
    for (size_t i = 0; command_at(i); i++)
        describe_command(markup, command_at(i));
    markup->section("Shared options");
    markup->paragraph("Every command takes the general options, and every one that reads a table "
                      "takes those for reading.");
    list_options(markup, NULL);
    markup->section("Exit status");
    markup->paragraph("0 when done, 1 for bad data or a failure, 2 for wrong usage, 130 after "
                      "Ctrl-C, 143 after SIGTERM.");
    markup->section("Environment");
    markup->paragraph("NETLING_ISA forces a set of vector kernels: generic, avx2, avx512 or neon.\n"
                      "NETLING_TOKEN is the token that a server asks for.");
}

void print_reference(void) {
    puts("<!-- Made by `build/netling --reference >docs/reference.md`; do not edit. -->\n"
         "# Reference\n\n| command | does |\n| --- | --- |");
    for (size_t i = 0; command_at(i); i++)
        printf("| [`%1$s`](#%1$s) | %2$s |\n", command_at(i)->name, command_at(i)->purpose);
    describe_all(&(Markup){markdown_section, markdown_paragraph, markdown_code, markdown_group,
                           markdown_option});
}

void print_man_page(void) {
    printf(".TH NETLING 1 \"\" \"Netling %s\"\n"
           ".SH NAME\nnetling \\- small neural networks for tables of measurements\n"
           ".SH SYNOPSIS\n.B netling\n.IR COMMAND \" ... [\" OPTIONS ]\n"
           ".SH DESCRIPTION\n",
           netling_version());
    describe_all(&(Markup){roff_section, roff_paragraph, roff_code, roff_group, roff_option});
}
