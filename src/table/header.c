/* Telling titles, names, units and data apart. The search starts from the first record that is
 * clearly data and works upward. A doubtful row counts as data, where a wrong guess gets an error
 * that names the cell, and is never silently lost. */
#include "table/header.h"

#include "base/arithmetic.h"
#include "table/missing.h"
#include "table/numeral.h"

#include <math.h>

typedef struct {
    const Sample *sample;
    const HeaderHints *hints;
    bool *typed; /* columns that hold numbers or dates */
    size_t typed_count;
    Arena *arena;
} Search;

typedef struct {
    size_t values, words; /* in the typed columns */
} Content;

static const Record *record_at(const Search *search, size_t index) {
    return &search->sample->records[index];
}

static bool is_full_width(const Search *search, const Record *record) {
    return record->count == search->sample->width;
}

/* Judged by the later half of the rows, which lies below any header. */
static void find_typed_columns(Search *search) {
    const Sample *sample = search->sample;
    size_t rows = 0;
    for (size_t i = 0; i < sample->count; i++)
        rows += is_full_width(search, record_at(search, i));
    for (size_t column = 0; column < sample->width; column++) {
        size_t kinds[KIND_WORD + 1] = {0};
        for (size_t i = sample->count, left = size_max(rows / 2, 1); left; i--) {
            if (is_full_width(search, record_at(search, i - 1))) {
                kinds[record_at(search, i - 1)->items[column].kind]++;
                left--;
            }
        }
        size_t values = kinds[KIND_NUMBER] + kinds[KIND_DATE];
        search->typed[column] = values && values >= kinds[KIND_WORD];
        search->typed_count += search->typed[column];
    }
}

static Content content_of(const Search *search, const Record *record) {
    Content content = {0};
    for (size_t column = 0; column < size_min(record->count, search->sample->width); column++) {
        Kind kind = search->typed[column] ? record->items[column].kind : KIND_MISSING;
        content.values += kind == KIND_NUMBER || kind == KIND_DATE;
        content.words += kind == KIND_WORD;
    }
    return content;
}

static size_t find_clear_row(const Search *search) {
    size_t doubtful = NOT_FOUND;
    for (size_t i = 0; i < search->sample->count; i++) {
        Content content = content_of(search, record_at(search, i));
        if (!is_full_width(search, record_at(search, i)) || !content.values)
            continue;
        if (!content.words && 2 * content.values > search->typed_count)
            return i;
        if (doubtful == NOT_FOUND && content.values > content.words)
            doubtful = i;
    }
    return doubtful == NOT_FOUND ? search->sample->count : doubtful;
}

static bool is_unit(Text text) {
    static const char UNITS[] =
        "cm,mm,km,um,nm,ft,in,m2,m3,ha,ml,kg,mg,ug,lb,sec,ms,min,hr,day,days,yr,year,years,degC,"
        "deg C,degF,deg,degrees,rad,Pa,hPa,kPa,MPa,GPa,bar,mbar,psi,kN,kJ,MJ,kW,MW,kWh,mV,mA,Hz,dB,"
        "mol,mmol,ppm,ppb,ppt,psu,NTU,percent,count,unit,units,unitless,text,TS,RN,Avg,Smp,Tot,"
        "yyyy-mm-dd,dd.mm.yyyy,hh:mm,hh:mm:ss,UTC,EUR,USD";
    if (!text.length || is_digit(*text.start) || is_qualified_numeral(text))
        return false;
    Text rest = text;
    return list_has_any_case(UNITS, text) || text_skip_any(&rest, "(,[,%,‰,°,µ,μ,$,€,--,==,:-") ||
           (text.length <= 16 && (text_has(text, '/') || text_has(text, '^') ||
                                  text_has(text, '\xb2') || text_has(text, '\xb3')));
}

/* These are as often names, as in N, P, K, so they count only where every word is a unit. Widths
 * such as 14n come under the names in the USGS's files. */
static bool may_be_unit(Text text) {
    return list_has("m,l,L,g,t,s,h,d,K,C,F,N,J,W,V,A", text) ||
           (text.length > 1 && is_digit(*text.start) && strchr("sdn", text_end(text)[-1]));
}

