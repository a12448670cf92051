/* Opening rasters, naming their layers and putting them on one grid. */
#include "raster/stack.h"

#include "base/arithmetic.h"
#include "base/file.h"
#include "base/options.h"
#include "base/text.h"
#include "raster/extent.h"

#include <stdlib.h>

enum { MOST_OPEN_FILES = 512 };

bool netling_is_raster(const char *path) {
    const char *extension = strrchr(path, '.');
    return extension && list_has_any_case(".tif,.tiff,.asc,.img,.vrt,.nc,.grd,.bil,.bsq,.envi,.jp2,"
                                          ".sdat,.rst,.hgt,.flt",
                                          text_of(extension));
}

bool stack_start(RasterStack *stack, const netling_options *options, Watch *watch,
                 netling_error *error) {
    const Geo *geo = geo_load(&(GeoFormat){.name = "Work on rasters"}, error);
    *stack = (RasterStack){.gdal = geo ? geo->rasters : NULL,
                           .watch = watch,
                           .pool = pool_new(threads_wanted(options), watch)};
    return geo != NULL;
}

/* [NAME=]FILE[:BAND] */
typedef struct {
    const char *name, *address;
    size_t band; /* 0 for all */
} Request;

/* A file's own name may hold an equals sign or a colon, and so may an address of GDAL's. */
static Request parse_request(const char *text, Arena *arena) {
    Request request = {.address = text};
    const char *equals = strchr(text, '=');
    const char *colon = strchr(text, ':');
    if (equals && equals > text && *text != '/' && !(colon && colon < equals) &&
        !file_exists(text)) {
        request.name = readable_name(text_trim(text_between(text, equals)), arena);
        request.address = equals + 1;
    }
    colon = strrchr(request.address, ':');
    if (!colon || !colon[1] || colon[1 + strspn(colon + 1, "0123456789")] ||
        file_exists(request.address))
        return request;
    const char *path = text_copy(text_between(request.address, colon), arena);
    size_t band = strtoul(colon + 1, NULL, 10);
    return path && band && file_exists(path) ? (Request){request.name, path, band} : request;
}

const char *readable_name(Text text, Arena *arena) {
    char *name = text_copy(text, arena);
    for (Text rest = {name, text.length}; name && text_valid_length(rest) < rest.length;)
        name[text_valid_length(rest)] = '?';
    return name;
}

static const char *stem_of(const char *address, Arena *arena) {
    Text stem = text_of(address);
    while (stem.length > 1 && stem.start[stem.length - 1] == '/')
        stem.length--;
    for (const char *at = stem.start; at < text_end(stem); at++)
        if (*at == '/')
            stem = text_between(at + 1, text_end(stem));
    for (size_t length = stem.length; length > 1; length--)
        if (stem.start[length - 1] == '.')
            return readable_name((Text){stem.start, length - 1}, arena);
    return readable_name(stem, arena);
}

static RasterLayer name_layer(RasterFile *file, const Band *band, Request request, bool is_part,
                              Arena *arena) {
    RasterLayer layer = {file, band, .is_named = request.name != NULL};
    const bool is_alone = file->facts.band_count == 1;
    const char *own = *band->name ? band->name : NULL;
    const char *variable = is_part ? strrchr(file->address, ':') + 1 : file->address;
    const char *stem = request.name ? request.name : stem_of(variable, arena);
    const char *numbered = stem ? arena_format(arena, "%s_%zu", stem, band->number) : NULL;
    if (request.name) {
        layer.name = is_alone || request.band ? stem : numbered;
    } else {
        layer.name = is_alone ? stem : own ? own : numbered;
        layer.alias = is_alone ? own : numbered;
    }
    return layer;
}

