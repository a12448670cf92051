/* How a file is laid out: its dialect, its columns, and where its rows start. */
#include "table/layout.h"

#include "base/arithmetic.h"
#include "base/number.h"
#include "base/options.h"
#include "table/capacity.h"
#include "table/header.h"
#include "table/plain_number.h"

#include <math.h>

enum { HEAD_BYTES = 1 << 16, HEAD_LINES = 2000, ENOUGH_HEAD_BYTES = 4 << 20, LEAST_HEAD_LINES = 8 };

typedef struct {
    Source *source;
    const netling_options *options;
    Table *table;
    Layout *layout;
    Watch *watch;
    Text head;
    Sample sample;
    Dictionary known_names;
    Arena arena;
} Survey;

static Place place_of(const Survey *survey, size_t line) {
    return (Place){survey->source->name, line, NULL};
}

static bool read_head(Survey *survey, netling_error *error) {
    Source *source = survey->source;
    for (size_t size = HEAD_BYTES;; size = 4 * source->pending.size) {
        if (!source_peek(source, size, (Dialect){0}, &survey->head, error))
            return false;
        size_t wanted = size < ENOUGH_HEAD_BYTES ? HEAD_LINES : LEAST_HEAD_LINES;
        if (source->ended || size >= MOST_ROW_BYTES / 4 || count_lines(survey->head) >= wanted)
            return source_check(source, survey->head, source->line, error);
    }
}

static bool given_separator(const char *text, char *separator, netling_error *error) {
    if (list_has_any_case("tab,\\t", text_of(text)))
        text = "\t";
    if (list_has_any_case("space,spaces,whitespace", text_of(text)))
        text = " ";
    *separator = *text;
    return (!text[1] && strchr("\t !$&*,/:;@\\^_`|~", *text)) ||
           fail(error, NETLING_BAD_OPTION,
                "--sep takes one punctuation mark, tab or space, not \"%s\"", text);
}

/* A name above 1,5 and 2,25 may be one column of decimals, or a title above two columns. */
static bool may_be_one_column(const Sample *sample) {
    if (sample->separator != ',' || sample->width != 2 || sample->records[0].count != 1)
        return false;
    for (size_t i = 1; i < sample->count; i++) {
        const Record *record = &sample->records[i];
        Text line = text_between(record->start, record->start + strcspn(record->start, "\r\n"));
        if (record->count > 1 && !is_numeral(numeral_of(line)))
            return false;
    }
    return true;
}

static bool take_sample(Survey *survey, netling_error *error) {
    Sample *sample = &survey->sample;
    size_t line = survey->source->line;
    const char *option = option_text(survey->options, OPTION_SEP);
    char separator = survey->table->origin.separator;
    if (!separator && option && !given_separator(option, &separator, error))
        return false;
    if (separator)
        return sample_split(sample, survey->head, line, separator, &survey->arena) ||
               fail_memory(error);
    if (!sample_best(sample, survey->head, line, true, &survey->arena))
        return fail_memory(error);
    if (!may_be_one_column(sample))
        return true;
    if (option_given(survey->options, OPTION_DECIMAL) || survey->known_names.count)
        return sample_best(sample, survey->head, line, false, &survey->arena) || fail_memory(error);
    return fail_at(error, NETLING_BAD_DATA, place_of(survey, sample->records[1].line),
                   "this may be one column with decimal commas, or two columns; say which with "
                   "--decimal , or --sep ,");
}

static bool add_column(Survey *survey, const char *name, netling_error *error) {
    return name ? table_add_column(survey->table, text_of(name), error) != NULL
                : fail_memory(error);
}

/* FANN starts with the counts of pairs, inputs and outputs. */
static bool is_fann(Survey *survey, size_t counts[3]) {
    Cursor cursor = cursor_on(survey->head, 1, (Dialect){.separator = ' '});
    for (size_t i = 0; i < 3; i++) {
        Cell cell;
        double count = 0;
        if (cursor_cell(&cursor, &cell) != (i < 2 ? CELL_MORE : CELL_LAST) ||
            number_scan(cell.text.start, text_end(cell.text), &count) != text_end(cell.text) ||
            text_has(cell.text, '.') || count < 1 || count > (i ? MOST_COLUMNS : 1e15))
            return false;
        counts[i] = (size_t)count;
    }
    Sample *sample = &survey->sample;
    if (!sample_split(sample, survey->head, 1, ' ', &survey->arena) || sample->count < 2)
        return false;
    const Record *rows = sample->records + 1;
    bool one_line = rows[0].count == counts[1] + counts[2];
    if (!one_line &&
        (sample->count < 3 || rows[0].count != counts[1] || rows[1].count != counts[2]))
        return false;
    /* With three cells on every line, only the count of lines tells it from a plain table. */
    size_t lines = 1 + counts[0] * (one_line ? 1 : 2);
    return rows[0].count != 3 || (!one_line && rows[1].count != 3) ||
           (sample->whole ? sample->count == lines : sample->count < lines && !one_line);
}

