/* The cells of rasters as the stock of cases, so that each suggestion is a place to visit. */
#include "explore/feed.h"
#include "model/points.h"
#include "raster/extent.h"
#include "raster/sample.h"
#include "suggest/stock.h"
#include "table/coordinates.h"

struct Ground {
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

/* Into the coordinate system of the data's points, so that the places can be added to those. */
static bool project_centres(const struct Ground *ground, const Sites *points, Table *table,
                            netling_error *error) {
    Sites centres = {.x = (double *)table->columns[0].values.doubles,
                     .y = (double *)table->columns[1].values.doubles,
                     .count = table->rows,
                     .crs = ground->stack.grid.crs};
    if (points->crs.wkt)
        table->origin.crs = copy_string(points->crs.wkt, &table->arena);
    return sites_project(&centres, &ground->stack, &points->crs, error);
}

bool has_points(const Table *table, const netling_options *options) {
    size_t xy[2];
    return option_given(options, OPTION_XY) || find_x_and_y(table, xy) || find_degrees(table, xy);
}

static bool list_cells(Search *search, Stock *stock, Table *table, netling_error *error) {
    RasterStack *stack = &stock->ground->stack;
    const char *names[] = {"x", "y"};
    Sites points = {0};
    if (has_points(search->data, search->options) &&
        !model_sites(search->model, search->data, search->options, stack, &points, error))
        return false;
    for (size_t axis = 0; points.count && axis < 2; axis++)
        names[axis] = search->data->columns[points.columns[axis]].spec.name;
    uint64_t *cells = ARENA_NEW(&search->arena, uint64_t, table->rows);
    for (size_t pick = 0; cells && pick < table->rows; pick++)
        cells[pick] = pick_id(search, pick);
    return arena_ok(&search->arena, error) &&
           add_centres(table, &stack->grid, cells, names, error) &&
           project_centres(stock->ground, &points, table, error) &&
           add_inputs(search, table, error) && add_verdicts(search, table, error);
}

Stock stock_of_rasters(Arena *arena) {
    return (Stock){offer_cells, list_cells, "the rasters",
                   .ground = ARENA_NEW(arena, struct Ground, 1)};
}

void ground_close(struct Ground *ground) {
    feed_close(&ground->feed);
    stack_close(&ground->stack);
}
