/* netling suggest: the cases most worth labelling next. */
#include "command.h"
#include "phrase.h"

static json_t *run(Call *call, const netling_model *model) {
    return take_report(call, netling_suggest_file(model, call->operands.items[1], call->output,
                                                  call->options, &call->error));
}

static void print(const Call *call, const json_t *report) {
    if (call->quiet)
        return;
    const bool to_file = strcmp(call->output, "-") != 0;
    print_line(stderr, "Suggested %s%s%s, from %s (--method %s --sort %s).",
               counted((double)json_array_size(json_object_get(report, "rows")), "case").text,
               to_file ? " into " : "", to_file ? call->output : "",
               counted(number_in(report, "candidates"), "candidate").text,
               text_in(report, "method"), text_in(report, "sort"));
    if (to_file)
        print_line(stderr,
                   "Answer them with `netling label`, or fill them in first with a spreadsheet.");
}

const Command SUGGEST = {
    .name = "suggest",
    .operands = "MODEL DATA",
    .least = 2,
    .most = 2,
    .files = 2,
    .purpose = "propose the cases most worth labelling next",
    .examples = "  netling suggest yield.netling plots.csv -n 20 --pool fields.csv -o next.csv\n"
                "  netling suggest zinc.netling cores.csv --rasters layers/*.tif -o visit.gpkg\n"
                "  netling suggest mix.netling trials.csv --method invert --toward 60\n",
    .output = {.name = "o", .value = "OUT", .fallback = "-", .help = "the table to write"},
    .run_with_model = run,
    .print = print,
};
