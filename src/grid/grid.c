/* Preparing rasters: the table of operations, and the options that each takes. */
#include "base/arithmetic.h"
#include "base/text.h"
#include "grid/job.h"

static const struct Operation {
    const char *name;
    json_t *(*run)(GridJob *job, netling_error *error);
    const char *options;
} OPERATIONS[] = {
    {"distance", grid_distance, "like,mask,cell,values"},
    {"interpolate", grid_interpolate, "like,mask,cell,method,power,radius"},
    {"slope", grid_terrain, "like,mask,as"},
    {"aspect", grid_terrain, "like,mask,as"},
    {"focal", grid_focal, "like,mask,statistic,size,radius"},
    {"reclass", grid_reclass, "like,mask,rules"},
    {"blend", grid_blend, "like,mask,weights"},
    {"info", grid_info, ""},
};

static bool check_call(const struct Operation *operation, const GridJob *job,
                       netling_error *error) {
    if (operation == OPERATIONS + COUNT_OF(OPERATIONS))
        return fail(error, NETLING_BAD_OPTION,
                    "there is no operation \"%s\"; there are distance, interpolate, slope, aspect, "
                    "focal, reclass, blend and info",
                    job->operation);
    for (OptionId id = OPTION_LIKE; id <= OPTION_WEIGHTS; id++) {
        const char *name = netling_option_at(id)->name;
        if (option_given(job->options, id) && !list_has(operation->options, text_of(name)))
            return fail(error, NETLING_BAD_OPTION, "%s does not take --%s", operation->name, name);
    }
    if (option_given(job->options, OPTION_GENERATOR))
        return fail(error, NETLING_BAD_OPTION, "--method takes %s, not \"%s\"",
                    netling_option_at(OPTION_METHOD)->value,
                    option_text(job->options, OPTION_GENERATOR));
    const bool writes = operation->run != grid_info;
    const bool takes_many = !writes || operation->run == grid_blend;
    if (!job->input_count || (job->input_count > 1 && !takes_many))
        return fail(error, NETLING_BAD_OPTION, "%s takes %s", operation->name,
                    takes_many ? "one or more rasters" : "one input");
    return writes == (job->path != NULL) ||
           fail(error, NETLING_BAD_OPTION, "%s %s", operation->name,
                writes ? "needs a raster to write: add -o OUT.tif" : "writes no file");
}

char *netling_grid(const char *operation, const char *const *inputs, size_t count,
                   const char *output, const netling_options *options, netling_error *error) {
    const struct Operation *chosen = OPERATIONS;
    while (chosen < OPERATIONS + COUNT_OF(OPERATIONS) && strcmp(chosen->name, operation) != 0)
        chosen++;
    Watch watch;
    watch_start(&watch, options, "mapping");
    GridJob job = {operation, inputs, count, output, .options = options, .band_name = operation};
    json_t *report =
        check_call(chosen, &job, error) && stack_start(&job.stack, options, &watch, error)
            ? chosen->run(&job, error)
            : NULL;
    if (output && !raster_output_finish(&job.output, report != NULL, error)) {
        json_decref(report);
        report = NULL;
    }
    stack_close(&job.stack);
    return report ? json_finish(report, error) : NULL;
}
