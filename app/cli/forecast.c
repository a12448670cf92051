/* netling forecast: continues a time series. */
#include "command.h"
#include "phrase.h"

static json_t *run(Call *call, const netling_model *model) {
    return take_report(call, netling_forecast_file(model, call->operands.items[1], call->output,
                                                   call->options, &call->error));
}

static void print(const Call *call, const json_t *report) {
    if (call->quiet)
        return;
    const bool to_file = strcmp(call->output, "-") != 0;
    double outside = 0;
    size_t index = 0;
    json_t *row = NULL;
    json_array_foreach (json_object_get(report, "rows"), index, row)
        outside += number_of(json_array_get(row, json_array_size(row) - 1));
    print_line(stderr, "Forecast %s of %s%s%s.", counted(number_in(report, "steps"), "step").text,
               listed(json_object_get(report, "targets")).text, to_file ? " into " : "",
               to_file ? call->output : "");
    if (outside > 0)
        print_line(stderr, "Flagged %s as unlike the training data (outside = 1): trust %s less.",
                   counted(outside, "step").text, outside == 1 ? "it" : "them");
}

const Command FORECAST = {
    .name = "forecast",
    .operands = "MODEL DATA",
    .least = 2,
    .most = 2,
    .files = 2,
    .purpose = "continue a time series, with intervals",
    .examples = "  netling forecast flow.netling gauge.csv --steps 14 -o fortnight.csv\n",
    .output = {.name = "o", .value = "OUT", .fallback = "-", .help = "the table to write"},
    .run_with_model = run,
    .print = print,
};
