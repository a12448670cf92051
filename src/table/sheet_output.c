/* Turns the writer's comma-separated rows into the typed cells of a workbook or GeoPackage. */
#include "table/sheet_output.h"

#include "table/cell.h"
#include "table/coordinates.h"
#include "table/numeral.h"
#include "table/records.h"

struct SheetOutput {
    const Geo *geo;
    GeoWriter *writer;
    const char *name;
    size_t width, rows;
    ColumnSpec *specs;
    GeoField *fields;
    GeoCell *cells;
    size_t spelled_fields; /* how many come as their file spelled them */
    Arena arena;
};

static GeoType type_for(const ColumnSpec *spec) {
    if (spec->type == COLUMN_NUMBER)
        return spec->like_labels ? GEO_TEXT : GEO_NUMBER;
    if (spec->type == COLUMN_DATE && spec->has_day)
        return spec->has_time ? GEO_DATE_TIME : GEO_DATE;
    return GEO_TEXT;
}

static void find_coordinates(const Table *table, GeoTarget *target) {
    size_t columns[2];
    target->in_degrees = find_degrees(table, columns);
    bool found = target->in_degrees || find_x_and_y(table, columns);
    target->x = found ? columns[0] : NOT_FOUND;
    target->y = found ? columns[1] : NOT_FOUND;
}

static void describe_fields(SheetOutput *sheet, const SheetPlan *plan) {
    size_t own = plan->table->column_count;
    sheet->spelled_fields = plan->as_in_file && !plan->table->origin.geo_format ? own : 0;
    for (size_t field = 0; field < sheet->width; field++) {
        ColumnSpec *spec = &sheet->specs[field];
        *spec = field < own ? plan->table->columns[field].spec : plan->added[field - own].spec;
        if (field >= own || !plan->as_in_file)
            spec->decimal = '.';
        sheet->fields[field] = (GeoField){plan->names[field], type_for(spec)};
    }
}

SheetOutput *sheet_output_open(const SheetPlan *plan, netling_error *error) {
    const Table *table = plan->table;
    Arena arena = {0};
    SheetOutput parts = {.geo = geo_load(plan->format, error),
                         .name = plan->name,
                         .width = table->column_count + plan->added_count};
    parts.specs = ARENA_NEW(&arena, ColumnSpec, parts.width);
    parts.fields = ARENA_NEW(&arena, GeoField, parts.width);
    parts.cells = ARENA_NEW(&arena, GeoCell, parts.width);
    SheetOutput *sheet = ARENA_NEW(&arena, SheetOutput, 1);
    if (parts.geo && arena_ok(&arena, error)) {
        const Origin *origin = &table->origin;
        GeoSource source = {origin->geo_format, table->source, table->source, origin->sheet,
                            origin->sql};
        GeoTarget target = {plan->format, plan->path, plan->name, parts.fields,
                            .width = parts.width};
        if (origin->geo_format && origin->geo_format->kind == GEO_LAYERS)
            target.geometry = &source;
        describe_fields(&parts, plan);
        find_coordinates(table, &target);
        parts.writer = parts.geo->writer_open(&target, error);
    }
    if (!parts.writer) {
        arena_free(&arena);
        return NULL;
    }
    *sheet = parts;
    sheet->arena = arena;
    return sheet;
}

static bool convert(SheetOutput *sheet, size_t field, Text text, Arena *arena,
                    netling_error *error) {
    const ColumnSpec *spec = &sheet->specs[field];
    GeoType type = sheet->fields[field].type;
    GeoCell *cell = &sheet->cells[field];
    *cell = (GeoCell){.number = NAN};
    const Place place = {sheet->name, sheet->rows + 2, spec->name};
    if (type != GEO_TEXT && !cell_read(spec, text, arena, &cell->number))
        return fail_cell(spec, text, place, error);
    /* A long file's first rows have settled the field's type. */
    if (type == GEO_DATE && fabs(fmod(cell->number, SECONDS_PER_DAY)) > 0)
        return fail_at(error, NETLING_BAD_DATA, place,
                       "\"%.*s\" would lose its time of day, since the first rows hold only dates; "
                       "write CSV instead",
                       TEXT_SHOWN(text));
    if (type == GEO_NUMBER && field < sheet->spelled_fields && is_like_label(text))
        return fail_at(error, NETLING_BAD_DATA, place,
                       "\"%.*s\" would lose digits, since the first rows hold only numbers; "
                       "write CSV instead",
                       TEXT_SHOWN(text));
    char room[DATE_TEXT_SIZE];
    if (type == GEO_DATE || type == GEO_DATE_TIME)
        text = text_between(room, isnan(cell->number)
                                      ? room
                                      : date_write(room, cell->number, true, spec->has_time));
    if (type != GEO_NUMBER && text.length)
        cell->text = text_copy(text, arena);
    return arena_ok(arena, error);
}

bool sheet_output_put(SheetOutput *sheet, Text rows, netling_error *error) {
    Cursor cursor = cursor_on(rows, 0, (Dialect){.separator = ','});
    Buffer scratch = {0};
    bool put = true;
    for (; put && cursor.at < cursor.end; sheet->rows++) {
        Arena arena = {0};
        for (size_t field = 0; put && field < sheet->width; field++) {
            Cell cell;
            cursor_cell(&cursor, &cell);
            put = convert(sheet, field, cell_text(cell, &scratch), &arena, error);
        }
        put = put && buffer_ok(&scratch, error) &&
              sheet->geo->writer_add(sheet->writer, sheet->cells, error);
        arena_free(&arena);
    }
    buffer_free(&scratch);
    return put;
}

bool sheet_output_close(SheetOutput *sheet, bool keep, netling_error *error) {
    keep = sheet->geo->writer_close(sheet->writer, keep, error);
    arena_free(&sheet->arena);
    return keep;
}
