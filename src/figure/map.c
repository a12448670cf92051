/* A raster of predictions, thinned to a picture with north at the top. */
#include "base/number.h"
#include "figure/figure.h"
#include "raster/extent.h"
#include "raster/sample.h"

enum { LONGEST_SIDE = 280 };
/* Colours need fewer digits than positions do. */
static const double COARSER = 100;

static const char *map_name(const Evidence *evidence) {
    return option_text(evidence->given, OPTION_MAP);
}

static bool find_bands(Evidence *evidence, netling_error *error) {
    MapView *map = evidence->map;
    const RasterStack *stack = &map->stack;
    const char *const *names = evidence->model->output_names[false];
    for (size_t column = 0; column < evidence->width; column++)
        for (const RasterLayer *layer = stack->layers; layer < stack->layers + stack->count;
             layer++)
            if (strcmp(layer->band->name, names[column]) == 0)
                map->bands[column] = layer;
    /* Formats that hold one band seldom name it. */
    if (stack->count == 1 && !*stack->layers->band->name)
        *map->bands = stack->layers;
    return *map->bands || fail_at(error, NETLING_BAD_DATA, (Place){.file = map_name(evidence)},
                                  "it has no band \"%s\"; give --map the raster that netling map "
                                  "wrote with this model",
                                  *names);
}

static bool find_sites(Evidence *evidence, netling_error *error) {
    MapView *map = evidence->map;
    netling_error cause;
    if (!sites_find(&map->sites, evidence->table, evidence->options, &map->stack, &evidence->arena,
                    &cause)) {
        map->sites = (Sites){0};
        if (option_given(evidence->given, OPTION_XY))
            return fail(error, cause.status, "%s", cause.message);
        evidence_note(evidence, "The map shows no sample points, since the table's coordinates "
                                "were not found; --xy names them.");
        return true;
    }
    if (evidence->space.presences) /* whose rows are the centres of cells */
        map->sites.crs = evidence->space.ground;
    return sites_project(&map->sites, &map->stack, &map->stack.grid.crs, error);
}

bool map_view_open(Evidence *evidence, netling_error *error) {
    const char *name = map_name(evidence);
    MapView *map = evidence->map = ARENA_NEW(&evidence->arena, MapView, 1);
    const RasterLayer **bands = ARENA_NEW(&evidence->arena, const RasterLayer *, evidence->width);
    if (!arena_ok(&evidence->arena, error))
        return false;
    map->bands = bands;
    return stack_start(&map->stack, evidence->given, &evidence->watch, error) &&
           stack_add(&map->stack, &name, 1, error) && stack_align(&map->stack, NULL, NULL, error) &&
           find_bands(evidence, error) && (!evidence->table || find_sites(evidence, error));
}

/* A column of the prediction in one of the sampled cells; NaN if the map lacks it. */
static double band_at(const MapView *map, const Cells *values, size_t column, size_t index) {
    const RasterLayer *band = map->bands[column];
    return band ? cell_at(values[band - map->stack.layers], index) : NAN;
}

/* The first band holds a class's name if all names are whole numbers, else its place. */
static double class_of_code(const Model *model, const RasterLayer *layer, double code) {
    const ColumnSpec *spec = model_target_spec(model, 0);
    const char *label = legend_label(&layer->band->legend, 0, code);
    for (size_t level = 0; level < spec->level_count; level++) {
        double number = NAN;
        if (label ? strcmp(label, spec->levels[level]) == 0
                  : number_parse(spec->levels[level], &number) && number == code)
            return (double)level;
    }
    return code >= 0 && code < (double)spec->level_count ? floor(code) : NAN;
}

static void read_prediction(const Evidence *evidence, const Cells *values, size_t index,
                            double *prediction) {
    for (size_t column = 0; column < evidence->width; column++)
        prediction[column] = band_at(evidence->map, values, column, index);
    const RasterLayer *codes = *evidence->map->bands;
    if (codes && model_names_classes(evidence->model) && !isnan(*prediction))
        *prediction = class_of_code(evidence->model, codes, *prediction);
}

