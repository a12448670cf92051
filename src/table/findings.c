/* What in a table deserves a look. */
#include "table/findings.h"

#include "table/category.h"
#include "table/numeral.h"
#include "table/schema_json.h"

typedef struct {
    const TableSummary *all;
    const Column *column;
    const Summary *summary;
    json_t *list;
    Arena arena;
} Review;

static void report(Review *review, const char *kind, const char *message) {
    const char *name = review->column ? review->column->spec.name : NULL;
    review->list = json_append(
        review->list, json_pack("{ss ss* ss}", "kind", kind, "column", name, "message", message));
}

static void review_worth(Review *review) {
    const Summary *summary = review->summary;
    char room[VALUE_TEXT_SIZE];
    if (summary->worth == COLUMN_EMPTY)
        report(review, "empty", "has no values; fit leaves it out");
    else if (summary->worth == COLUMN_CONSTANT)
        report(review, "constant",
               arena_format(&review->arena, "is constant (always %.*s); fit leaves it out",
                            TEXT_SHOWN(value_text(review->column, summary->range.least, room))));
    else if (summary->worth == COLUMN_IDENTIFIER)
        report(review, "id", "looks like an ID or free text; fit leaves it out");
    else if (2 * summary->present < review->all->table->rows)
        report(review, "sparse", "is missing in most rows");
    if (summary->gives_target_away)
        report(review, "leak",
               "gives the target away; unless it is known beforehand, leave it out with --ignore");
}

/* Slips of typing: Clay beside clay, or "clay." beside clay. */
static void review_spelling(Review *review) {
    const ColumnSpec *spec = &review->column->spec;
    Dictionary keys = {0};
    for (size_t level = 0; level < spec->level_count; level++) {
        Text name = text_of(spec->levels[level]);
        name.length -= name.length > 1 && text_end(name)[-1] == '.';
        const char *key = text_fold(name, &review->arena);
        size_t first = key ? dictionary_add(&keys, text_of(key), &review->arena) : NOT_FOUND;
        if (first == NOT_FOUND)
            return;
        if (first != level) {
            report(review, "spelling",
                   arena_format(&review->arena,
                                "has \"%.*s\" and \"%.*s\", which differ only in letter case or "
                                "spelling, but count as different categories",
                                TEXT_SHOWN(text_of(spec->levels[first])),
                                TEXT_SHOWN(text_of(spec->levels[level]))));
            return;
        }
    }
}

static bool has_number_first(Text text) {
    size_t length = 0;
    while (length < text.length && strchr("0123456789.,-", text.start[length]))
        length++;
    return is_numeral(numeral_of((Text){text.start, length}));
}

static void review_measurements(Review *review) {
    const ColumnSpec *spec = &review->column->spec;
    size_t numbers = 0;
    for (size_t level = 0; level < spec->level_count; level++)
        numbers += has_number_first(text_of(spec->levels[level]));
    if (numbers > 10 && 10 * numbers > 9 * spec->level_count)
        report(review, "units",
               arena_format(&review->arena,
                            "is not read as numbers; if cells such as \"%.*s\" are measurements, "
                            "keep only the number in each",
                            TEXT_SHOWN(text_of(spec->levels[spec->level_count / 2]))));
}

/* -1 is too often a real value to be taken for a code unasked. */
static void review_minus_one(Review *review) {
    const Summary *summary = review->summary;
    if (summary->range.least != -1 || summary->range.most < 10)
        return;
    size_t ones = 0;
    for (size_t row = 0; row < review->all->table->rows; row++) {
        double value = value_at(&review->column->values, row);
        if (value < 0 && value != -1)
            return;
        ones += value == -1;
    }
    if (ones > 1 && (double)ones * summary->range.most > 3 * (double)summary->present)
        report(review, "code",
               "is often -1 and otherwise never negative; if that means missing, use --na -1");
}

static void review_rows(Review *review) {
    const TableSummary *all = review->all;
    if (all->duplicates)
        report(review, "duplicates",
               arena_format(&review->arena,
                            "duplicate rows: %s%zu; copies make held-out errors look too small",
                            all->duplicates_estimated ? "about " : "", all->duplicates));
}

json_t *list_findings(const TableSummary *summary) {
    Review review = {.all = summary, .list = json_array()};
    review_rows(&review);
    for (size_t index = 0; index < summary->table->column_count; index++) {
        review.column = &summary->table->columns[index];
        review.summary = &summary->columns[index];
        review_worth(&review);
        review_measurements(&review);
        if (review.column->spec.type == COLUMN_CATEGORY)
            review_spelling(&review);
        if (review.column->spec.type == COLUMN_NUMBER)
            review_minus_one(&review);
        arena_free(&review.arena);
    }
    arena_free(&review.arena);
    return review.list;
}
