/* netling export: writes a model for other programs to run. */
#include "command.h"
#include "phrase.h"

static json_t *run(Call *call, const netling_model *model) {
    if (!call->output) {
        refuse(call, NETLING_BAD_OPTION, "export needs -o FILE.onnx or -o FILE.c");
        return NULL;
    }
    return take_report(call, netling_export(model, call->output, call->options, &call->error));
}

static void print(const Call *call, const json_t *report) {
    if (call->quiet)
        return;
    print_line(stdout, "Saved %s, which gives %s from %s.", call->output,
               listed(json_object_get(report, "outputs")).text,
               counted((double)json_array_size(json_object_get(report, "inputs")), "input").text);
    if (member_is(report, "format", "c"))
        print_line(stdout, "Call %s_predict; the file's first lines say how.",
                   text_in(report, "prefix"));
}

const Command EXPORT = {
    .name = "export",
    .operands = "MODEL",
    .least = 1,
    .most = 1,
    .files = 1,
    .purpose = "write a model as ONNX, or as one C file",
    .examples = "  netling export yield.netling -o yield.onnx\n"
                "  netling export yield.netling -o yield.c --bare\n",
    .output = {.name = "o", .value = "FILE.onnx|FILE.c", .help = "the file to write"},
    .run_with_model = run,
    .print = print,
};
