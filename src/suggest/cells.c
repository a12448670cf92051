/* The cells of rasters as the stock of cases, so that each suggestion is a place to visit. */
#include "explore/feed.h"
#include "fit/space.h"
#include "raster/extent.h"
#include "raster/sample.h"
#include "suggest/stock.h"
#include "table/coordinates.h"

struct Ground {
    Space points; /* the data, with the rasters' values */
    RasterStack stack;
    Feed feed;
};

/* One worker's cells, from one piece, that may earn a place on the shortlist. */
typedef struct {
    _Alignas(64) double *keys;
    Buffer kept; /* for each: its key, its cell and its inputs */
    Values *columns;
    size_t judged;
    double bar; /* the shortlist's worst key when this worker last looked */
} Lane;

typedef struct {
    Search *search;
    Stock *stock;
    Lane *lanes;
} Survey;

static void keep_cell(const Search *search, Lane *lane, Cases cases, size_t index, uint64_t cell) {
    const double key = lot_key(search, lane->keys[index], cell);
    if (!(key <= lane->bar))
        return;
    const double start[] = {key, (double)cell};
    buffer_add(&lane->kept, start, sizeof start);
    for (size_t input = 0; input < search->inputs; input++)
        buffer_add(&lane->kept, &(double){case_value(cases, index, input)}, sizeof(double));
}

static bool judge_piece(void *context, size_t worker, const Piece *piece, netling_error *error) {
    const Survey *survey = context;
    Lane *lane = &survey->lanes[worker];
    const Window window = piece->window;
    const size_t cells = window_cells(window);
    for (size_t first = 0; first < cells; first += BATCH_CELLS) {
        const Span span = {first, size_min(BATCH_CELLS, cells - first)};
        const Batch *batch = feed_batch(&survey->stock->ground->feed, worker, piece, span);
        judge_cases(survey->search, worker, batch->cases, lane->keys);
        lane->judged += batch->cases.count;
        for (size_t index = 0; index < batch->cases.count; index++) {
            const size_t place = batch->is_whole ? first + index : batch->places[index];
            const uint64_t row = (uint64_t)window.row + place / window.width;
            keep_cell(survey->search, lane, batch->cases, index,
                      row * survey->stock->ground->stack.grid.width + (uint64_t)window.column +
                          place % window.width);
        }
    }
    return buffer_ok(&lane->kept, error);
}

static void collect_piece(void *context, size_t worker, const Piece *piece) {
    (void)piece;
    const Survey *survey = context;
    Lane *lane = &survey->lanes[worker];
    Shortlist *list = &survey->search->shortlist;
    const size_t width = list->width + 2;
    const double *kept = BUFFER_ITEMS(&lane->kept, double);
    const Cases cases = {.columns = lane->columns,
                         .count = BUFFER_COUNT(&lane->kept, double) / width};
    for (size_t input = 0; cases.count && input < list->width; input++)
        lane->columns[input] = (Values){.doubles = kept + 2 + input, .stride = width};
    for (size_t index = 0; index < cases.count; index++)
        shortlist_offer(list, cases, index, kept[index * width], (uint64_t)kept[index * width + 1]);
    survey->search->candidates += lane->judged;
    lane->judged = lane->kept.size = 0;
    lane->bar = list->count == list->room ? list->entries->key : INFINITY;
}

static bool offer_cells(Search *search, Stock *stock, netling_error *error) {
    RasterStack *stack = &stock->ground->stack;
    if (!stack_start(stack, search->options, &search->watch, error) ||
        !stack_add_list(stack, option_text(search->options, OPTION_RASTERS), error) ||
        !feed_open(&stock->ground->feed, search->model, stack, search->options, error))
        return false;
    const size_t workers = pool_size(stack->pool);
    Survey survey = {search, stock, ARENA_NEW(&search->arena, Lane, workers)};
    for (size_t worker = 0; survey.lanes && worker < workers; worker++)
        survey.lanes[worker] = (Lane){.keys = ARENA_NEW(&search->arena, double, BATCH_CELLS),
                                      .columns = ARENA_NEW(&search->arena, Values, search->inputs),
                                      .bar = INFINITY};
    Sweep sweep = {stack, .work = judge_piece, .collect = collect_piece, .context = &survey};
    const bool ok = arena_ok(&search->arena, error) &&
                    choose_window(&stack->grid, search->options, &sweep.area, error) &&
                    sweep_run(&sweep, error);
    for (size_t worker = 0; survey.lanes && worker < workers; worker++)
        buffer_free(&survey.lanes[worker].kept);
    return ok;
}