static bool recurs_below(const Search *search, const Record *record, size_t column) {
    const Record *end = search->sample->records + search->sample->count;
    for (const Record *below = record + 1; below < end; below++)
        if (is_full_width(search, below) &&
            text_equal(below->items[column].text, record->items[column].text))
            return true;
    return false;
}

/* A dash says that a column has no unit; a row of nothing else holds no case either way. */
static bool is_units_row(const Search *search, const Record *record) {
    if (record->count > search->sample->width)
        return false;
    size_t units = 0;
    size_t doubtful = 0;
    size_t dashes = 0;
    for (size_t column = 0; column < record->count; column++) {
        const Item *item = &record->items[column];
        bool is_word = item->kind == KIND_WORD;
        if (is_word && !search->typed[column] && recurs_below(search, record, column))
            return false; /* a category, so this is a case */
        units += is_word && search->typed[column] && is_unit(item->text);
        doubtful += is_word && search->typed[column] && may_be_unit(item->text);
        dashes += !item->text.length || list_has("-,--,---", item->text);
    }
    Content content = content_of(search, record);
    if (units || doubtful == content.words)
        units += doubtful;
    return dashes == record->count ||
           (text_equal(record->items[0].text, text_of("#")) && !content.values) ||
           (units && content.values <= content.words && 2 * units >= size_min(content.words, 4));
}

static double number_at(const Record *record, size_t column) {
    Numeral numeral = numeral_of(record->items[column].text);
    return fmin(numeral.with_point, numeral.with_comma);
}

static bool is_unlike_rows_below(const Search *search, size_t index, size_t column) {
    Range range = range_empty();
    for (size_t i = index + 1; i < search->sample->count; i++) {
        const Record *record = record_at(search, i);
        double value = is_full_width(search, record) ? number_at(record, column) : NAN;
        range = range_add(range, value);
    }
    double value = number_at(record_at(search, index), column);
    double span = range.most - range.least;
    return span > 0 && (value < range.least - 2 * span || value > range.most + 2 * span);
}

/* Wavelengths, years, or the 0, 1, 2 of pandas: numbers in order that are unlike the data. */
static bool is_row_of_numbered_names(const Search *search, size_t index) {
    const Record *record = record_at(search, index);
    size_t count = 0;
    size_t rises = 0;
    size_t falls = 0;
    size_t counted = 0;
    size_t unlike = 0;
    double before = NAN;
    for (size_t column = 0; column < record->count; column++) {
        double value = number_at(record, column);
        if (isnan(value))
            continue;
        rises += value > before;
        falls += value < before;
        counted += value == (double)count++;
        unlike += is_unlike_rows_below(search, index, column);
        before = value;
    }
    bool are_enough =
        count >= 3 || (count == 2 && unlike == 2 && record->items[0].kind == KIND_WORD);
    return are_enough && size_max(rises, falls) == count - 1 && search->sample->count > index + 4 &&
           (2 * unlike > count || (counted == count && (unlike || count >= 4)));
}

static bool holds_known_names(const Search *search, const Record *record) {
    const Dictionary *names = search->hints->known_names;
    size_t found = 0;
    for (size_t column = 0; column < record->count; column++)
        found += dictionary_find(names, record->items[column].text) != NOT_FOUND;
    return 2 * found > names->count;
}

static bool is_label_row(const Search *search, size_t index) {
    const Record *record = record_at(search, index);
    Content content = content_of(search, record);
    return content.words > content.values || is_units_row(search, record) ||
           holds_known_names(search, record);
}

static bool is_under_full_row(const Search *search, size_t index) {
    return index && !record_at(search, index)->after_gap &&
           is_full_width(search, record_at(search, index - 1));
}

/* Empty cells at the end of a line do not count. */
static bool fits_as_names(const Search *search, const Record *names, size_t first_row) {
    for (size_t i = first_row; i < search->sample->count; i++)
        if (is_full_width(search, record_at(search, i)) &&
            record_at(search, i)->filled > names->count)
            return false;
    return names->filled <= search->sample->width;
}

