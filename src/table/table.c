/* A table in memory, and tables over the caller's arrays. */
#include "table/table.h"

#include "base/arithmetic.h"
#include "table/capacity.h"
#include "table/category.h"

#include <math.h>
#include <stdio.h>

const char *column_type_name(ColumnType type) {
    static const char *const NAMES[] = {[COLUMN_NUMBER] = "number",
                                        [COLUMN_CATEGORY] = "category",
                                        [COLUMN_DATE] = "date",
                                        [COLUMN_TEXT] = "text"};
    return NAMES[type];
}

Place table_place(const Table *table, size_t row, size_t column) {
    LineMark mark = {.row = 0, .line = 1};
    const LineMark *marks = BUFFER_ITEMS(&table->line_marks, LineMark);
    for (size_t i = 0; i < BUFFER_COUNT(&table->line_marks, LineMark) && marks[i].row <= row; i++)
        mark = marks[i];
    return (Place){table->source, mark.line + (row - mark.row), table->columns[column].spec.name};
}

netling_table *netling_table_new(size_t rows, netling_error *error) {
    Arena arena = {0};
    Table *table = ARENA_NEW(&arena, Table, 1);
    if (!arena_ok(&arena, error))
        return NULL;
    *table = (Table){.arena = arena, .rows = rows};
    return table;
}

size_t netling_table_rows(const netling_table *table) {
    return table->rows;
}

void netling_table_free(netling_table *table) {
    if (!table)
        return;
    for (size_t column = 0; table->cells && column < table->column_count; column++)
        buffer_free(&table->cells[column]);
    buffer_free(&table->line_marks);
    arena_free(&table->arena);
}

/* The list of columns doubles whenever its length reaches a power of two. */
static bool make_room(Table *table) {
    enum { LEAST_ROOM = 16 };
    size_t count = table->column_count;
    if (count && (count < LEAST_ROOM || (count & (count - 1))))
        return true;
    Column *columns = ARENA_NEW(&table->arena, Column, size_max(2 * count, LEAST_ROOM));
    for (size_t column = 0; columns && column < count; column++)
        columns[column] = table->columns[column];
    table->columns = columns ? columns : table->columns;
    return columns != NULL;
}

Column *table_add_column(Table *table, Text name, netling_error *error) {
    size_t count = table->column_count;
    if (count == MOST_COLUMNS) {
        fail(error, NETLING_BAD_DATA, "a table may have at most %d columns", MOST_COLUMNS);
        return NULL;
    }
    size_t entry =
        make_room(table) ? dictionary_add(&table->names, name, &table->arena) : NOT_FOUND;
    if (entry == NOT_FOUND)
        fail_memory(error);
    else if (entry != count)
        fail(error, NETLING_BAD_DATA, "two columns are named \"%.*s\"", TEXT_SHOWN(name));
    if (entry != count)
        return NULL;
    table->columns[count].spec.name = table->names.entries[entry].start;
    return &table->columns[table->column_count++];
}

static bool check_text(Text text, Place place, netling_error *error) {
    return text_valid_length(text) == text.length ||
           fail_at(error, NETLING_BAD_DATA, place, "the text is not UTF-8");
}

static bool add_array(Table *table, const char *name, Column content, netling_error *error) {
    char numbered[32];
    Text text = text_trim(text_of(name ? name : ""));
    if (!text.length) {
        snprintf(numbered, sizeof numbered, "x%zu", table->column_count + 1);
        text = text_of(numbered);
    } else if (!text_is_ascii(text)) {
        if (!check_text(text, (Place){0}, error))
            return false;
        const char *composed = text_compose(text, &table->arena);
        if (!composed)
            return fail_memory(error);
        text = text_of(composed);
    }
    Column *column = table_add_column(table, text, error);
    if (!column)
        return false;
    content.spec.name = column->spec.name;
    *column = content;
    return true;
}

bool netling_table_add_doubles(netling_table *table, const char *name, const double *values,
                               size_t stride, netling_error *error) {
    return add_array(table, name, (Column){.values = {.doubles = values, .stride = stride}}, error);
}

bool netling_table_add_floats(netling_table *table, const char *name, const float *values,
                              size_t stride, netling_error *error) {
    return add_array(table, name, (Column){.values = {.floats = values, .stride = stride}}, error);
}

bool netling_table_add_text(netling_table *table, const char *name, const char *const *values,
                            netling_error *error) {
    Dictionary words = {0};
    double *cells = ARENA_NEW(&table->arena, double, table->rows);
    for (size_t row = 0; row < table->rows && !table->arena.failed; row++) {
        Text word = text_trim(text_of(values[row] ? values[row] : ""));
        if (!check_text(word, (Place){.row = row + 1, .column = name}, error))
            return false;
        cells[row] = word.length ? word_cell(dictionary_add(&words, word, &table->arena)) : NAN;
    }
    Column content = {.values = {.doubles = cells, .stride = 1}};
    return arena_ok(&table->arena, error) &&
           words_to_levels(&words, cells, table->rows, NULL, &content.spec, &table->arena, error) &&
           add_array(table, name, content, error);
}

netling_table *netling_table_of(const double *values, size_t rows, size_t columns,
                                netling_error *error) {
    Table *table = netling_table_new(rows, error);
    for (size_t column = 0; table && column < columns; column++) {
        if (!netling_table_add_doubles(table, NULL, rows ? values + column : values, columns,
                                       error)) {
            netling_table_free(table);
            return NULL;
        }
    }
    return table;
}
