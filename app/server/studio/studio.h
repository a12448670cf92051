/* The workbench's server. It keeps files, and runs the commands that its page shows. */
#pragma once

#include "../../cli/command.h"
#include "folder.h"
#include "runs.h"

#include <stdatomic.h>

/* What the page remembers between launches. */
#define MEMORY_FILE ".netling-studio.json"

typedef struct {
    Folder folder;
    Runs runs;
    char data[PATH_MAX]; /* the table to open first, or "" */
    _Atomic(const char *) token;
    char ticket[33]; /* which the browser that is opened trades for the token, once */
    atomic_bool ticket_is_valid;
} Studio;

static inline Studio *studio_of(const Request *request) {
    return request->service;
}

/* files.c: the routes for files. */
void answer_listing(Request *request);
void answer_download(Request *request);
void receive_upload(Request *request, const char *bytes, size_t size);
void answer_upload(Request *request);
void answer_memory(Request *request);
void release_upload(void *state);

/* order.c: the words of the command line that the page asks for; else it replies, and gives NULL.
 * An order has `command`, `operands`, `options`, `output` and `replace`. */
json_t *words_of_order(Request *request, const json_t *order);
/* NULL unless the command takes it, and the page may give it. */
const netling_option *allowed_option(const Command *command, const char *name);
/* Whether one of the page's commands takes it. Another's option may have the same name. */
bool is_offered(const netling_option *option);
/* An option's value is one text, or a list of them. NULL past the last. */
const char *option_item(const json_t *value, size_t index);
/* What to put before a path, lest it be taken for standard input, an option or a database. */
const char *guard_for(const char *path);

/* labels.c */
void answer_labels(Request *request);
