/* netling inspect: reads a table and reports on it. */
#include "command.h"
#include "inspect.h"

static json_t *run(Call *call) {
    netling_table *table = netling_table_read(call->operands.items[0], call->options, &call->error);
    char *report = table ? netling_table_inspect(table, call->options, &call->error) : NULL;
    netling_table_free(table);
    return take_report(call, report);
}

static void print(const Call *call, const json_t *report) {
    (void)call;
    print_inspection(report);
}

const Command INSPECT = {
    .name = "inspect",
    .operands = "DATA",
    .least = 1,
    .most = 1,
    .files = 1,
    .purpose = "show how a table is read, and what its columns hold",
    .examples = "  netling inspect plots.csv --target yield\n",
    .run = run,
    .print = print,
};
