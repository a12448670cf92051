/* netling show: what a model was made from, how, and how good it is. */
#include "command.h"
#include "phrase.h"
#include "scores.h"
#include "training.h"

#include <time.h>

enum { BAR_WIDTH = 10 };

static json_t *run(Call *call, const netling_model *model) {
    return take_report(call, netling_model_describe(model, &call->error));
}

static Phrase value_in(const json_t *column, const char *key) {
    const json_t *member = json_object_get(column, key);
    double value = number_of(member);
    if (isnan(value))
        return phrase("%s", text_of(member));
    Phrase date = {""};
    struct tm parts;
    if (member_is(column, "type", "date") && fabs(value) < 1e12 &&
        gmtime_r(&(time_t){(time_t)floor(value)}, &parts))
        strftime(date.text, sizeof date.text, "%Y-%m-%d", &parts);
    return *date.text ? date : phrase(fabs(value) < 1e6 ? "%.6g" : "%.12g", value);
}

static Phrase range_of(const json_t *column) {
    const json_t *levels = json_object_get(column, "levels");
    if (json_array_size(levels))
        return listed(levels);
    return phrase("%s to %s", value_in(column, "min").text, value_in(column, "max").text);
}

static Phrase importance_bar(double share) {
    static const char BLOCK[] = "█";
    int blocks = (int)lround(BAR_WIDTH * fmin(fmax(share, 0), 1));
    return phrase("%.*s", blocks * (int)strlen(BLOCK), "██████████");
}

static void add_input(Grid *grid, const json_t *column, bool ranked) {
    grid_row(grid);
    grid_cell(grid, "%s", text_in(column, "name"));
    if (ranked) {
        double share = number_in(column, "importance");
        grid_cell(grid, "%6s %s", percentage(share).text, importance_bar(share).text);
    }
    grid_cell(grid, "%s", value_in(column, "typical").text);
    grid_cell(grid, "%s", range_of(column).text);
}

static void print_inputs(const json_t *columns, const char *ranges) {
    bool ranked = !isnan(number_in(json_array_get(columns, 0), "importance"));
    Grid grid = {0};
    grid_row(&grid);
    grid_cell(&grid, "input");
    if (ranked)
        grid_cell(&grid, "importance");
    grid_cell(&grid, "typical");
    grid_cell(&grid, "%s", ranges);
    size_t index = 0;
    json_t *column = NULL;
    json_array_foreach (columns, index, column)
        add_input(&grid, column, ranked);
    putchar('\n');
    grid_print(stdout, &grid, "l");
}

static void print_origin(const json_t *model) {
    json_t *options = object_in(model, "options"), *value = NULL;
    print_heading(stdout, "Made by Netling %s with %s", text_in(model, "version"),
                  json_object_size(options) ? "these options:" : "the default options.");
    const char *name = NULL;
    json_object_foreach (options, name, value)
        print_line(stdout, "  --%s=%s", name, text_of(value));
}

static void print_rules(const Call *call, const json_t *model) {
    const json_t *rules = json_object_get(model, "rules");
    print_line(stdout, "%s: %s for %s.", call->operands.items[0],
               counted((double)json_array_size(rules), "fuzzy rule").text,
               listed(json_object_get(model, "targets")).text);
    print_inputs(json_object_get(model, "columns"), "range");
    putchar('\n');
    size_t index = 0;
    json_t *rule = NULL;
    json_array_foreach (rules, index, rule)
        print_line(stdout, "  %s: %s", text_in(rule, "name"), text_in(rule, "text"));
}

static void print(const Call *call, const json_t *model) {
    if (member_is(model, "method", "rules")) {
        print_rules(call, model);
        return;
    }
    const json_t *classes = json_object_get(model, "classes");
    print_line(stdout, "%s: %s of %s, fitted to %s.", call->operands.items[0],
               text_in(model, "task"), listed(json_object_get(model, "targets")).text,
               counted(number_in(model, "rows"), "row").text);
    if (json_array_size(classes))
        print_line(stdout, "The classes are %s.", listed(classes).text);
    print_inputs(json_object_get(model, "columns"), "seen in training");
    putchar('\n');
    print_training(stdout, model);
    print_networks(stdout, model);
    print_model_errors(stdout, model);
    print_origin(model);
}

const Command SHOW = {
    .name = "show",
    .operands = "MODEL",
    .least = 1,
    .most = 1,
    .files = 1,
    .purpose = "describe a model: its inputs, networks and errors",
    .examples = "  netling show yield.netling\n",
    .run_with_model = run,
    .print = print,
};