/* A row of the wrong width counts if it looks like a damaged one, so that it gets its error. */
static bool is_data_above(const Search *search, size_t index) {
    const Record *record = record_at(search, index);
    if (is_full_width(search, record))
        return !is_label_row(search, index);
    if (record_at(search, index + 1)->after_gap && !is_under_full_row(search, index))
        return false;
    return 2 * record->values >= record->count ||
           (is_under_full_row(search, index) && !is_units_row(search, record));
}

static size_t find_first_row(const Search *search) {
    size_t first = find_clear_row(search);
    if (first == search->sample->count) {
        for (first = 0; !is_full_width(search, record_at(search, first));)
            first++;
        return first;
    }
    while (first && is_data_above(search, first - 1))
        first--;
    return first;
}

static size_t count_distinct(const Search *search, const Record *record) {
    Dictionary seen = {0};
    for (size_t column = 0; column < record->filled; column++)
        if (record->items[column].text.length || column == 0) /* row names have a blank name */
            dictionary_add(&seen, record->items[column].text, search->arena);
    return seen.count;
}

/* Titles, and the names of groups of columns, fill fewer cells than the names below them. */
static size_t skip_titles(const Search *search, size_t index, size_t end) {
    for (; index + 1 < end && !holds_known_names(search, record_at(search, index)); index++) {
        const Record *below = record_at(search, index + 1);
        size_t distinct = count_distinct(search, record_at(search, index));
        bool is_sparse = 2 * distinct <= search->sample->width && distinct < below->filled;
        if (distinct >= count_distinct(search, below) ||
            (!is_sparse && is_units_row(search, below)))
            break;
    }
    return index;
}

/* R's write.table leaves out the name of the first column, which holds the rows' names. It fills
 * the last column, unlike someone who adds remarks after the rows. */
static bool starts_with_row_names(const Search *search, size_t first_row) {
    Dictionary seen = {0};
    for (size_t i = first_row; i < search->sample->count; i++) {
        const Record *record = record_at(search, i);
        const Item *item = &record->items[0];
        bool is_name = item->quoted || item->kind == KIND_WORD ||
                       number_at(record, 0) == (double)(i - first_row + 1);
        if (!is_name || (!item->quoted && record->filled < search->sample->width) ||
            dictionary_add(&seen, item->text, search->arena) != i - first_row)
            return false;
    }
    return true;
}

/* Lines the names up with the columns, if that can be done. */
static bool align_names(const Search *search, Record *names, size_t first_row) {
    size_t width = search->sample->width;
    Text first = names->items[0].text;
    bool is_marker = list_has("%,!,//", first) || (first.length && text_end(first)[-1] == ':');
    if (names->count == width + 1 && is_marker) {
        *names = (Record){.line = names->line,
                          .items = names->items + 1,
                          .count = width,
                          .filled = names->filled - 1};
    } else if (!fits_as_names(search, names, first_row)) {
        Item *items = ARENA_NEW(search->arena, Item, width);
        if (!items || names->count + 1 != width || !starts_with_row_names(search, first_row))
            return false;
        items[0].text = text_of("");
        memcpy(items + 1, names->items, names->count * sizeof *items);
        *names = (Record){
            .line = names->line, .items = items, .count = width, .filled = names->filled + 1};
    }
    return true;
}

/* NumPy and gnuplot write the names as a comment. */
static void take_names_from_comment(const Search *search, Header *header) {
    const Record *row = record_at(search, header->first_row);
    Sample comment;
    bool may_be_prose = row->after_gap && search->sample->separator == ' ';
    if (row->comment_line && !may_be_prose &&
        sample_split(&comment, row->comment, row->comment_line, search->sample->separator,
                     search->arena) &&
        comment.count && is_full_width(search, comment.records) && !comment.records->values)
        header->names = comment.records[0];
}

/* In a table of only words, a first row whose words come again is data. */
static bool recurs(const Search *search, size_t index) {
    const Record *record = record_at(search, index);
    size_t columns = 0;
    for (size_t column = 0; column < record->count; column++)
        columns += recurs_below(search, record, column);
    return 2 * columns > record->count;
}

