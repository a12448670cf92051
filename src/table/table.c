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

static bool read_word(Table *table, Dictionary *words, const char *text, Place place, double *cell,
                      netling_error *error) {
    Text word = text_trim(text_of(text ? text : ""));
    if (!check_text(word, place, error))
        return false;
    *cell = word.length ? word_cell(dictionary_add(words, word, &table->arena)) : NAN;
    return arena_ok(&table->arena, error);
}

static bool add_words(Table *table, const char *name, const Dictionary *words, double *cells,
                      netling_error *error) {
    Column content = {.values = {.doubles = cells, .stride = 1}};
    return words_to_levels(words, cells, table->rows, NULL, &content.spec, &table->arena, error) &&
           add_array(table, name, content, error);
}

bool netling_table_add_text(netling_table *table, const char *name, const char *const *values,
                            netling_error *error) {
    Dictionary words = {0};
    double *cells = ARENA_NEW(&table->arena, double, table->rows);
    bool ok = arena_ok(&table->arena, error);
    for (size_t row = 0; ok && row < table->rows; row++)
        ok =
            read_word(table, &words, values[row], (Place){NULL, row + 1, name}, &cells[row], error);
    return ok && add_words(table, name, &words, cells, error);
}

bool netling_table_add_categories(netling_table *table, const char *name, const int *codes,
                                  const char *const *names, size_t count, netling_error *error) {
    Dictionary words = {0};
    double *cells = ARENA_NEW(&table->arena, double, table->rows);
    double *named = ARENA_NEW(&table->arena, double, count);
    bool ok = arena_ok(&table->arena, error);
    for (size_t code = 0; ok && code < count; code++)
        ok = read_word(table, &words, names[code], (Place){.column = name}, &named[code], error);
    for (size_t row = 0; ok && row < table->rows; row++) {
        if (codes[row] >= 0 && (size_t)codes[row] >= count)
            return fail_at(error, NETLING_BAD_DATA, (Place){NULL, row + 1, name},
                           "the code is %d, but there are only %zu names", codes[row], count);
        cells[row] = codes[row] < 0 ? NAN : named[codes[row]];
    }
    return ok && add_words(table, name, &words, cells, error);
}

bool netling_table_add_dates(netling_table *table, const char *name, const double *seconds,
                             bool with_day, netling_error *error) {
    /* The years 0 to 9999, which are those that can be written. */
    const Range allowed =
        with_day ? (Range){-62167219200.0, 253402300800.0} : (Range){0, SECONDS_PER_DAY};
    Column content = {{.type = COLUMN_DATE, .has_day = with_day, .has_time = !with_day},
                      {.doubles = seconds, .stride = 1}};
    for (size_t row = 0; row < table->rows; row++) {
        if (seconds[row] < allowed.least || seconds[row] >= allowed.most)
            return fail_at(error, NETLING_BAD_DATA, (Place){NULL, row + 1, name},
                           "%g seconds is not a %s", seconds[row],
                           with_day ? "date in the years 0 to 9999" : "time of day");
        content.spec.has_time =
            content.spec.has_time || fabs(fmod(seconds[row], SECONDS_PER_DAY)) > 0;
    }
    return add_array(table, name, content, error);
}

bool netling_table_column(const netling_table *table, size_t index, netling_column *column,
                          double *values) {
    if (index >= table->column_count)
        return false;
    const ColumnSpec *spec = &table->columns[index].spec;
    *column = (netling_column){spec->name, column_type_name(spec->type), spec->levels,
                               spec->level_count, spec->has_day};
    for (size_t row = 0; values && row < table->rows; row++)
        values[row] = value_at(&table->columns[index].values, row);
    return true;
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
