/* A raster file that appears whole or not at all. */
#include "raster/output.h"

#include "base/options.h"
#include "base/text.h"

bool check_not_an_input(const RasterStack *stack, const char *path, netling_error *error) {
    for (size_t index = 0; index < BUFFER_COUNT(&stack->files, RasterFile *); index++) {
        const char **files = BUFFER_ITEMS(&stack->files, RasterFile *)[index]->facts.files;
        size_t count = 0;
        while (files[count])
            count++;
        if (!netling_check_output(path, files, count, error))
            return false;
    }
    return true;
}

static const char **creation_options(const char *list, Arena *arena, netling_error *error) {
    const char **settings = ARENA_NEW(arena, const char *, list ? strlen(list) + 1 : 1);
    size_t count = 0;
    for (Text item; settings && list && list_next(&list, &item);) {
        if (!text_has(item, '=')) {
            fail(error, NETLING_BAD_OPTION,
                 "--co takes NAME=VALUE, as in COMPRESS=DEFLATE, not \"%.*s\"", TEXT_SHOWN(item));
            return NULL;
        }
        settings[count++] = text_copy(item, arena);
    }
    return arena_ok(arena, error) ? settings : NULL;
}

bool raster_output_open(RasterOutput *output, const char *path, RasterStack *stack,
                        const netling_options *options, netling_error *error) {
    RasterTarget *target = &output->target;
    target->options = creation_options(option_text(options, OPTION_CO), &stack->arena, error);
    if (!target->options || !check_not_an_input(stack, path, error) ||
        !output_open(&output->place, path, error))
        return false;
    output->stack = stack;
    target->name = path;
    target->path = output->place.destination;
    target->folder = output_hand_over(&output->place, error);
    target->threads = pool_size(stack->pool);
    output->writer = target->folder ? stack->gdal->create(target, error) : NULL;
    return output->writer != NULL;
}

static bool tell_watch(void *watch, double fraction) {
    return watch_fraction(watch, fraction);
}

Reporter reporter_for(Watch *watch) {
    return (Reporter){tell_watch, watch};
}

bool raster_output_finish(RasterOutput *output, bool keep, netling_error *error) {
    if (!output->stack)
        return false;
    Watch *watch = output->stack->watch;
    if (keep)
        watch_stage(watch, "writing");
    keep = output->writer && output->stack->gdal->finish(output->writer, keep && watch_poll(watch),
                                                         reporter_for(watch), error);
    output_finish(&output->place, false, error);
    return keep || (watch->cancelled && fail_cancelled(error));
}