static bool add_layers(RasterStack *stack, RasterFile *file, Request request, bool is_part,
                       netling_error *error) {
    const size_t bands = file->facts.band_count;
    if (!bands || request.band > bands)
        return fail_at(error, NETLING_BAD_DATA, (Place){.file = file->address},
                       "it has no band %zu, only %zu", size_max(request.band, 1), bands);
    RasterLayer *layers = ARENA_NEW(&stack->arena, RasterLayer, stack->count + bands);
    for (size_t index = 0; layers && index < stack->count; index++)
        layers[index] = stack->layers[index];
    for (size_t band = 1; layers && band <= bands; band++)
        if (!request.band || band == request.band)
            layers[stack->count++] =
                name_layer(file, &file->facts.bands[band - 1], request, is_part, &stack->arena);
    stack->layers = layers ? layers : stack->layers;
    return arena_ok(&stack->arena, error);
}

/* Bands of one file that are named one by one still share its blocks. */
static RasterFile *find_file(RasterStack *stack, const char *address, netling_error *error) {
    for (size_t index = 0; index < BUFFER_COUNT(&stack->files, RasterFile *); index++)
        if (strcmp(BUFFER_ITEMS(&stack->files, RasterFile *)[index]->address, address) == 0)
            return BUFFER_ITEMS(&stack->files, RasterFile *)[index];
    RasterFile *file = ARENA_NEW(&stack->arena, RasterFile, 1);
    if (!arena_ok(&stack->arena, error))
        return NULL;
    file->address = address;
    buffer_add(&stack->files, &file, sizeof(RasterFile *));
    Raster *raster = stack->gdal->open(address, error);
    bool described = raster && stack->gdal->describe(raster, &file->facts, &stack->arena, error) &&
                     buffer_ok(&stack->files, error);
    stack->gdal->close(raster);
    return described ? file : NULL;
}

static bool add_file(RasterStack *stack, Request request, bool is_part, netling_error *error) {
    RasterFile *file = find_file(stack, request.address, error);
    if (!file)
        return false;
    if (file->facts.band_count || !*file->facts.parts || is_part)
        return add_layers(stack, file, request, is_part, error);
    if (request.name || request.band)
        return fail_at(error, NETLING_BAD_OPTION, (Place){.file = file->address},
                       "it holds several variables; name one by its address, such as %s",
                       *file->facts.parts);
    for (const char **part = file->facts.parts; *part; part++)
        if (!add_file(stack, (Request){.address = *part}, strchr(*part, ':') != NULL, error))
            return false;
    return true;
}

bool stack_add(RasterStack *stack, const char *const *rasters, size_t count, netling_error *error) {
    for (size_t index = 0; index < count; index++)
        if (!add_file(stack, parse_request(rasters[index], &stack->arena), false, error))
            return false;
    return true;
}

bool stack_add_list(RasterStack *stack, const char *list, netling_error *error) {
    for (Text item; list_next(&list, &item);) {
        const char *raster = text_copy(item, &stack->arena);
        if (!arena_ok(&stack->arena, error) || !stack_add(stack, &raster, item.length > 0, error))
            return false;
    }
    return stack->count || fail(error, NETLING_BAD_OPTION, "the list of rasters is empty");
}

bool stack_given_crs(RasterStack *stack, const netling_options *options, Crs *crs,
                     netling_error *error) {
    *crs = (Crs){0};
    return !option_given(options, OPTION_CRS) ||
           stack->gdal->crs_parse(option_text(options, OPTION_CRS), crs, &stack->arena, error);
}

static void note_placement(const RasterStack *stack, const RasterLayer *layer, const char *model) {
    const RasterFile *file = layer->file;
    const char *way = layer->nearest             ? "nearest cell"
                      : file->placement.is_finer ? "mean of its cells"
                                                 : "bilinear";
    if (file->placement.kind == PLACED_SHIFTED)
        watch_note(stack->watch, "%s has another extent: aligned to %s.", file->address, model);
    else if (file->placement.kind == PLACED_RESAMPLED)
        watch_note(stack->watch, "%s has other cells: aligned to %s by resampling (%s).",
                   file->address, model, way);
    else if (file->placement.kind == PLACED_REPROJECTED)
        watch_note(stack->watch, "%s is in %s: aligned to %s by reprojecting (%s).", file->address,
                   file->facts.grid.crs.name, model, way);
}

