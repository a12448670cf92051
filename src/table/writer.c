/* Writing a table with added columns. */
#include "table/writer.h"

#include "base/number.h"
#include "table/category.h"

#include <math.h>

static bool needs_quotes(Text text, char separator) {
    for (size_t i = 0; i < text.length; i++)
        if (text.start[i] == separator || text.start[i] == '"' || is_line_end(text.start[i]))
            return true;
    return text.length && *text.start == '#';
}

void format_text(const Writer *writer, Text text, Buffer *rows) {
    char *end = buffer_room(rows, 2 * text.length + 3);
    if (!end)
        return;
    bool quoted = needs_quotes(text, writer->separator);
    if (quoted)
        *end++ = '"';
    if (needs_guard(text))
        *end++ = '\'';
    for (size_t i = 0; i < text.length; i++) {
        if (text.start[i] == '"')
            *end++ = '"';
        *end++ = text.start[i];
    }
    if (quoted)
        *end++ = '"';
    rows->size = (size_t)(end - rows->bytes);
}

static void format_digits(const Writer *writer, char *digits, size_t length, Buffer *rows) {
    char *point = writer->decimal == ',' ? memchr(digits, '.', length) : NULL;
    if (point) {
        *point = ',';
        format_text(writer, (Text){digits, length}, rows);
    } else {
        buffer_add(rows, digits, length);
    }
}

static void format_value(const Writer *writer, const Column *column, double value, Buffer *rows) {
    char room[VALUE_TEXT_SIZE];
    Text text = value_text(column, value, room);
    if (column->spec.type == COLUMN_NUMBER)
        format_digits(writer, room, text.length, rows);
    else
        format_text(writer, text, rows);
}

void format_added(const Writer *writer, const double *values, Buffer *rows) {
    for (size_t i = 0; i < writer->added_count; i++) {
        const AddedColumn *added = &writer->added[i];
        buffer_add_byte(rows, writer->separator);
        if (isnan(values[i]))
            continue;
        if (added->spec.type == COLUMN_NUMBER) {
            char digits[NUMBER_TEXT_SIZE];
            char *end = added->as_float ? number_write_float(digits, (float)values[i])
                                        : number_write(digits, values[i]);
            format_digits(writer, digits, (size_t)(end - digits), rows);
        } else {
            format_value(writer, &(Column){.spec = added->spec}, values[i], rows);
        }
    }
    buffer_add_byte(rows, '\n');
}

static bool is_added(const Writer *writer, const char *name) {
    for (size_t i = 0; i < writer->added_count; i++)
        if (text_equal_any_case(text_of(writer->added[i].spec.name), text_of(name)))
            return true;
    return false;
}

/* Scripts rely on the added names, so it is the old column that gives way. */
static const char *free_name(const Writer *writer, const Table *table, const char *name,
                             Watch *watch, Arena *arena) {
    if (!is_added(writer, name))
        return name;
    const char *renamed = name;
    do
        renamed = arena_format(arena, "%s_input", renamed);
    while (renamed && (is_added(writer, renamed) ||
                       dictionary_find(&table->names, text_of(renamed)) != NOT_FOUND));
    if (renamed)
        watch_note(watch, "The table already has a column %s; it is kept as %s.", name, renamed);
    return renamed ? renamed : name;
}

static void format_names(const Writer *writer, const Table *table, Watch *watch, Buffer *rows) {
    Arena arena = {0};
    for (size_t column = 0; column < table->column_count; column++) {
        const char *name =
            free_name(writer, table, table->columns[column].spec.name, watch, &arena);
        if (column)
            buffer_add_byte(rows, writer->separator);
        if (column || !table->origin.has_row_names)
            format_text(writer, text_of(name), rows);
    }
    for (size_t i = 0; i < writer->added_count; i++) {
        buffer_add_byte(rows, writer->separator);
        format_text(writer, text_of(writer->added[i].spec.name), rows);
    }
    buffer_add_byte(rows, '\n');
    rows->failed |= arena.failed;
    arena_free(&arena);
}

/* Runs of spaces cannot hold an empty cell, so they become the separator that suits the mark. */
static void choose_dialect(Writer *writer, const Origin *origin, const char *path) {
    writer->decimal = origin->decimal == ',' ? ',' : '.';
    writer->separator = origin->separator;
    if (!origin->separator || origin->separator == ' ')
        writer->separator = writer->decimal == ',' ? ';' : ',';
    if (has_suffix(path, ".tsv"))
        writer->separator = '\t';
}

bool writer_open(Writer *writer, const char *path, const Table *table, const AddedColumn *added,
                 size_t added_count, Watch *watch, netling_error *error) {
    *writer = (Writer){.added = added, .added_count = added_count};
    choose_dialect(writer, &table->origin, path);
    if (!netling_check_output(path, &table->source, 1, error) ||
        !output_open(&writer->output, path, error))
        return false;
    Buffer names = {0};
    /* Excel takes a file for UTF-8 only if it has the mark. */
    if (table->origin.marked && writer->output.temporary)
        buffer_add(&names, "\ufeff", strlen("\ufeff"));
    format_names(writer, table, watch, &names);
    bool written = writer_put(writer, &names, error);
    buffer_free(&names);
    return written || writer_finish(writer, false, error);
}

bool writer_put(Writer *writer, const Buffer *rows, netling_error *error) {
    return buffer_ok(rows, error) && output_write(&writer->output, rows->bytes, rows->size, error);
}

bool writer_finish(Writer *writer, bool keep, netling_error *error) {
    return output_finish(&writer->output, keep, error);
}

bool table_write(const Table *table, const AddedColumn *added, size_t added_count,
                 const double *cells, const char *path, netling_error *error) {
    enum { PUT_AT_ONCE = 1 << 16 };
    Writer writer;
    if (!writer_open(&writer, path, table, added, added_count, NULL, error))
        return false;
    Buffer rows = {0};
    bool written = true;
    for (size_t row = 0; written && row < table->rows; row++) {
        for (size_t index = 0; index < table->column_count; index++) {
            const Column *column = &table->columns[index];
            if (index)
                buffer_add_byte(&rows, writer.separator);
            format_value(&writer, column, value_at(&column->values, row), &rows);
        }
        format_added(&writer, added_count ? cells + row * added_count : NULL, &rows);
        if (rows.size >= PUT_AT_ONCE || row + 1 == table->rows) {
            written = writer_put(&writer, &rows, error);
            rows.size = 0;
        }
    }
    buffer_free(&rows);
    return writer_finish(&writer, written, error);
}
