/* Which numbers stand for missing values in each column: those the user names, those the model
 * knows, and those that the file shows. */
#include "base/options.h"
#include "table/capacity.h"
#include "table/category.h"
#include "table/settle.h"

#include <math.h>

enum { NOTED_COLUMNS = 6, SHARED_CODES = 8 };

/* A code that was found in the file or came from the model, and the columns that hold it. */
typedef struct {
    double value;
    size_t count;
    size_t columns[NOTED_COLUMNS];
} Sighting;

typedef struct {
    Reader *reader;
    Sighting sightings[SHARED_CODES];
    size_t count;
} Codes;

static bool add_code(Table *table, ColumnSpec *spec, double code) {
    if (isnan(code) || is_code(spec, code) || spec->code_count == MOST_CODES)
        return false;
    double *codes = ARENA_NEW(&table->arena, double, spec->code_count + 1);
    for (size_t i = 0; codes && i < spec->code_count; i++)
        codes[i] = spec->codes[i];
    if (codes) {
        codes[spec->code_count++] = code;
        spec->codes = codes;
    }
    return codes != NULL;
}

static void record_sighting(Codes *codes, double value, size_t column) {
    size_t i = 0;
    while (i < codes->count && codes->sightings[i].value != value)
        i++;
    if (i == SHARED_CODES)
        return;
    Sighting *sighting = &codes->sightings[i];
    codes->count += i == codes->count;
    sighting->value = value;
    if (sighting->count < NOTED_COLUMNS)
        sighting->columns[sighting->count] = column;
    sighting->count++;
}

/* What the model met as a measurement stays one. */
static void adopt(Codes *codes, size_t column, double code) {
    Table *table = codes->reader->table;
    const ColumnSpec *known = codes->reader->plans[column].known;
    bool was_measured = known && code >= known->range.least && code <= known->range.most;
    if (!was_measured && add_code(table, &table->columns[column].spec, code) &&
        !codes->reader->plans[column].unused)
        record_sighting(codes, code, column);
}

static void take_named_codes(Reader *reader, size_t column) {
    ColumnSpec *spec = &reader->table->columns[column].spec;
    const ColumnSpec *known = reader->plans[column].known;
    const char *list = spec->na;
    for (Text item; list_next(&list, &item);)
        add_code(reader->table, spec, numeral_of(item).with_point);
    if (known && na_keeps_usual(option_text(reader->options, OPTION_NA)))
        for (size_t i = 0; i < known->code_count; i++)
            add_code(reader->table, spec, known->codes[i]);
}

static double *cells_of(const Table *table, size_t column) {
    return BUFFER_ITEMS(&table->cells[column], double);
}

static bool may_have_codes(const Table *table, size_t column) {
    const ColumnSpec *spec = &table->columns[column].spec;
    return spec->type == COLUMN_NUMBER && na_keeps_usual(spec->na);
}

static void find_own_codes(Codes *codes, size_t column, Range range) {
    const Table *table = codes->reader->table;
    double found[MOST_FOUND_CODES];
    size_t count = find_codes(cells_of(table, column), table->rows, range, found);
    for (size_t i = 0; i < count; i++)
        adopt(codes, column, found[i]);
}

/* A code that other columns have shown needs no repeats here, if it is this one's only negative. */
static void share_code(Codes *codes, size_t column, double code) {
    const Table *table = codes->reader->table;
    const double *cells = cells_of(table, column);
    Range others = range_empty();
    for (size_t row = 0; row < table->rows; row++)
        if (cells[row] != code)
            others = range_add(others, cells[row]);
    if (others.least >= 0 || others.least - code > others.most - others.least)
        adopt(codes, column, code);
}

static void tell(const Reader *reader, const Sighting *sighting) {
    Arena arena = {0};
    const char *names = "";
    for (size_t i = 0; names && i < sighting->count && i < NOTED_COLUMNS; i++)
        names = arena_format(&arena, "%s%s%.*s", names, i ? ", " : "",
                             TEXT_SHOWN(reader->table->names.entries[sighting->columns[i]]));
    if (names && sighting->count > NOTED_COLUMNS)
        names = arena_format(&arena, "%s and %zu more", names, sighting->count - NOTED_COLUMNS);
    char room[VALUE_TEXT_SIZE];
    Text code = value_text(&(Column){.spec.type = COLUMN_NUMBER}, sighting->value, room);
    if (names)
        watch_note(reader->watch, "%.*s is read as missing in %s; --na none keeps it as a number.",
                   TEXT_SHOWN(code), names);
    arena_free(&arena);
}

bool settle_codes(Reader *reader, const Gathered *gathered, netling_error *error) {
    Table *table = reader->table;
    Codes codes = {.reader = reader};
    for (size_t column = 0; column < table->column_count; column++) {
        if (table->columns[column].spec.type == COLUMN_NUMBER)
            take_named_codes(reader, column);
        if (may_have_codes(table, column))
            find_own_codes(&codes, column, gathered[column].range);
    }
    for (size_t column = 0; column < table->column_count; column++) {
        for (size_t i = 0; i < codes.count && may_have_codes(table, column); i++)
            if (codes.sightings[i].value == gathered[column].range.least &&
                codes.sightings[i].value <= -99)
                share_code(&codes, column, codes.sightings[i].value);
        blank_codes(&table->columns[column].spec, cells_of(table, column), table->rows);
    }
    for (size_t i = 0; i < codes.count; i++)
        tell(reader, &codes.sightings[i]);
    return arena_ok(&table->arena, error);
}
