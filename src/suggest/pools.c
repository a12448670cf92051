/* A table as the stock of cases. A file is read once, in constant memory. */
#include "suggest/stock.h"
#include "table/block.h"
#include "table/stream.h"

static bool offer_table(Search *search, Stock *stock, netling_error *error) {
    Values *columns = ARENA_NEW(&search->arena, Values, search->inputs);
    return arena_ok(&search->arena, error) &&
           schema_apply(&search->model->schema, search->inputs, stock->table, columns,
                        &search->arena, error) &&
           offer_cases(search, (Cases){.columns = columns, .count = stock->table->rows}, error);
}

static Cases picked_rows(Search *search) {
    uint32_t *rows = ARENA_NEW(&search->arena, uint32_t, search->pick_count);
    for (size_t pick = 0; rows && pick < search->pick_count; pick++)
        rows[pick] = (uint32_t)pick_id(search, pick);
    return (Cases){.picks = rows, .count = search->pick_count};
}

static bool list_table(Search *search, Stock *stock, Table *table, netling_error *error) {
    const Table *pool = stock->table;
    Cases rows = picked_rows(search);
    bool ok = arena_ok(&search->arena, error);
    for (const Column *column = pool->columns; ok && column < pool->columns + pool->column_count;
         column++) {
        rows.columns = &column->values;
        ok = add_case_column(search, table, &column->spec, rows, 0, error);
    }
    return ok && add_verdicts(search, table, error) &&
           add_row_numbers(table, "pool_row", rows, error);
}

Stock stock_of_table(const Table *table) {
    return (Stock){offer_table, list_table, "the pool", .table = table};
}

typedef struct {
    Search *search;
    Stock *stock;
} Sifting;

static void judge_rows(void *context, size_t worker, const Values *values, size_t rows,
                       double *keys) {
    judge_cases(((Sifting *)context)->search, worker, (Cases){.columns = values, .count = rows},
                keys);
}

/* The reader's table does not outlast the pass. */
static void keep_layout(Stock *stock, const Reader *reader, Arena *arena) {
    const Table *table = reader->table;
    stock->dialect = reader->layout.dialect;
    stock->origin = (Origin){.separator = table->origin.separator,
                             .decimal = table->origin.decimal,
                             .marked = table->origin.marked};
    stock->specs = ARENA_NEW(arena, ColumnSpec, table->column_count);
    for (size_t column = 0; stock->specs && column < table->column_count; column++) {
        ColumnSpec *spec = &stock->specs[column];
        *spec = table->columns[column].spec;
        spec->name = copy_string(spec->name, arena);
        spec->na = copy_string(spec->na, arena);
        spec->codes = arena_copy(arena, spec->codes, spec->code_count, sizeof(double));
    }
}

static void sift_rows(void *context, const Reader *reader, const Block *block, const Values *values,
                      const double *keys) {
    Search *search = ((Sifting *)context)->search;
    Stock *stock = ((Sifting *)context)->stock;
    if (!stock->specs)
        keep_layout(stock, reader, &search->arena);
    const Cases cases = {.columns = values, .count = block->rows};
    for (size_t row = 0; row < block->rows; row++) {
        const size_t slot = offer_case(search, cases, row, keys[row]);
        if (slot == NOT_FOUND)
            continue;
        const Text text = block_row(block, row)->text;
        stock->rows[slot].size = 0;
        buffer_add(&stock->rows[slot], text.start, text.length);
    }
}

static bool offer_file(Search *search, Stock *stock, netling_error *error) {
    stock->rows = ARENA_NEW(&search->arena, Buffer, search->shortlist.room);
    stock->row_count = stock->rows ? search->shortlist.room : 0;
    const Stream stream = {.schema = &search->model->schema,
                           .wanted = search->inputs,
                           .added_count = 1,
                           .compute = judge_rows,
                           .sift = sift_rows,
                           .context = &(Sifting){search, stock}};
    return arena_ok(&search->arena, error) &&
           table_stream(stock->path, &stream, stock->reading, search->pool, &search->watch, error);
}

/* Numbers and dates are read as such, unless a spelling would be lost. */
static bool list_column(Search *search, const ColumnSpec *spec, const char *const *cells,
                        size_t stride, Table *table, netling_error *error) {
    enum { MOST_DIGITS = 15 };
    Arena *arena = &search->arena;
    const char **words = ARENA_NEW(arena, const char *, table->rows);
    double *values = ARENA_NEW(arena, double, table->rows);
    const Cases cases = cases_over(values, 1, table->rows, arena);
    bool is_typed = !has_levels(spec) && !spec->like_labels;
    for (size_t row = 0; !arena->failed && row < table->rows; row++) {
        words[row] = cells[row * stride];
        is_typed = is_typed && strspn(words[row], "0123456789") <= MOST_DIGITS &&
                   cell_read(spec, text_of(words[row]), arena, &values[row]);
    }
    return arena_ok(arena, error) &&
           (is_typed ? add_case_column(search, table, spec, cases, 0, error)
                     : add_case_words(search, table, spec->name, words, error));
}

static bool list_file(Search *search, Stock *stock, Table *table, netling_error *error) {
    const size_t width = stock->dialect.width;
    const char **cells = ARENA_NEW(&search->arena, const char *, table->rows *width);
    const Cases rows = picked_rows(search);
    bool ok = arena_ok(&search->arena, error);
    for (size_t pick = 0; ok && pick < table->rows; pick++) {
        const Buffer *row =
            &stock->rows[search->shortlist.entries[search->picks[pick].position].slot];
        ok = buffer_ok(row, error) && (row_cells((Text){row->bytes, row->size}, stock->dialect,
                                                 cells + pick * width, &search->arena) ||
                                       fail_memory(error));
    }
    table->origin = stock->origin;
    for (size_t column = 0; ok && column < width; column++)
        ok = list_column(search, &stock->specs[column], cells + column, width, table, error);
    return ok && add_verdicts(search, table, error) &&
           add_row_numbers(table, "pool_row", rows, error);
}

Stock stock_of_file(const char *path, const netling_options *reading) {
    return (Stock){offer_file, list_file, "the pool", .path = path, .reading = reading};
}

void stock_close(Stock *stock) {
    for (size_t slot = 0; slot < stock->row_count; slot++)
        buffer_free(&stock->rows[slot]);
    if (stock->ground)
        ground_close(stock->ground);
}
