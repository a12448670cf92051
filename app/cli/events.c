/* Notes, progress and a failure as lines of JSON. */
#include "events.h"

#include "report.h"

#include <stdlib.h>

bool events_wanted(void) {
    const char *form = getenv("NETLING_EVENTS");
    return form && strcmp(form, "json") == 0;
}

static json_t *measure_json(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

static void print_event(json_t *event) {
    char *line = json_dumps(event, JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(7));
    if (line)
        fprintf(stderr, "%s\n", line);
    fflush(stderr);
    free(line);
    json_decref(event);
}

void event_progress(const netling_progress *state, double seconds) {
    if (state->note)
        print_event(json_pack("{so}", "note", message_json(state->note)));
    else
        print_event(json_pack("{ss sf so sI so so}", "stage", state->stage, "seconds", seconds,
                              "fraction", measure_json(state->fraction), "epoch",
                              (json_int_t)state->epoch, "train", measure_json(state->train_error),
                              "control", measure_json(state->control_error)));
}

void event_history(const netling_model *model) {
    enum { MOST_EPOCHS = 1000 };
    size_t epochs = 0;
    const double *errors = netling_model_history(model, &epochs);
    const size_t count = epochs < MOST_EPOCHS ? epochs : MOST_EPOCHS;
    json_t *history = json_array();
    for (size_t index = 0; index < count; index++) {
        const size_t epoch = index ? index * (epochs - 1) / (count - 1) : 0;
        json_array_append_new(history, json_pack("{sI so so}", "epoch", (json_int_t)epoch + 1,
                                                 "train", measure_json(errors[2 * epoch]),
                                                 "control", measure_json(errors[2 * epoch + 1])));
    }
    print_event(json_pack("{so}", "history", history));
}

void event_failure(const netling_error *error) {
    print_event(json_pack("{so so sI so}", "error", message_json(error->message), "file",
                          message_json(error->file), "row", (json_int_t)error->row, "column",
                          message_json(error->column)));
}
