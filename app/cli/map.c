/* netling map: predictions for every cell of some rasters. */
#include "command.h"
#include "rasters.h"

#include <stdint.h>

static json_t *run(Call *call, const netling_model *model) {
    if (!call->output) {
        refuse(call, NETLING_BAD_OPTION, "map needs a raster to write: add -o OUT.tif");
        return NULL;
    }
    return take_report(call, netling_map(model, call->operands.items + 1, call->operands.count - 1,
                                         call->output, call->options, &call->error));
}

static void print_classes(const json_t *classes) {
    json_t *entries = json_array(), *class = NULL;
    size_t index = 0;
    json_array_foreach (classes, index, class) {
        Phrase code = phrase("%.0f", number_in(class, "code"));
        json_array_append_new(entries,
                              member_is(class, "name", code.text)
                                  ? json_string(code.text)
                                  : json_sprintf("%s for %s", code.text, text_in(class, "name")));
    }
    print_line(stderr, "The classes are %s.", listed(entries).text);
    json_decref(entries);
}

static void print(const Call *call, const json_t *report) {
    if (call->quiet)
        return;
    const json_t *bands = json_object_get(report, "bands");
    const json_t *classes = json_object_get(report, "classes");
    double cells = number_in(report, "cells"), outside = number_in(report, "outside");
    print_line(stderr, "Mapped %s into %s (%s; %s without data).", counted(cells, "cell").text,
               call->output, grid_shape(report).text,
               whole_number(number_in(report, "empty")).text);
    print_line(stderr, "Its %s %s.", json_array_size(bands) == 1 ? "band is" : "bands are",
               listed(bands).text);
    if (json_array_size(classes))
        print_classes(classes);
    else if (cells > 0)
        print_line(stderr, "%s runs %s.", text_of(json_array_get(bands, 0)),
                   value_range(report).text);
    if (outside > 0)
        print_line(stderr, "Flagged %s (%s) as %s (outside = 1): trust %s less.",
                   counted(outside, "cell").text, percentage(outside / cells).text,
                   outside_meaning(report), outside == 1 ? "it" : "them");
    else if (outside == 0)
        print_line(stderr, "Flagged no cell as %s.", outside_meaning(report));
}

const Command MAP = {
    .name = "map",
    .operands = "MODEL [NAME=]RASTER...",
    .least = 2,
    .most = SIZE_MAX,
    .files = 1,
    .purpose = "predict every cell of some rasters",
    .examples = "  netling map zinc.netling dist.tif soil.tif elev=dem.tif -o zinc.tif\n"
                "  netling map zinc.netling layers/*.tif --window 3/16 -o part3.tif\n",
    .output = {.name = "o", .value = "OUT.tif", .help = "the raster to write"},
    .run_with_model = run,
    .print = print,
};
