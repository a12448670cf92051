/* netling predict: copies a table with the predictions added. */
#include "command.h"
#include "phrase.h"

static json_t *run(Call *call, const netling_model *model) {
    if (!call->output) {
        refuse(call, NETLING_BAD_OPTION, "with --json, the predictions need a file: add -o OUT");
        return NULL;
    }
    return take_report(call, netling_predict_file(model, call->operands.items[1], call->output,
                                                  call->options, &call->error));
}

static void print(const Call *call, const json_t *report) {
    if (call->quiet)
        return;
    double outside = number_in(report, "outside"), empty = number_in(report, "empty");
    bool to_file = strcmp(call->output, "-") != 0;
    print_line(stderr, "Predicted %s%s%s.", counted(number_in(report, "rows"), "row").text,
               to_file ? " into " : "", to_file ? call->output : "");
    if (outside > 0)
        print_line(stderr, "Flagged %s as %s (outside = 1): trust %s less.",
                   counted(outside, "row").text, outside_meaning(report),
                   outside == 1 ? "it" : "them");
    else if (outside == 0)
        print_line(stderr, "Flagged no row as %s.", outside_meaning(report));
    if (empty > 0)
        print_line(stderr, "Left %s without a prediction, since %s.", counted(empty, "row").text,
                   member_is(report, "kind", "rules")    ? "no rule fires"
                   : member_is(report, "kind", "series") ? "the recent past is unknown"
                                                         : "every input is missing");
}

const Command PREDICT = {
    .name = "predict",
    .operands = "MODEL DATA",
    .least = 2,
    .most = 2,
    .files = 2,
    .purpose = "copy a table, with predictions added",
    .examples = "  netling predict yield.netling new-plots.csv -o predicted.csv\n"
                "  netling predict carbon.netling sites.gpkg --rasters layers/*.tif\n",
    .output = {.name = "o", .value = "OUT", .fallback = "-", .help = "the table to write"},
    .run_with_model = run,
    .print = print,
};