static bool lay_out_fann(Survey *survey, const size_t counts[3], netling_error *error) {
    size_t width = counts[1] + counts[2];
    for (size_t column = 0; column < width; column++) {
        bool is_input = column < counts[1];
        const char *name = arena_format(&survey->arena, "%c%zu", is_input ? 'x' : 'y',
                                        1 + (is_input ? column : column - counts[1]));
        if (!add_column(survey, name, error))
            return false;
    }
    Origin *origin = &survey->table->origin;
    origin->format = "FANN";
    origin->separator = ' ';
    origin->target_count = counts[2];
    *survey->layout = (Layout){.dialect = {' ', width, true}, .promised_rows = counts[0]};
    survey->layout->glimpses = ARENA_NEW(&survey->table->arena, Glimpse, width);
    if (!arena_ok(&survey->table->arena, error))
        return false;
    for (size_t column = 0; column < width; column++)
        survey->layout->glimpses[column].marks.points = !text_has(survey->head, ',');
    source_drop(survey->source, (size_t)(survey->sample.records[1].start - survey->head.start));
    return true;
}

static Text item_text(const Record *record, size_t column) {
    return column < record->count ? record->items[column].text : text_of("");
}

static const char *given_name(Survey *survey, const Header *header, size_t column) {
    Text name = item_text(&header->names, column);
    if (column == 0 && name.length > 1 && text_skip(&name, "#"))
        name = text_trim(name);
    if (name.length)
        return text_compose(name, &survey->arena);
    if (column == 0 && header->names.count)
        return "row";
    return arena_format(&survey->arena, "x%zu", column + 1);
}

/* A repeated name gets a number: depth, depth_2. That never takes another column's name. */
static bool name_columns(Survey *survey, const Header *header, size_t width, netling_error *error) {
    Arena *arena = &survey->arena;
    Dictionary given = {0};
    size_t *entries = ARENA_NEW(arena, size_t, width);
    size_t *uses = ARENA_NEW(arena, size_t, width);
    for (size_t column = 0; column < width && !arena->failed; column++) {
        const char *name = given_name(survey, header, column);
        entries[column] = name ? dictionary_add(&given, text_of(name), arena) : NOT_FOUND;
    }
    if (!arena_ok(arena, error))
        return false;
    size_t repeats = 0;
    for (size_t column = 0; column < width; column++) {
        const char *stem = given.entries[entries[column]].start;
        size_t *use = &uses[entries[column]];
        const char *name = stem;
        if (++*use > 1) {
            while ((name = arena_format(arena, "%s_%zu", stem, *use)) &&
                   dictionary_find(&given, text_of(name)) != NOT_FOUND)
                ++*use;
            if (name && !repeats++)
                watch_note(survey->watch,
                           "The name \"%.*s\" is repeated; column %zu is called %.*s.",
                           TEXT_SHOWN(text_of(stem)), column + 1, TEXT_SHOWN(text_of(name)));
        }
        if (!add_column(survey, name, error))
            return false;
    }
    return true;
}

static void take_units(Table *table, const Record *units) {
    for (size_t column = 0; column < table->column_count; column++) {
        Text unit = item_text(units, column);
        if (unit.length && !list_has("#,-,--,---", unit))
            table->columns[column].spec.unit = text_copy(unit, &table->arena);
    }
}

static bool is_like_label(Text text) {

    size_t digits = 0;
    while (digits < text.length && is_digit(text.start[digits]))
        digits++;
    return digits == text.length && digits > 1 && (*text.start == '0' || digits > EXACT_DIGITS);
}

static void glimpse_columns(const Survey *survey, size_t first_row) {
    for (size_t i = first_row; i < survey->sample.count; i++) {
        const Record *record = &survey->sample.records[i];
        for (size_t column = 0; column < size_min(record->count, survey->table->column_count);
             column++) {
            const Item *item = &record->items[column];
            Glimpse *glimpse = &survey->layout->glimpses[column];
            if (item->kind == KIND_NUMBER)
                evidence_add(&glimpse->marks, item->text, numeral_of(item->text));
            survey->table->columns[column].spec.like_labels |= is_like_label(item->text);
            glimpse->has_words |=
                item->kind == KIND_WORD &&
                !is_missing_value(item->text, option_text(survey->options, OPTION_NA));
        }
    }
}

