/* An open table file: its layout, and the plan for reading each of its columns. */
#include "table/reader.h"

#include "base/options.h"

/* A list with a wrong name marks nothing here; whoever uses the option reports that. */
static bool *mark_listed(Reader *reader, OptionId id, bool *marks) {
    Table *table = reader->table;
    const char *list = option_text(reader->options, id);
    size_t *columns = list ? ARENA_NEW(&table->arena, size_t, table->column_count) : NULL;
    size_t count = 0;
    if (marks && columns && table_find_list(table, list, columns, &count, NULL))
        for (size_t i = 0; i < count; i++)
            marks[columns[i]] = true;
    return marks;
}

static bool plan_from_options(Reader *reader, netling_error *error) {
    Arena *arena = &reader->table->arena;
    size_t width = reader->table->column_count;
    bool *ignored = mark_listed(reader, OPTION_IGNORE, ARENA_NEW(arena, bool, width));
    bool *categorical = mark_listed(reader, OPTION_CATEGORICAL, ARENA_NEW(arena, bool, width));
    bool *named = mark_listed(reader, OPTION_INPUTS, ARENA_NEW(arena, bool, width));
    mark_listed(reader, OPTION_TARGET, named);
    mark_listed(reader, OPTION_WEIGHT, named);
    if (!arena_ok(arena, error))
        return false;
    named[width - 1] |= !option_given(reader->options, OPTION_TARGET);
    for (size_t column = 0; column < width; column++) {
        reader->plans[column].categorical = categorical[column];
        reader->plans[column].unused =
            ignored[column] || (option_given(reader->options, OPTION_INPUTS) && !named[column]);
    }
    return true;
}

static bool plan_from_guide(Reader *reader, const Schema *guide, netling_error *error) {
    Table *table = reader->table;
    reader->found = ARENA_NEW(&table->arena, size_t, guide->count);
    if (!arena_ok(&table->arena, error) ||
        !schema_find(guide, guide->count, table, reader->found, error))
        return false;
    for (size_t column = 0; column < table->column_count; column++)
        reader->plans[column].unused = true;
    for (size_t i = 0; i < guide->count; i++) {
        const ColumnSpec *known = &guide->columns[i];
        reader->plans[reader->found[i]] =
            (Plan){.known = known, .as_words = known->type != COLUMN_NUMBER};
    }
    /* An empty row is a spacer, unless the file has nothing but the model's columns. */
    reader->keeps_empty_rows |= guide->count == table->column_count;
    table->read_like_schema = true;
    return true;
}

static void plan_numbers(Reader *reader) {
    Table *table = reader->table;
    const Glimpse *glimpses = reader->layout.glimpses;
    const char *option = option_text(reader->options, OPTION_DECIMAL);
    MarkHints hints = {.option = (char)(option ? *option : 0),
                       .separator = table->origin.separator};
    /* A sheet's own numbers come with points, whatever its text cells hold. */
    for (size_t column = 0; column < table->column_count && !table->origin.geo_format; column++) {
        hints.file.points += glimpses[column].has_words ? 0 : glimpses[column].marks.points;
        hints.file.commas += glimpses[column].has_words ? 0 : glimpses[column].marks.commas;
    }
    for (size_t column = 0; column < table->column_count; column++) {
        Plan *plan = &reader->plans[column];
        plan->hints = hints;
        plan->hints.known = plan->known;
        MarkEvidence marks = glimpses[column].marks;
        plan->hints.looks_grouped =
            hints.separator != ',' && marks.hundreds && marks.open_points >= 5;
        plan->decimal = choose_mark(marks, &plan->hints);
        plan->as_words |= !plan->known && glimpses[column].has_words;
    }
}

bool reader_open(Reader *reader, const char *path, const netling_options *options,
                 const Schema *guide, size_t wanted, Watch *watch, netling_error *error) {
    *reader = (Reader){.table = netling_table_new(0, error), .options = options, .watch = watch};
    Table *table = reader->table;
    Schema needed = {guide ? guide->columns : NULL, wanted};
    if (!table || !source_open(&reader->source, path, options, table, watch, error) ||
        !find_layout(&reader->source, options, &needed, table, &reader->layout, watch, error))
        return false;
    reader->plans = ARENA_NEW(&table->arena, Plan, table->column_count);
    if (!arena_ok(&table->arena, error) ||
        !(guide ? plan_from_guide(reader, &needed, error) : plan_from_options(reader, error)))
        return false;
    plan_numbers(reader);
    reader->keeps_empty_rows |= is_layer(&table->origin);
    return true;
}

void reader_close(Reader *reader) {
    source_close(&reader->source);
    netling_table_free(reader->table);
}

bool reader_check_end(const Reader *reader, size_t rows, netling_error *error) {
    if (!watch_poll_now(reader->watch))
        return fail_cancelled(error);
    size_t promised = reader->layout.promised_rows;
    return !promised || rows == promised ||
           fail_at(error, NETLING_BAD_DATA, (Place){reader->source.name, 1, NULL},
                   "this FANN file promises %zu pairs, but holds %zu", promised, rows);
}
