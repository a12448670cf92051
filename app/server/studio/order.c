/* From what the page asks for to a command line, with every file that it names checked. */
#include "../../cli/model_name.h"
#include "studio.h"

#include <unistd.h>

/* The commands that the page may run, with a letter for each operand: a file, a name, scenarios or
 * a raster. The last letter stands for any further operands. */
static const char *const COMMANDS[][2] = {
    {"inspect", "f"},   {"fit", "f"},      {"show", "f"},    {"predict", "f"},
    {"score", "f"},     {"curve", "fn"},   {"report", "f"},  {"map", "fr"},
    {"simulate", "fs"}, {"forecast", "f"}, {"suggest", "f"}, {"study", "f"},
};

/* These run a program, or can reach files that they do not name as such. */
static const char *const BARRED[] = {"oracle", "sql", "co", "snapshots", "snapshot-every"};

typedef struct {
    Request *request;
    const Folder *folder;
    const Command *command;
    bool replace;
    json_t *words;
} Order;

static bool add_word(Order *order, json_t *word) {
    return json_array_append_new(order->words, word) == 0 ||
           reply_error(order->request, 500, "out of memory");
}

const char *guard_for(const char *path) {
    return *path == '-' || strchr(path, ':') ? "./" : "";
}

static bool check_input(const Order *order, const char *path) {
    return folder_check_input(order->folder, order->request, path);
}

static bool check_result(const Order *order, const char *path) {
    const char *dot = strrchr(path, '.');
    if (!dot || strchr(dot, '/'))
        return reply_error(order->request, 400, "\"%s\" needs an ending, such as .csv", path);
    return folder_check_output(order->folder, order->request, path, order->replace);
}

/* A fit that is stopped saves its model under another name. */
static bool check_partial_model(const Order *order, const char *path) {
    char *partial = partial_model_name(path);
    const bool ok =
        partial ? check_result(order, partial) : reply_error(order->request, 500, "out of memory");
    free(partial);
    return ok;
}

/* A raster in XML, such as a VRT, names other files, which may lie anywhere. */
static bool check_not_xml(const Order *order, const char *path) {
    char start[2048] = "";
    FILE *file = fopen(path, "re");
    if (file) {
        start[fread(start, 1, sizeof start - 1, file)] = '\0';
        fclose(file);
    }
    return (*start != '<' && !strstr(start, "<VRTDataset")) ||
           reply_error(order->request, 403,
                       "\"%s\" only points to other files; convert it to a GeoTIFF, or use the "
                       "command line",
                       path);
}

/* A path that is relative to the folder of the file `origin`. */
static bool check_beside(const Order *order, const char *origin, const char *file, bool is_raster) {
    const char *slash = strrchr(origin, '/');
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%.*s%s", slash ? (int)(slash + 1 - origin) : 0, origin, file);
    return check_input(order, path) && (!is_raster || check_not_xml(order, path));
}

/* [NAME=]FILE, which must not be open to another reading. */
static bool check_raster(const Order *order, const char *origin, const char *raster) {
    const char *file = strchr(raster, '=') ? strchr(raster, '=') + 1 : raster;
    if (strchr(raster, ',') || strpbrk(file, "=:") || (file != raster && access(raster, F_OK) == 0))
        return reply_error(order->request, 400, "\"%s\": rename it without , = or :", raster);
    return check_beside(order, origin, file, true);
}

/* Scenarios may name tables and rasters beside their own file. */
static bool check_named_files(const Order *order, const char *origin, json_t *json) {
    const char *key = NULL;
    size_t index = 0;
    json_t *part = NULL;
    bool ok = true;
    json_array_foreach (json_object_get(json, "rasters"), index, part)
        ok = ok && check_raster(order, origin, text_of(part));
    json_array_foreach (json, index, part)
        ok = ok && check_named_files(order, origin, part);
    json_object_foreach (json, key, part) {
        const bool is_table =
            json_is_string(part) && (strcmp(key, "base") == 0 || strcmp(key, "resample") == 0);
        ok = ok && (is_table ? check_beside(order, origin, text_of(part), false)
                             : check_named_files(order, origin, part));
    }
    return ok;
}

/* As the library reads them, which is past a byte order mark. */
static json_t *read_scenarios(const char *path, json_error_t *flaw) {
    *flaw = (json_error_t){.line = 1, .text = "it cannot be read"};
    FILE *file = fopen(path, "re");
    if (!file)
        return NULL;
    char mark[3];
    const bool is_marked =
        fread(mark, sizeof mark, 1, file) && memcmp(mark, "\ufeff", sizeof mark) == 0;
    json_t *json = is_marked || fseek(file, 0, SEEK_SET) == 0
                       ? json_loadf(file, JSON_DECODE_INT_AS_REAL, flaw)
                       : NULL;
    fclose(file);
    return json;
}

