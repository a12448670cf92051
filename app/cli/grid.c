/* netling grid: prepares rasters, or says what they hold. */
#include "command.h"
#include "rasters.h"

#include <stdint.h>

enum { MOST_CODES_SHOWN = 20 };

static json_t *run(Call *call) {
    return take_report(call, netling_grid(call->operands.items[0], call->operands.items + 1,
                                          call->operands.count - 1, call->output, call->options,
                                          &call->error));
}

static void print_codes(const json_t *layer) {
    const json_t *codes = json_object_get(layer, "codes");
    if (!json_array_size(codes) || json_array_size(codes) > MOST_CODES_SHOWN)
        return;
    Grid grid = {0};
    size_t index = 0;
    json_t *code = NULL;
    json_array_foreach (codes, index, code) {
        grid_row(&grid);
        grid_cell(&grid, "%.0f", number_in(code, "code"));
        grid_cell(&grid, "%s",
                  percentage(number_in(code, "cells") / number_in(layer, "cells")).text);
        grid_cell(&grid, "%s", text_in(code, "name"));
    }
    print_line(stdout, "  The values of %s:", text_in(layer, "name"));
    grid_print(stdout, &grid, "rrl");
}

static void print_layers(const json_t *layers) {
    static const char *const HEADINGS[] = {"layer", "type", "with data", "min", "max", "mean"};
    Grid grid = {0};
    grid_row(&grid);
    for (size_t column = 0; column < sizeof HEADINGS / sizeof *HEADINGS; column++)
        grid_cell(&grid, "%s", HEADINGS[column]);
    size_t index = 0;
    json_t *layer = NULL;
    json_array_foreach (layers, index, layer) {
        bool is_scaled = number_in(layer, "scale") != 1 || number_in(layer, "offset") != 0;
        grid_row(&grid);
        grid_cell(&grid, "%s", text_in(layer, "name"));
        grid_cell(&grid, "%s%s", text_in(layer, "type"), is_scaled ? ", scaled" : "");
        grid_cell(&grid, "%s", whole_number(number_in(layer, "cells")).text);
        for (size_t column = 3; column < sizeof HEADINGS / sizeof *HEADINGS; column++)
            grid_cell(&grid, "%s", figure(number_in(layer, HEADINGS[column])).text);
    }
    grid_print(stdout, &grid, "llr");
    json_array_foreach (layers, index, layer)
        print_codes(layer);
}

static void print_raster(const json_t *raster, const json_t *first) {
    static const char *const DIFFERENCES[][2] = {{"shifted", "It has another extent than"},
                                                 {"resampled", "It has other cells than"},
                                                 {"reprojected", "It is in another system than"},
                                                 {"apart", "It does not overlap"}};
    double edges[4];
    for (size_t side = 0; side < 4; side++)
        edges[side] = number_of(json_array_get(json_object_get(raster, "extent"), side));
    print_line(stdout, "%s: %s, %s", text_in(raster, "file"), text_in(raster, "format"),
               grid_shape(raster).text);
    print_line(stdout, "  x %.9g to %.9g, y %.9g to %.9g in %s", edges[0], edges[2], edges[1],
               edges[3], *text_in(raster, "crs") ? text_in(raster, "crs") : "no named system");
    for (size_t index = 0; index < sizeof DIFFERENCES / sizeof *DIFFERENCES; index++)
        if (member_is(raster, "alignment", DIFFERENCES[index][0]))
            print_line(stdout, "  %s %s.", DIFFERENCES[index][1], text_in(first, "file"));
    print_layers(json_object_get(raster, "layers"));
}

static void print(const Call *call, const json_t *report) {
    const json_t *rasters = json_object_get(report, "rasters");
    for (size_t index = 0; index < json_array_size(rasters); index++) {
        fputs(index ? "\n" : "", stdout);
        print_raster(json_array_get(rasters, index), json_array_get(rasters, 0));
    }
    if (!rasters && !call->quiet)
        print_line(stderr, "Wrote %s (%s; %s without data), with values %s.", call->output,
                   grid_shape(report).text, whole_number(number_in(report, "empty")).text,
                   value_range(report).text);
}

const Command GRID = {
    .name = "grid",
    .operands = "OPERATION INPUT...",
    .least = 2,
    .most = SIZE_MAX,
    .operations = "info|distance|interpolate|slope|aspect|focal|reclass|blend",
    .purpose = "prepare rasters as inputs, or say what they hold",
    .examples = "  netling grid info dem.tif soil.tif\n"
                "  netling grid distance rivers.gpkg --like dem.tif -o river.tif\n"
                "  netling grid interpolate gauges.csv --target rain --like dem.tif -o rain.tif\n"
                "  netling grid slope dem.tif -o slope.tif\n"
                "  netling grid aspect dem.tif --as northness -o northness.tif\n"
                "  netling grid focal dem.tif --statistic sd --radius 200 -o roughness.tif\n"
                "  netling grid reclass cover.tif --rules 40:44=1,:=0 -o forest.tif\n"
                "  netling grid blend dem.tif smooth.tif --weights 1,-1 -o relief.tif\n",
    .output = {.name = "o", .value = "OUT.tif", .help = "the raster to write"},
    .run = run,
    .print = print,
};
