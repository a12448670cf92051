/* netling import: makes a model of another tool's file. */
#include "command.h"
#include "model_name.h"
#include "phrase.h"

static json_t *run(Call *call) {
    Phrase name = default_model_name(call->operands.items[0], NULL);
    const char *path = call->output ? call->output : name.text;
    if (!check_model_output(call) || !check_output(call, path))
        return NULL;
    netling_model *model = netling_import(call->operands.items[0], call->options, &call->error);
    json_t *report = model && netling_model_save(model, path, &call->error)
                         ? take_report(call, netling_model_describe(model, &call->error))
                         : NULL;
    netling_model_free(model);
    if (report && name_model(call, report, path))
        return report;
    json_decref(report);
    return NULL;
}

static void print(const Call *call, const json_t *report) {
    if (call->quiet || member_is(report, "model", "-"))
        return;
    print_line(stdout, "Imported a model of %s from %s.",
               listed(json_object_get(report, "targets")).text,
               listed(json_object_get(report, "inputs")).text);
    print_line(stdout, "Saved %s", text_in(report, "model"));
}

const Command IMPORT = {
    .name = "import",
    .operands = "FILE",
    .least = 1,
    .most = 1,
    .files = 1,
    .purpose = "make a model of a network saved by FANN, or of fuzzy rules",
    .examples = "  netling import robot.net -o robot.netling\n"
                "  netling import xor.net --inputs left,right --target either\n"
                "  netling import habitat.fcl -o habitat.netling\n",
    .output = {.name = "o", .value = "MODEL", .help = "the model file; else STEM.netling"},
    .run = run,
    .print = print,
};
