/* Monte Carlo scenarios from start to finish. */
#include "simulate/simulate.h"

#include "base/file.h"

#include <stdlib.h>

enum { MOST_FILE_BYTES = 64 << 20 };

static char *run_study(Study *study, const Table *base, const char *output,
                       const netling_options *options, netling_error *error) {
    Watch watch;
    watch_start(&watch, options, "simulating");
    if (!output != !study->raster_count) {
        fail(error, NETLING_BAD_OPTION,
             output ? "-o names a map to write, and these scenarios have no rasters; --json gives "
                      "the results as data"
                    : "scenarios over rasters need a map to write: add -o OUT.tif");
        return NULL;
    }
    if (!study_load(study, base, options, &watch, error))
        return NULL;
    json_t *results = output ? map_study(study, output, options, &watch, error)
                             : summarise_study(study, options, &watch, error);
    if (!results)
        return NULL;
    json_t *report = json_pack("{sI sI sI sb}", "draws", (json_int_t)study->draws, "share_draws",
                               (json_int_t)study->share_draws, "seed", (json_int_t)study->seed,
                               "model_error", study->noise_unit > 0);
    json_merge(&report, results);
    return json_finish(report, error);
}

static char *simulate(const Model *model, Text text, const char *file, const Table *base,
                      const char *output, const netling_options *options, netling_error *error) {
    Study study;
    char *report = study_read(&study, model, text, file, options, error)
                       ? run_study(&study, base, output, options, error)
                       : NULL;
    study_close(&study);
    return report;
}

char *netling_simulate(const netling_model *model, const char *scenarios, const netling_table *base,
                       const char *output, const netling_options *options, netling_error *error) {
    return simulate(model, text_of(scenarios), NULL, base, output, options, error);
}

char *netling_simulate_file(const netling_model *model, const char *path, const netling_table *base,
                            const char *output, const netling_options *options,
                            netling_error *error) {
    size_t size = 0;
    char *text = file_read(path, MOST_FILE_BYTES, &size, error);
    char *report =
        text ? simulate(model, (Text){text, size}, path, base, output, options, error) : NULL;
    free(text);
    return report;
}
