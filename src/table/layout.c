/* How a file is laid out: its dialect, its columns, and where its rows start. */
#include "table/layout.h"

#include "base/arithmetic.h"
#include "base/options.h"
#include "table/capacity.h"
#include "table/fann.h"
#include "table/names.h"
#include "table/plain_number.h"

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
    return sample_best(sample, survey->head, line, &survey->arena) || fail_memory(error);
}

static bool lay_out_fann(Survey *survey, const FannShape *fann, netling_error *error) {
    Table *table = survey->table;
    size_t width = fann->inputs + fann->outputs;
    table->origin.format = "FANN";
    table->origin.separator = ' ';
    table->origin.target_count = fann->outputs;
    *survey->layout = (Layout){.dialect = {' ', width, true},
                               .glimpses = ARENA_NEW(&table->arena, Glimpse, width),
                               .promised_rows = fann->pairs};
    if (!arena_ok(&table->arena, error) || !name_series(table, 'x', fann->inputs, error) ||
        !name_series(table, 'y', fann->outputs, error))
        return false;
    bool has_commas = text_has(survey->head, ',');
    for (size_t column = 0; column < width; column++)
        survey->layout->glimpses[column].marks.points = !has_commas;
    source_drop(survey->source, (size_t)(fann->first_pair - survey->head.start));
    return true;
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

/* A first column without a name, unless it is only the margin of a sheet. */
static bool has_row_names(const Sample *sample, const Header *header) {
    return header->names.count && !header->names.items[0].text.length &&
           header->first_row < sample->count &&
           sample->records[header->first_row].items[0].text.length;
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
    if (header->is_shifted)
        watch_note(survey->watch,
                   "Line %zu is one name short, so the first column is read as the rows' names.",
                   header->names.line);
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
    table->origin.has_row_names = has_row_names(sample, &header);
    if (!arena_ok(&table->arena, error) ||
        !name_columns(table, &header, width, survey->watch, error))
        return false;
    glimpse_columns(survey, header.first_row);
    tell_what_was_skipped(survey, &header);
    table->origin.separator = sample->separator;
    table->origin.header_line = header.names.line;
    table->origin.units_line = header.units.line;
    source_drop(survey->source, (size_t)(start_of_rows(survey, &header) - survey->head.start));
    return arena_ok(&table->arena, error);
}

static bool survey_file(Survey *survey, netling_error *error) {
    if (!arena_ok(&survey->arena, error) || !read_head(survey, error))
        return false;
    FannShape fann;
    bool may_be_fann = survey->head.length && !survey->table->origin.geo_format &&
                       !option_given(survey->options, OPTION_SEP) &&
                       !option_given(survey->options, OPTION_HEADER);
    if (may_be_fann && is_fann(survey->head, &fann, &survey->arena))
        return lay_out_fann(survey, &fann, error);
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