bool map_view_predict(Evidence *evidence, netling_error *error) {
    const MapView *map = evidence->map;
    const size_t rows = map->sites.count;
    uint64_t *cells = ARENA_NEW(&evidence->arena, uint64_t, rows);
    if (!arena_ok(&evidence->arena, error))
        return false;
    if (!rows)
        return fail(error, NETLING_BAD_OPTION, "say which columns hold the coordinates with --xy");
    for (size_t row = 0; row < rows; row++)
        cells[row] = cell_under(&map->stack.grid, map->sites.x[row], map->sites.y[row]);
    const Cells *values = stack_sample(&map->stack, cells, rows, &evidence->arena, error);
    for (size_t row = 0; values && row < rows; row++)
        read_prediction(evidence, values, row, evidence->own + row * evidence->width);
    return values != NULL;
}

/* The picture's cells, row after row from the south-west. */
typedef struct {
    Extent extent;
    size_t width, height;
    double *planes; /* the prediction, then its doubt, then the outside flag */
} Picture;

static Picture lay_picture(const Grid *grid) {
    const double shrink = fmax(1, (double)size_max(grid->width, grid->height) / LONGEST_SIDE);
    return (Picture){extent_of_grid(grid), (size_t)fmax(1, round((double)grid->width / shrink)),
                     (size_t)fmax(1, round((double)grid->height / shrink)), NULL};
}

static uint64_t cell_behind(const Picture *picture, const Grid *grid, size_t index) {
    const Extent *box = &picture->extent;
    const size_t column = index % picture->width, row = index / picture->width;
    const double across = ((double)column + 0.5) / (double)picture->width;
    const double up = ((double)row + 0.5) / (double)picture->height;
    return cell_under(grid, box->west + across * (box->east - box->west),
                      box->south + up * (box->north - box->south));
}

/* The width of the interval, or the chance of the predicted class. */
static double doubt_of(const Model *model, const double *prediction) {
    if (model->of_presences || isnan(*prediction))
        return NAN;
    return model->class_count ? chance_of(model, prediction, *prediction)
                              : prediction[2] - prediction[1];
}

static bool paint(Evidence *evidence, Picture *picture, netling_error *error) {
    const RasterStack *stack = &evidence->map->stack;
    const size_t count = picture->width * picture->height;
    uint64_t *cells = ARENA_NEW(&evidence->arena, uint64_t, count);
    double *prediction = ARENA_NEW(&evidence->arena, double, evidence->width);
    picture->planes = ARENA_NEW(&evidence->arena, double, 3 * count);
    if (!arena_ok(&evidence->arena, error))
        return false;
    for (size_t index = 0; index < count; index++)
        cells[index] = cell_behind(picture, &stack->grid, index);
    const Cells *values = stack_sample(stack, cells, count, &evidence->arena, error);
    for (size_t index = 0; values && index < count; index++) {
        read_prediction(evidence, values, index, prediction);
        picture->planes[index] = *prediction;
        picture->planes[count + index] = doubt_of(evidence->model, prediction);
        picture->planes[2 * count + index] = prediction[evidence->width - 1];
    }
    return values != NULL;
}

/* Null if it has no data at all. */
static json_t *plane_json(const Picture *picture, size_t plane) {
    const double *cells = picture->planes + plane * picture->width * picture->height;
    const Range range = range_of(cells, picture->width * picture->height);
    if (range.least > range.most)
        return json_null();
    const Range rounding = {0, COARSER * (range.most - range.least)};
    json_t *rows = json_array();
    for (size_t row = 0; row < picture->height; row++) {
        json_t *line = json_array();
        for (size_t column = 0; column < picture->width; column++)
            json_push(&line, json_rounded(*cells++, rounding));
        json_push(&rows, line);
    }
    return rows;
}

static const char *unit_of(const Crs *crs) {
    if (crs->in_degrees)
        return "degree";
    /* The unit of the axes is the last that a system names. */
    const char *last = NULL;
    for (const char *next = crs->wkt; next && (next = strstr(next, "UNIT[\"")); next++)
        last = next;
    Text unit = text_of(last ? last : "");
    return text_skip_any(&unit, "UNIT[\"met,UNIT[\"Met") ? "metre" : NULL;
}

json_t *map_view_json(Evidence *evidence, netling_error *error) {
    const Grid *grid = &evidence->map->stack.grid;
    Picture picture = lay_picture(grid);
    if (!paint(evidence, &picture, error))
        return NULL;
    json_t *json = grid_json(grid);
    json_merge(&json, json_pack("{ss? so so so}", "unit", unit_of(&grid->crs), "prediction",
                                plane_json(&picture, 0), "doubt", plane_json(&picture, 1),
                                "outside", plane_json(&picture, 2)));
    if (!json)
        fail_memory(error);
    return json;
}
