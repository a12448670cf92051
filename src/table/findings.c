/* What in a table deserves a look. */
#include "table/findings.h"

#include "table/category.h"
#include "table/doubt.h"

typedef struct {
    const TableSummary *all;
    const Column *column;
    const Summary *summary;
    json_t *list;
    Arena arena;
} Review;

static void report(Review *review, const char *kind, const char *message) {
    const char *name = review->column ? review->column->spec.name : NULL;
    json_t *finding = json_pack("{ss ss}", "kind", kind, "message", message);
    json_merge_text(&finding, "column", name);
    json_push(&review->list, finding);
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
        const char *doubt = column_doubt(summary->table, index, &review.arena);
        if (doubt)
            report(&review, "doubt", doubt);
        arena_free(&review.arena);
    }
    arena_free(&review.arena);
    return review.list;
}