/* Columns at the end that have neither a name nor a value do not count. */
static size_t used_width(const Sample *sample, const Header *header) {
    size_t width = header->names.filled;
    for (size_t i = header->first_row; i < sample->count; i++)
        if (sample->records[i].count == sample->width)
            width = size_max(width, sample->records[i].filled);
    return size_max(width, 1);
}

/* Just past the names and units, so that an empty first row is still the reader's to judge. */
static const char *start_of_rows(const Survey *survey, const Header *header) {
    const Sample *sample = &survey->sample;
    size_t last_line = size_max(header->names.line, header->units.line);
    if (!header->first_row || sample->records[header->first_row - 1].line < last_line || !last_line)
        return sample->records[header->first_row].start;
    Text rest = text_between(sample->records[header->first_row - 1].start, text_end(survey->head));
    Cursor cursor = cursor_on(rest, 0, (Dialect){.separator = sample->separator});
    for (Cell cell; cursor_cell(&cursor, &cell) == CELL_MORE;)
        continue;
    return cursor.at;
}

static void tell_what_was_skipped(const Survey *survey, const Header *header) {
    const Record *records = survey->sample.records;
    size_t start = header->names.count ? header->names.line : records[header->first_row].line;
    if (records[0].line < start)
        watch_note(survey->watch, "The table starts at line %zu; the text above it is left out.",
                   start);
    if (header->units.count)
        watch_note(survey->watch, "Line %zu is read as units.", header->units.line);
}

static bool lay_out_table(Survey *survey, netling_error *error) {
    const netling_options *options = survey->options;
    const Sample *sample = &survey->sample;
    Table *table = survey->table;
    if (!take_sample(survey, error))
        return false;
    if (!sample->count)
        return fail_at(error, NETLING_BAD_DATA, place_of(survey, 0), "there is no table in it");
    if (sample->width > MOST_COLUMNS)
        return fail_at(error, NETLING_BAD_DATA, place_of(survey, 0),
                       "it has more columns than the limit of %d", MOST_COLUMNS);

    HeaderHints hints = {.file = survey->source->name,
                         .at_top = option_given(options, OPTION_SKIP),
                         .has_names = option_is(options, OPTION_HEADER, "yes"),
                         .has_no_names = option_is(options, OPTION_HEADER, "no"),
                         .known_names = &survey->known_names};
    Header header = {.names = sample->records[0], .first_row = 1};
    if (!is_layer(&table->origin) && !find_header(sample, &hints, &header, &survey->arena, error))
        return false;
    size_t width = used_width(sample, &header);
    *survey->layout = (Layout){.dialect = {.separator = sample->separator, .width = width},
                               .glimpses = ARENA_NEW(&table->arena, Glimpse, width)};
    if (!arena_ok(&table->arena, error) || !name_columns(survey, &header, width, error))
        return false;
    take_units(table, &header.units);
    glimpse_columns(survey, header.first_row);
    tell_what_was_skipped(survey, &header);
    table->origin.separator = sample->separator;
    table->origin.header_line = header.names.line;
    table->origin.units_line = header.units.line;
    table->origin.has_row_names = header.names.count && !header.names.items[0].text.length;
    source_drop(survey->source, (size_t)(start_of_rows(survey, &header) - survey->head.start));
    return arena_ok(&table->arena, error);
}

static bool survey_file(Survey *survey, netling_error *error) {
    if (!arena_ok(&survey->arena, error) || !read_head(survey, error))
        return false;
    size_t counts[3];
    bool may_be_fann = survey->head.length && !survey->table->origin.geo_format &&
                       !option_given(survey->options, OPTION_SEP) &&
                       !option_given(survey->options, OPTION_HEADER);
    if (may_be_fann && is_fann(survey, counts))
        return lay_out_fann(survey, counts, error);
    return lay_out_table(survey, error);
}

bool find_layout(Source *source, const netling_options *options, const Schema *guide, Table *table,
                 Layout *layout, Watch *watch, netling_error *error) {
    Survey survey = {
        .source = source, .options = options, .table = table, .layout = layout, .watch = watch};
    for (size_t column = 0; column < guide->count; column++)
        dictionary_add(&survey.known_names, text_of(guide->columns[column].name), &survey.arena);
    bool found = survey_file(&survey, error);
    arena_free(&survey.arena);
    return found;
}