static bool place_file(RasterStack *stack, const RasterLayer *layer, const char *model,
                       netling_error *error) {
    RasterFile *file = layer->file;
    const Grid *own = &file->facts.grid;
    const Place place = {.file = file->address};
    file->placement = stack->gdal->place(own, &stack->grid);
    if (own->is_placed != stack->grid.is_placed ||
        (!own->is_placed && file->placement.kind != PLACED_ALIKE))
        return fail_at(error, NETLING_BAD_DATA, place,
                       "it cannot be aligned to %s, since %s no georeferencing", model,
                       own->is_placed ? "that has" : "it has");
    if (file->placement.kind == PLACED_APART)
        return fail_at(error, NETLING_BAD_DATA, place,
                       "it does not overlap %s: it covers %s, and that %s", model,
                       extent_text(own, &stack->arena), extent_text(&stack->grid, &stack->arena));
    if (!own->crs.wkt && stack->grid.crs.wkt)
        watch_note(stack->watch, "%s names no coordinate system, and is taken to be in %s.",
                   file->address, stack->grid.crs.name);
    note_placement(stack, layer, model);

    size_t allowed = MOST_OPEN_FILES / BUFFER_COUNT(&stack->files, RasterFile *);
    size_t count = file->facts.is_sequential ? 1 : size_clamp(allowed, 1, pool_size(stack->pool));
    file->handles = ARENA_NEW(&stack->arena, RasterHandle, count);
    for (; file->handles && file->handle_count < count; file->handle_count++)
        pthread_mutex_init(&file->handles[file->handle_count].lock, NULL);
    return arena_ok(&stack->arena, error);
}

bool stack_align(RasterStack *stack, const Grid *grid, const Crs *crs, netling_error *error) {
    const char *model = grid ? "the chosen grid" : stack->layers->file->address;
    stack->grid = grid ? *grid : stack->layers->file->facts.grid;
    for (size_t index = 0; index < stack->count && !stack->grid.crs.wkt; index++)
        stack->grid.crs = stack->layers[index].file->facts.grid.crs;
    if (!stack->grid.crs.wkt && crs)
        stack->grid.crs = *crs;
    for (const RasterLayer *layer = stack->layers; layer < stack->layers + stack->count; layer++)
        if (!layer->file->handles && !place_file(stack, layer, model, error))
            return false;
    return true;
}

Reading stack_read(const RasterStack *stack, const RasterLayer *layer, size_t worker, Window window,
                   Cells cells, netling_error *error) {
    const RasterFile *file = layer->file;
    RasterHandle *handle = &file->handles[worker % file->handle_count];
    pthread_mutex_lock(&handle->lock);
    if (!handle->raster)
        handle->raster = stack->gdal->open(file->address, error);
    bool read = handle->raster && stack->gdal->read(handle->raster, layer->band, &file->placement,
                                                    layer->nearest, window, cells, error);
    pthread_mutex_unlock(&handle->lock);
    return read ? cells_decode(layer->band, cells, window_cells(window)) : READ_FAILED;
}

void file_release(const RasterStack *stack, RasterFile *file) {
    for (size_t handle = 0; handle < file->handle_count; handle++) {
        stack->gdal->close(file->handles[handle].raster);
        pthread_mutex_destroy(&file->handles[handle].lock);
    }
    file->handles = NULL;
    file->handle_count = 0;
}

void stack_close(RasterStack *stack) {
    pool_free(stack->pool);
    for (size_t index = 0; index < BUFFER_COUNT(&stack->files, RasterFile *); index++)
        file_release(stack, BUFFER_ITEMS(&stack->files, RasterFile *)[index]);
    buffer_free(&stack->files);
    arena_free(&stack->arena);
    *stack = (RasterStack){0};
}

Cells layer_room(const RasterLayer *layer, size_t count, Arena *arena) {
    return layer->band->needs_doubles ? (Cells){.doubles = ARENA_NEW(arena, double, count)}
                                      : (Cells){.floats = ARENA_NEW(arena, float, count)};
}

const char *legend_label(const Legend *legend, size_t way, double code) {
    for (size_t entry = 0; entry < legend->count; entry++) {
        const char *label = legend->labels[way * legend->count + entry];
        if (legend->codes[entry] == code && *label)
            return label;
    }
    return NULL;
}
