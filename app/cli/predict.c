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
        print_line(stderr, "Flagged %s as unlike the training data (outside = 1): trust %s less.",
                   counted(outside, "row").text, outside == 1 ? "it" : "them");
    else if (outside == 0)
        print_line(stderr, "Flagged no row as unlike the training data.");
    if (empty > 0)
        print_line(stderr, "Left %s without a prediction, since every input is missing.",
                   counted(empty, "row").text);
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
