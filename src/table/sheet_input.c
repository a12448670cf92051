/* A sheet, layer or query as comma-separated text. */
#include "table/sheet_input.h"

#include "base/file.h"
#include "base/number.h"
#include "base/options.h"
#include "table/records.h"

/* Workbooks and SQLite may give 0.69 as 0.68999999999999995. */
static Text shorten(Text cell, char digits[NUMBER_TEXT_SIZE]) {
    double value = 0;
    bool is_long_number = cell.length > 16 && text_has(cell, '.') &&
                          number_scan(cell.start, text_end(cell), &value) == text_end(cell);
    return is_long_number ? text_between(digits, number_write(digits, value)) : cell;
}

/* In a workbook, comments and empty rows are as in text. In a layer every row counts. */
static void add_row(const SheetInput *sheet, const char *const *cells, Buffer *text) {
    if (sheet->is_workbook && sheet->width && strncmp(cells[0], "# ", 2) == 0) {
        buffer_add(text, "#\n", 2);
        return;
    }
    if (!sheet->is_workbook && sheet->width == 1 && !text_trim(text_of(cells[0])).length)
        buffer_add(text, "\"\"", 2);
    for (size_t column = 0; column < sheet->width; column++) {
        char digits[NUMBER_TEXT_SIZE];
        Text cell = text_trim(text_of(cells[column]));
        if (column)
            buffer_add_byte(text, ',');
        format_cell(shorten(cell, digits), ',', text);
    }
    buffer_add_byte(text, '\n');
}

bool sheet_open(SheetInput *sheet, const GeoFormat *format, const char *address,
                const netling_options *options, Table *table, Buffer *text, Watch *watch,
                netling_error *error) {
    *sheet = (SheetInput){.is_workbook = format->kind == GEO_WORKBOOK};
    if (format->kind != GEO_SERVER && !file_check_readable(address, error))
        return false;
    table->source = copy_string(geo_public_name(address), &table->arena);
    sheet->geo = arena_ok(&table->arena, error) ? geo_load(format, error) : NULL;
    GeoSource source = {format, address, table->source, option_text(options, OPTION_SHEET),
                        option_text(options, OPTION_SQL)};
    GeoShape shape;
    sheet->rows = sheet->geo ? sheet->geo->rows_open(&source, &shape, error) : NULL;
    if (!sheet->rows)
        return false;
    sheet->width = shape.width;
    table->origin = (Origin){.format = format->name,
                             .geo_format = format,
                             .sheet = copy_string(shape.sheet, &table->arena),
                             .sql = copy_string(source.sql, &table->arena),
                             .separator = ','};
    if (shape.other_sheets)
        watch_note(watch, "Reading the sheet \"%s\", by far the largest; --sheet picks another.",
                   shape.sheet);
    if (shape.names)
        add_row(sheet, shape.names, text);
    return arena_ok(&table->arena, error) && buffer_ok(text, error);
}

bool sheet_read(SheetInput *sheet, Buffer *text, size_t size, netling_error *error) {
    for (size_t goal = text->size + size; sheet->rows && text->size < goal && !text->failed;) {
        const char *const *cells = NULL;
        if (!sheet->geo->rows_next(sheet->rows, &cells, error))
            return false;
        if (cells)
            add_row(sheet, cells, text);
        else
            sheet_close(sheet);
    }
    return buffer_ok(text, error);
}

void sheet_close(SheetInput *sheet) {
    if (sheet->rows)
        sheet->geo->rows_close(sheet->rows);
    sheet->rows = NULL;
}
