/* netling simulate: Monte Carlo scenarios, as a summary or as maps. */
#include "command.h"
#include "rasters.h"

static const double NOTABLY_OUTSIDE = 0.1;

static json_t *run(Call *call, const netling_model *model) {
    return take_report(call, netling_simulate_file(model, call->operands.items[1], NULL,
                                                   call->output, call->options, &call->error));
}

static const json_t *output_of(const json_t *scenario, size_t output) {
    return json_array_get(json_object_get(scenario, "outputs"), output);
}

static void add_heading(Grid *grid, const char *title, const json_t *distribution) {
    size_t index = 0;
    json_t *item = NULL;
    grid_row(grid);
    grid_cell(grid, "%s", title);
    grid_cell(grid, "mean");
    grid_cell(grid, "±");
    grid_cell(grid, "sd");
    json_array_foreach (json_object_get(distribution, "quantiles"), index, item)
        grid_cell(grid, "%g%%", 100 * number_in(item, "level"));
    json_array_foreach (json_object_get(distribution, "above"), index, item)
        grid_cell(grid, "above %g", number_in(item, "threshold"));
}

static void add_distribution(Grid *grid, const json_t *scenario, const json_t *distribution) {
    size_t index = 0;
    json_t *item = NULL;
    grid_row(grid);
    grid_cell(grid, "%s", text_in(scenario, "name"));
    grid_cell(grid, "%s", figure(number_in(distribution, "mean")).text);
    grid_cell(grid, "%.2g", number_in(distribution, "mean_error"));
    grid_cell(grid, "%s", figure(number_in(distribution, "sd")).text);
    json_array_foreach (json_object_get(distribution, "quantiles"), index, item)
        grid_cell(grid, "%s", figure(number_in(item, "value")).text);
    json_array_foreach (json_object_get(distribution, "above"), index, item)
        grid_cell(grid, "%s", percentage(number_in(item, "chance")).text);
}

static void print_distributions(FILE *stream, const json_t *scenarios, size_t output) {
    const json_t *first = json_array_get(scenarios, 0);
    const char *name = text_in(output_of(first, output), "name");
    Grid grid = {0};
    size_t index = 0;
    json_t *scenario = NULL;
    add_heading(&grid, name, output_of(first, output));
    grid_cell(&grid, "outside");
    json_array_foreach (scenarios, index, scenario) {
        add_distribution(&grid, scenario, output_of(scenario, output));
        grid_cell(&grid, "%s", percentage(number_in(scenario, "outside")).text);
    }
    fputc('\n', stream);
    grid_print(stream, &grid, "lr");
    for (index = 1; index < json_array_size(scenarios); index++) {
        scenario = json_array_get(scenarios, index);
        const json_t *difference = object_in(output_of(scenario, output), "difference");
        if (index == 1)
            add_heading(&grid, phrase("change from %s", text_in(first, "name")).text, difference);
        add_distribution(&grid, scenario, difference);
    }
    if (json_array_size(scenarios) > 1) {
        fputc('\n', stream);
        grid_print(stream, &grid, "lr");
    }
}

static Phrase cause_of(const json_t *share) {
    if (member_is(share, "kind", "error"))
        return phrase("the model's error");
    return phrase(member_is(share, "kind", "rows") ? "rows of %s" : "%s", text_in(share, "name"));
}

/* An estimate can stray a little outside what a share can be. */
static Phrase share_in(const json_t *share, const char *key) {
    const double value = number_in(share, key);
    return isnan(value) ? figure(value) : phrase("%.0f%%", 100 * fabs(fmin(fmax(value, 0), 1)));
}

static void print_shares(FILE *stream, const json_t *scenarios, size_t output) {
    Grid grid = {0};
    size_t index = 0, place = 0;
    json_t *scenario = NULL, *share = NULL;
    json_array_foreach (scenarios, index, scenario) {
        json_array_foreach (json_object_get(output_of(scenario, output), "shares"), place, share) {
            if (!grid.rows) {
                grid_row(&grid);
                grid_cell(&grid, "variance in");
                grid_cell(&grid, "from");
                grid_cell(&grid, "alone");
                grid_cell(&grid, "in all");
            }
            grid_row(&grid);
            grid_cell(&grid, "%s", place ? "" : text_in(scenario, "name"));
            grid_cell(&grid, "%s", cause_of(share).text);
            grid_cell(&grid, "%s", share_in(share, "first").text);
            grid_cell(&grid, "%s", share_in(share, "total").text);
        }
    }
    if (grid.rows) {
        fputc('\n', stream);
        grid_print(stream, &grid, "llr");
    }
}

static void print_warnings(const json_t *scenarios) {
    size_t index = 0;
    json_t *scenario = NULL;
    json_array_foreach (scenarios, index, scenario) {
        const double outside = number_in(scenario, "outside");
        const double empty = number_in(output_of(scenario, 0), "empty");
        if (outside > NOTABLY_OUTSIDE)
            print_line(stderr,
                       "In %s, %s of the draws are outside what the model knows: trust it less.",
                       text_in(scenario, "name"), percentage(outside).text);
        if (empty > 0)
            print_line(stderr, "In %s, left out %s without a prediction.",
                       text_in(scenario, "name"), counted(empty, "draw").text);
    }
}

static void print_bands(const Call *call, const json_t *report) {
    print_line(stderr, "Simulated %s, with %s in each, into %s (%s).",
               counted(number_in(report, "cells"), "cell").text,
               counted(number_in(report, "draws"), "draw").text, call->output,
               grid_shape(report).text);
    Grid grid = {0};
    size_t index = 0;
    json_t *band = NULL;
    json_array_foreach (json_object_get(report, "bands"), index, band) {
        grid_row(&grid);
        grid_cell(&grid, "%zu", index + 1);
        grid_cell(&grid, "%s", text_in(band, "name"));
        grid_cell(&grid, "%s", value_range(band).text);
    }
    grid_print(stderr, &grid, "rl");
}

static void print(const Call *call, const json_t *report) {
    const json_t *scenarios = json_object_get(report, "scenarios");
    if (!scenarios) {
        if (!call->quiet)
            print_bands(call, report);
        return;
    }
    FILE *stream = text_stream(call);
    print_line(stream, "%s, %s the model's own error. ± is the Monte Carlo error of a mean.",
               counted(number_in(report, "draws"), "draw").text,
               json_is_true(json_object_get(report, "model_error")) ? "with" : "without");
    for (size_t output = 0; output_of(json_array_get(scenarios, 0), output); output++) {
        print_distributions(stream, scenarios, output);
        print_shares(stream, scenarios, output);
    }
    fflush(stream);
    if (!call->quiet)
        print_warnings(scenarios);
}

const Command SIMULATE = {
    .name = "simulate",
    .operands = "MODEL SCENARIO.json",
    .least = 2,
    .most = 2,
    .files = 2,
    .purpose = "ask what if: Monte Carlo scenarios, as figures or maps",
    .examples = "  netling simulate yield.netling drought.json --base plots.csv\n"
                "  netling simulate zinc.netling flood.json --rasters layers/*.tif -o flood.tif\n",
    .output = {.name = "o",
               .value = "OUT.tif",
               .help = "the raster to write, for scenarios over rasters"},
    .run_with_model = run,
    .print = print,
};
