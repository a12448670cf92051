/* netling curve: the prediction along one input, or over two, with the others held still. */
#include "command.h"

#include <stdlib.h>

static json_t *run(Call *call, const netling_model *model) {
    const char *input = call->operands.items[1];
    const char *second = call->operands.count > 2 ? call->operands.items[2] : NULL;
    if (call->output &&
        !netling_curve(model, input, second, call->output, call->options, &call->error))
        return NULL;
    if (!call->json)
        return json_null();
    /* Printed as it comes: parsing and indenting a surface takes longer than predicting it. */
    char *points = netling_curve_json(model, input, second, call->options, &call->error);
    if (!points)
        return NULL;
    puts(points);
    free(points);
    return json_null();
}

const Command CURVE = {
    .name = "curve",
    .operands = "MODEL INPUT [INPUT2]",
    .least = 2,
    .most = 3,
    .files = 1,
    .purpose = "tabulate the prediction along one or two inputs",
    .examples = "  netling curve yield.netling nitrogen --at soil=clay -o curve.csv\n",
    .output = {.name = "o", .value = "OUT", .fallback = "-", .help = "the table to write"},
    .run_with_model = run,
};