static bool check_scenarios(const Order *order, const char *path) {
    if (!check_input(order, path))
        return false;
    json_error_t flaw;
    json_t *json = read_scenarios(path, &flaw);
    const bool ok =
        json ? check_named_files(order, path, json)
             : reply_error(order->request, 400, "%s, line %d: %s", path, flaw.line, flaw.text);
    json_decref(json);
    return ok;
}

static bool add_operand(Order *order, char kind, const char *text) {
    const bool ok = kind == 'n'   ? true
                    : kind == 'r' ? check_raster(order, "", text)
                    : kind == 's' ? check_scenarios(order, text)
                                  : check_input(order, text);
    return ok &&
           add_word(order, json_sprintf("%s%s", strchr("fs", kind) ? guard_for(text) : "", text));
}

const netling_option *allowed_option(const Command *command, const char *name) {
    for (size_t index = 0; index < sizeof BARRED / sizeof *BARRED; index++)
        if (strcmp(name, BARRED[index]) == 0)
            return NULL;
    const netling_option *option = NULL;
    for (size_t index = 0; (option = netling_option_at(index)); index++)
        if (strcmp(option->name, name) == 0 && command_takes(command, option))
            break;
    return option;
}

bool is_offered(const netling_option *option) {
    for (size_t index = 0; index < sizeof COMMANDS / sizeof *COMMANDS; index++)
        if (command_takes(&(Command){.name = COMMANDS[index][0]}, option))
            return true;
    return command_takes(&LABEL, option);
}

static bool is_number(const char *text) {
    char *end = NULL;
    return isfinite(strtod(text, &end)) && !*end && !text[strspn(text, "0123456789.")];
}

static bool add_option(Order *order, const char *name, const char *value) {
    const netling_option *option = allowed_option(order->command, name);
    if (!option)
        return reply_error(order->request, 400, "the workbench does not take --%s for %s", name,
                           order->command->name);
    const bool is_raster = strcmp(name, "rasters") == 0 || strcmp(name, "map") == 0;
    const bool is_input = option->type == NETLING_INPUT && !is_raster &&
                          !(strcmp(name, "control") == 0 && is_number(value));
    const bool is_output = option->type == NETLING_OUTPUT;
    return (!is_raster || check_raster(order, "", value)) &&
           (!is_input || check_input(order, value)) && (!is_output || check_result(order, value)) &&
           add_word(order, json_sprintf("--%s=%s%s", name,
                                        is_input || is_output ? guard_for(value) : "", value));
}

const char *option_item(const json_t *value, size_t index) {
    if (json_is_array(value))
        return index < json_array_size(value) ? text_of(json_array_get(value, index)) : NULL;
    return index ? NULL : text_of(value);
}

static bool add_options(Order *order, json_t *options) {
    const char *name = NULL;
    json_t *value = NULL;
    bool ok = true;
    json_object_foreach (options, name, value) {
        for (size_t index = 0; ok && option_item(value, index); index++)
            ok = add_option(order, name, option_item(value, index));
    }
    return ok;
}

static const char *find_command(Order *order, const char *name) {
    order->command = command_named(name);
    for (size_t index = 0; order->command && index < sizeof COMMANDS / sizeof *COMMANDS; index++)
        if (strcmp(COMMANDS[index][0], name) == 0)
            return COMMANDS[index][1];
    return NULL;
}

static bool add_output(Order *order, const char *path) {
    return check_result(order, path) &&
           (order->command != &FIT || check_partial_model(order, path)) &&
           add_word(order, json_string("-o")) &&
           add_word(order, json_sprintf("%s%s", guard_for(path), path));
}

static bool add_words(Order *order, const json_t *json) {
    const char *name = text_in(json, "command"), *output = text_in(json, "output");
    const char *kinds = find_command(order, name);
    if (!kinds)
        return reply_error(order->request, 400, "the workbench has no command \"%s\"", name);
    if (!*output && order->command == &FIT) /* its default name might be taken */
        return reply_error(order->request, 400, "a model needs a name");
    bool ok = add_word(order, json_string("netling")) && add_word(order, json_string(name)) &&
              add_word(order, json_string("--json")) &&
              add_options(order, json_object_get(json, "options")) &&
              (!*output || add_output(order, output)) && add_word(order, json_string("--"));
    const json_t *operands = json_object_get(json, "operands");
    for (size_t index = 0; ok && index < json_array_size(operands); index++, kinds += !!kinds[1])
        ok = add_operand(order, *kinds, text_of(json_array_get(operands, index)));
    return ok;
}

json_t *words_of_order(Request *request, const json_t *order) {
    Order parsed = {request, &studio_of(request)->folder, NULL,
                    json_is_true(json_object_get(order, "replace")), json_array()};
    if (add_words(&parsed, order))
        return parsed.words;
    json_decref(parsed.words);
    return NULL;
}