/* From the rasters' coordinate system to that of the data's points. */
static bool project_centres(const Stock *stock, Table *table, netling_error *error) {
    const RasterStack *stack = &stock->ground->stack;
    const Crs *wanted = &stock->ground->points.sites.crs;
    if (!stock->ground->points.points || !stack->gdal->crs_differ(&stack->grid.crs, wanted))
        return true;
    Projection *projection = stack->gdal->projection_open(&stack->grid.crs, wanted, error);
    if (!projection)
        return false;
    stack->gdal->project(projection, table->rows, (double *)table->columns[0].values.doubles,
                         (double *)table->columns[1].values.doubles);
    stack->gdal->projection_close(projection);
    table->origin.crs = copy_string(wanted->wkt, &table->arena);
    return true;
}

static bool list_cells(Search *search, Stock *stock, Table *table, netling_error *error) {
    const Space *space = &stock->ground->points;
    const char *names[] = {"x", "y"};
    for (size_t axis = 0; space->points && axis < 2; axis++)
        names[axis] = space->points->columns[space->sites.columns[axis]].spec.name;
    uint64_t *cells = ARENA_NEW(&search->arena, uint64_t, table->rows);
    for (size_t pick = 0; cells && pick < table->rows; pick++)
        cells[pick] = pick_id(search, pick);
    return arena_ok(&search->arena, error) &&
           add_centres(table, &stock->ground->stack.grid, cells, names, error) &&
           project_centres(stock, table, error) && add_inputs(search, table, error) &&
           add_verdicts(search, table, error);
}

/* The fit's own names for the coordinates, unless others are given. */
static const char *fitted_xy(const Search *search, Arena *arena) {
    const json_t *names = json_object_get(json_object_get(search->model->report, "space"), "xy");
    const char *x = json_string_value(json_array_get(names, 0));
    const char *y = json_string_value(json_array_get(names, 1));
    return x && y && dictionary_find(&search->data->names, text_of(x)) != NOT_FOUND
               ? arena_format(arena, "%s,%s", x, y)
               : NULL;
}

static const char *category_names(const Search *search, Arena *arena) {
    const char *list = "";
    for (size_t input = 0; list && input < search->inputs; input++)
        if (has_levels(&search->model->schema.columns[input]))
            list = arena_format(arena, "%s,%s", list, search->model->schema.columns[input].name);
    return list;
}

bool stock_of_rasters(Stock *stock, Search *search, netling_error *error) {
    *stock = (Stock){.offer = offer_cells,
                     .list = list_cells,
                     .name = "the rasters",
                     .ground = ARENA_NEW(&search->arena, struct Ground, 1)};
    netling_options sampling = *search->options;
    if (!sampling.given[OPTION_XY])
        sampling.given[OPTION_XY] = (char *)fitted_xy(search, &search->arena);
    sampling.given[OPTION_CATEGORICAL] = (char *)category_names(search, &search->arena);
    sampling.given[OPTION_BACKGROUND] = NULL;
    size_t xy[2];
    const bool has_points = sampling.given[OPTION_XY] || find_x_and_y(search->data, xy) ||
                            find_degrees(search->data, xy);
    if (!arena_ok(&search->arena, error) ||
        (has_points &&
         !space_open(&stock->ground->points, search->data, &sampling, &search->watch, error)))
        return false;
    search->data = has_points ? stock->ground->points.table : search->data;
    return true;
}

void ground_close(struct Ground *ground) {
    feed_close(&ground->feed);
    stack_close(&ground->stack);
    space_close(&ground->points);
}
