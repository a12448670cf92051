/* The report on a table: how it was read, its first rows, its columns, and what deserves a look. */
#include "base/arithmetic.h"
#include "base/options.h"
#include "table/category.h"
#include "table/findings.h"
#include "table/schema_json.h"

#include <math.h>

enum { FIRST_ROWS = 5, COMMONEST_LEVELS = 12, CELLS_WORTH_THREADS = 1 << 16 };

/* A path need not be UTF-8, which JSON must be. */
static json_t *json_text(Text text) {
    return json_stringn(text.start, text_valid_length(text));
}

static json_t *json_line(size_t line) {
    return line ? json_integer((json_int_t)line) : json_null();
}

static json_t *json_value(const Column *column, double value) {
    char room[VALUE_TEXT_SIZE];
    if (column->spec.type == COLUMN_NUMBER || !isfinite(value))
        return json_measure(value);
    return json_text(value_text(column, value, room));
}

static json_t *describe_reading(const Table *table) {
    const Origin *origin = &table->origin;
    if (!table->source)
        return json_null();
    json_t *json =
        json_pack("{so ss so so so}", "file", json_text(text_of(table->source)), "format",
                  origin->format, "header_line", json_line(origin->header_line), "units_line",
                  json_line(origin->units_line), "first_line", json_line(origin->first_line));
    if (origin->sheet)
        json_merge(&json, json_pack("{so}", "sheet", json_text(text_of(origin->sheet))));
    if (strcmp(origin->format, "text") == 0)
        json_merge(&json,
                   json_pack("{ss# ss# so}", "separator", &origin->separator, 1, "decimal",
                             &origin->decimal, 1, "encoding",
                             json_text(text_of(origin->encoding ? origin->encoding : "UTF-8"))));
    return json;
}

static json_t *list_first_rows(const Table *table) {
    json_t *rows = json_array();
    for (size_t row = 0; row < size_min(table->rows, FIRST_ROWS); row++) {
        json_t *cells = json_array();
        for (size_t index = 0; index < table->column_count; index++) {
            const Column *column = &table->columns[index];
            json_push(&cells, json_value(column, value_at(&column->values, row)));
        }
        json_push(&rows, cells);
    }
    return rows;
}

/* Uses up the counts. */
static json_t *list_commonest(const ColumnSpec *spec, size_t *counts) {
    json_t *list = json_array();
    for (size_t rank = 0; rank < size_min(spec->level_count, COMMONEST_LEVELS); rank++) {
        size_t best = 0;
        for (size_t level = 1; level < spec->level_count; level++)
            best = counts[level] > counts[best] ? level : best;
        json_push(&list, json_pack("{ss sI}", "value", spec->levels[best], "count",
                                   (json_int_t)counts[best]));
        counts[best] = 0;
    }
    return list;
}

static json_t *list_histogram(const Summary *summary) {
    json_t *counts = json_array();
    for (size_t bin = 0; bin < HISTOGRAM_BINS; bin++)
        json_push(&counts, json_integer((json_int_t)summary->histogram[bin]));
    return counts;
}

static json_t *describe_column(const Column *column, const Summary *summary, size_t rows) {
    const ColumnSpec *spec = &column->spec;
    json_t *json = spec_to_json(spec);
    json_merge(&json, json_pack("{sI so}", "missing", (json_int_t)(rows - summary->present),
                                "correlation", json_measure(summary->correlation)));
    if (has_levels(spec))
        json_merge(&json, json_pack("{sI so}", "distinct", (json_int_t)spec->level_count,
                                    "commonest", list_commonest(spec, summary->level_counts)));
    else
        json_merge(&json, json_pack("{so so so}", "min", json_value(column, summary->range.least),
                                    "max", json_value(column, summary->range.most), "histogram",
                                    list_histogram(summary)));
    if (spec->type == COLUMN_NUMBER)
        json_merge(&json, json_pack("{so so}", "mean", json_measure(summary->mean), "sd",
                                    json_measure(summary->sd)));
    return json;
}

/* The table as fit would see it, sharing its values with the original. */
typedef struct {
    Table table;
    size_t *targets;
    size_t target_count;
} View;

static bool make_view(View *view, const Table *table, const netling_options *options, Arena *arena,
                      netling_error *error) {
    *view = (View){.table = *table, .targets = ARENA_NEW(arena, size_t, table->column_count)};
    Column *columns = arena_copy(arena, table->columns, table->column_count, sizeof(Column));
    size_t *listed = ARENA_NEW(arena, size_t, table->column_count);
    size_t count = 0;
    if (!arena_ok(arena, error) ||
        !table_find_list(table, option_text(options, OPTION_CATEGORICAL), listed, &count, error))
        return false;
    view->table.columns = columns;
    for (size_t i = 0; i < count; i++)
        if (!column_as_category(&columns[listed[i]], table->rows, arena, &columns[listed[i]],
                                error))
            return false;
    if (option_given(options, OPTION_TARGET))
        return table_find_list(table, option_text(options, OPTION_TARGET), view->targets,
                               &view->target_count, error);
    if (!table_guess_targets(&view->table, view->targets, &view->target_count, NULL))
        view->target_count = 0;
    return true;
}

static json_t *describe(const View *view, const TableSummary *summary) {
    const Table *table = &view->table;
    json_t *columns = json_array();
    for (size_t i = 0; i < table->column_count; i++)
        json_push(&columns, describe_column(&table->columns[i], &summary->columns[i], table->rows));
    json_t *targets = json_array();
    for (size_t i = 0; i < view->target_count; i++)
        json_push(&targets, json_string(table->columns[view->targets[i]].spec.name));
    return json_pack("{sI so so so so so}", "rows", (json_int_t)table->rows, "reading",
                     describe_reading(table), "targets", targets, "columns", columns, "first_rows",
                     list_first_rows(table), "findings", list_findings(summary));
}

char *netling_table_inspect(const netling_table *table, const netling_options *options,
                            netling_error *error) {
    bool is_large = table->rows * table->column_count >= CELLS_WORTH_THREADS;
    Pool *pool = is_large ? pool_new(threads_wanted(options), NULL) : NULL;
    Arena arena = {0};
    View view;
    TableSummary summary;
    char *report = NULL;
    if (make_view(&view, table, options, &arena, error) &&
        summarise(&summary, &view.table, view.target_count ? view.targets[0] : NOT_FOUND, pool,
                  &arena, error))
        report = json_finish(describe(&view, &summary), error);
    arena_free(&arena);
    pool_free(pool);
    return report;
}