static bool looks_like_names(const Search *search, size_t index) {
    const Record *record = record_at(search, index);
    if (!is_full_width(search, record))
        return false;
    return is_label_row(search, index) || is_row_of_numbered_names(search, index) ||
           (!search->typed_count && !recurs(search, index));
}

static void take_names(const Search *search, size_t index, Header *header) {
    const Sample *sample = search->sample;
    header->names = *record_at(search, index);
    header->first_row = index + 1;
    for (; header->first_row < sample->count &&
           is_units_row(search, record_at(search, header->first_row));
         header->first_row++)
        if (!header->units.count)
            header->units = *record_at(search, header->first_row);
}

/* The record that should hold the names, or NOT_FOUND. */
static size_t find_names(const Search *search, size_t first_row) {
    const Sample *sample = search->sample;
    if (search->hints->at_top)
        return first_row || looks_like_names(search, 0) ? 0 : NOT_FOUND;
    if (!search->typed_count) {
        bool has_short_names = first_row && !record_at(search, first_row)->after_gap &&
                               record_at(search, first_row - 1)->count > 1;
        if (has_short_names && !holds_known_names(search, record_at(search, first_row)))
            return first_row - 1;
        first_row = skip_titles(search, first_row, size_min(first_row + 3, sample->count));
    }
    if (looks_like_names(search, first_row))
        return first_row;
    if (!first_row || !search->typed_count)
        return NOT_FOUND;
    size_t top = first_row - 1;
    while (is_under_full_row(search, top) ||
           (top && !record_at(search, top)->after_gap && record_at(search, top - 1)->filled > 1 &&
            is_units_row(search, record_at(search, top))))
        top--;
    top = skip_titles(search, top, first_row);
    const Record *record = record_at(search, top);
    bool is_title = !is_full_width(search, record) && top + 1 == first_row &&
                    (record->count == 1 || record_at(search, first_row)->after_gap);
    Record trial = *record;
    return is_title && !align_names(search, &trial, first_row) ? NOT_FOUND : top;
}

static bool settle_without_names(const Search *search, Header *header, netling_error *error) {
    const Record *row = record_at(search, header->first_row);
    take_names_from_comment(search, header);
    if (header->names.count || !is_full_width(search, row) || !content_of(search, row).words)
        return true;
    size_t column = 0;
    while (!search->typed[column] || row->items[column].kind != KIND_WORD)
        column++;
    return fail_at(error, NETLING_BAD_DATA, (Place){search->hints->file, row->line, NULL},
                   "\"%.*s\" stands among numbers, so this may be names or data; say which with "
                   "--header yes or --header no",
                   TEXT_SHOWN(row->items[column].text));
}

bool find_header(const Sample *sample, const HeaderHints *hints, Header *header, Arena *arena,
                 netling_error *error) {
    Search search = {sample, hints, ARENA_NEW(arena, bool, sample->width), 0, arena};
    if (!arena_ok(arena, error))
        return false;
    find_typed_columns(&search);
    *header = (Header){.first_row = find_first_row(&search)};
    size_t names = find_names(&search, header->first_row);
    if (hints->at_top)
        header->first_row = 0;
    if (hints->has_no_names) {
        if (names < header->first_row && is_full_width(&search, record_at(&search, names)))
            header->first_row = names;
        return arena_ok(arena, error);
    }
    if (names == NOT_FOUND && hints->has_names) {
        take_names_from_comment(&search, header);
        names = header->names.count ? NOT_FOUND : header->first_row;
    }
    if (names == NOT_FOUND)
        return settle_without_names(&search, header, error) && arena_ok(arena, error);

    take_names(&search, names, header);
    size_t written = header->names.count;
    bool aligned = align_names(&search, &header->names, header->first_row);
    header->is_shifted = header->names.count > written;
    return arena_ok(arena, error) &&
           (aligned ||
            fail_at(error, NETLING_BAD_DATA, (Place){hints->file, header->names.line, NULL},
                    "this line has %zu names, but the rows have %zu cells. Check the separator "
                    "(--sep), and quote cells that contain it; if the line is a title, use "
                    "--header no",
                    header->names.filled, sample->width));
}
