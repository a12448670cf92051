/* Recording answers: one as it is given, or all that were filled in with a spreadsheet. */
#include "base/durable.h"
#include "base/json.h"
#include "label/session.h"

/* Rows on their way into a book. For one that has no file yet, the first row is the names. */
typedef struct {
    Book *book;
    bool is_new;
    size_t width, rows;
    const char **cells;
    size_t *answers; /* the columns of the labels, or of the word for passing over */
} Draft;

static size_t add_name(Draft *draft, const char *name) {
    draft->cells[draft->width] = name;
    return draft->width++;
}

/* A CSV of labels starts with the data's columns, so that its rows can be pasted below those. */
static void name_columns(Session *session, Draft *draft) {
    const Table *data = session->data.ledger.table;
    const Table *queries = session->queries.table;
    const bool has_labels = draft->book == &session->labels;
    for (size_t column = 0; has_labels && column < data->column_count; column++)
        add_name(draft, data->columns[column].spec.name);
    for (size_t column = 0; column < queries->column_count; column++) {
        const size_t shared = has_labels ? session->data.columns[column] : NOT_FOUND;
        if (session->roles[column] == ROLE_CASE)
            draft->book->columns[column] =
                shared == NOT_FOUND ? add_name(draft, queries->columns[column].spec.name) : shared;
    }
    if (has_labels)
        memcpy(draft->answers, session->targets, session->target_count * sizeof(size_t));
    else
        draft->answers[0] = add_name(draft, PASSED_COLUMN);
    draft->rows = 1;
}

static bool start_draft(Session *session, Book *book, size_t rows, Draft *draft,
                        netling_error *error) {
    const Table *data = session->data.ledger.table;
    const Table *table = book->ledger.table;
    const size_t room =
        table ? table->column_count : data->column_count + session->queries.table->column_count + 1;
    *draft = (Draft){.book = book,
                     .is_new = !table,
                     .width = table ? room : 0,
                     .cells = ARENA_NEW(&session->arena, const char *, (rows + 1) * room),
                     .answers = ARENA_NEW(&session->arena, size_t, session->target_count)};
    if (!arena_ok(&session->arena, error))
        return false;
    if (!table) {
        name_columns(session, draft);
        return true;
    }
    if (book == &session->passed)
        return table_find(table, PASSED_COLUMN, draft->answers, error);
    for (size_t target = 0; target < session->target_count; target++)
        if (!table_find(table, data->columns[session->targets[target]].spec.name,
                        &draft->answers[target], error))
            return false;
    return true;
}

/* Returns the row's cells, with the answer's still empty. */
static const char **add_case(Session *session, Draft *draft, size_t index, netling_error *error) {
    const char **cells = draft->cells + draft->rows++ * draft->width;
    for (size_t column = 0; column < draft->width; column++)
        cells[column] = "";
    for (size_t column = 0; column < session->queries.table->column_count; column++) {
        const size_t place = draft->book->columns[column];
        if (place == NOT_FOUND)
            continue;
        cells[place] = respell(session, index, column, draft->is_new ? NULL : &draft->book->ledger,
                               place, error);
        if (!cells[place])
            return NULL;
    }
    return cells;
}

static bool save_draft(const Draft *draft, netling_error *error) {
    const Ledger *ledger = &draft->book->ledger;
    if (draft->rows == draft->is_new)
        return true;
    return draft->is_new
               ? ledger_create(ledger->path, draft->cells, draft->width, draft->rows, error)
               : ledger_append(ledger, draft->cells, draft->rows, error);
}

static bool add_passed(Session *session, Draft *draft, size_t index, netling_answer answer,
                       netling_error *error) {
    const char **cells = add_case(session, draft, index, error);
    if (cells)
        cells[draft->answers[0]] = ANSWER_NAMES[answer];
    return cells != NULL;
}

static bool record(Session *session, size_t index, netling_answer answer, const char *const *labels,
                   netling_error *error) {
    Draft draft;
    if (!start_draft(session, answer == NETLING_LABELLED ? session->home : &session->passed, 1,
                     &draft, error))
        return false;
    if (answer != NETLING_LABELLED)
        return add_passed(session, &draft, index, answer, error) && save_draft(&draft, error);
    const char **cells = add_case(session, &draft, index, error);
    for (size_t target = 0; cells && target < session->target_count; target++) {
        cells[draft.answers[target]] =
            spell_label(session, target, labels ? labels[target] : NULL, 0, (Place){0}, error);
        if (!cells[draft.answers[target]])
            return false;
    }
    return cells && save_draft(&draft, error);
}

/* Answers are the data's last rows, so one further up was there before and must stay. */
static bool withdraw(const Session *session, const State *state, netling_error *error) {
    if (!state->answer)
        return true;
    const Ledger *ledger = &state->book->ledger;
    if (state->book != &session->data)
        return ledger->rows == 1 ? file_remove(ledger->path, error)
                                 : ledger_remove(ledger, state->row, error);
    if (session->home != state->book || state->row + session->queries.rows < ledger->rows)
        return fail_at(
            error, NETLING_BAD_DATA,
            (Place){ledger->table->source, ledger_place(ledger, state->row, 0).row, NULL},
            "this row is not one of the latest answers; edit the file to change it");
    return ledger_remove(ledger, state->row, error);
}

bool netling_label(const char *queries, const char *data, size_t index, netling_answer answer,
                   const char *const *labels, const netling_options *options,
                   netling_error *error) {
    Session session;
    bool ok = session_open(&session, queries, data, options, error);
    if (ok && (index >= session.queries.rows || answer > NETLING_NOT_REAL))
        ok = fail(error, NETLING_BAD_OPTION, "%s has no case %zu, or there is no such answer",
                  queries, index + 1);
    else if (ok && answer == NETLING_UNANSWERED)
        ok = withdraw(&session, &session.states[index], error);
    else if (ok && session.states[index].answer == NETLING_LABELLED)
        ok = fail(error, NETLING_BAD_DATA, "case %zu has a label already; undo that first",
                  index + 1);
    else if (ok && session.states[index].answer != answer)
        ok = record(&session, index, answer, labels, error);
    session_close(&session);
    return ok;
}

typedef struct {
    Session *session;
    Watch watch;
    Draft labelled, passed;
} Filling;

static const char *filled_cell(const Session *session, size_t index, size_t target) {
    const size_t column = session->answers[target];
    return column == NOT_FOUND ? "" : ledger_cell(&session->queries, index, column);
}

/* A class that happens to be called "skip" is a label. */
static netling_answer filled_answer(const Session *session, size_t index) {
    const Text first = text_of(filled_cell(session, index, 0));
    if (dictionary_find(&session->classes, first) != NOT_FOUND)
        return NETLING_LABELLED;
    if (text_equal_any_case(first, text_of(ANSWER_NAMES[NETLING_SKIPPED])))
        return NETLING_SKIPPED;
    if (list_has_any_case("not a real case,not real", first))
        return NETLING_NOT_REAL;
    for (size_t target = 0; target < session->target_count; target++)
        if (!is_missing_category(text_of(filled_cell(session, index, target)), NULL))
            return NETLING_LABELLED;
    return NETLING_UNANSWERED;
}

static const char *filled_label(Session *session, size_t index, size_t target,
                                netling_error *error) {
    const Ledger *queries = &session->queries;
    const size_t column = session->answers[target] == NOT_FOUND ? 0 : session->answers[target];
    return spell_label(session, target, filled_cell(session, index, target),
                       queries->table->columns[column].spec.decimal,
                       ledger_place(queries, index, column), error);
}

static bool fill_label(Filling *filling, size_t index, netling_error *error) {
    Session *session = filling->session;
    const char **cells = add_case(session, &filling->labelled, index, error);
    for (size_t target = 0; cells && target < session->target_count; target++) {
        const char *label = cells[filling->labelled.answers[target]] =
            filled_label(session, index, target, error);
        if (!label)
            return false;
        const size_t classes = session->classes.count;
        if (classes &&
            dictionary_add(&session->classes, text_of(label), &session->arena) == classes)
            watch_note(&filling->watch, "\"%s\", in case %zu, is a new class.", label, index + 1);
    }
    return cells != NULL;
}

static void note_conflict(Filling *filling, size_t index, size_t target) {
    Session *session = filling->session;
    const State *state = &session->states[index];
    const Ledger *ledger = &state->book->ledger;
    const size_t column = column_named(
        ledger, session->data.ledger.table->columns[session->targets[target]].spec.name,
        &session->arena);
    if (column == NOT_FOUND || !*filled_cell(session, index, target))
        return;
    const char *label = filled_label(session, index, target, NULL);
    const char *kept = ledger_cell(ledger, state->row, column);
    if (!label || (strcmp(label, kept) != 0 &&
                   cell_meaning(ledger, column, label) != cell_meaning(ledger, column, kept)))
        watch_note(&filling->watch,
                   "Case %zu is filled in as \"%s\", but line %zu of %s already has it as \"%s\"; "
                   "that stays.",
                   index + 1, filled_cell(session, index, target),
                   ledger_place(ledger, state->row, column).row, ledger->table->source, kept);
}

static void note_twin(Filling *filling, size_t index, size_t taken, size_t target) {
    const char *label = filled_label(filling->session, index, target, NULL);
    const char *kept = filled_label(filling->session, taken, target, NULL);
    if (kept && (!label || strcmp(label, kept) != 0))
        watch_note(&filling->watch,
                   "Case %zu is filled in as \"%s\", but case %zu has the same cells and \"%s\"; "
                   "that stays.",
                   index + 1, filled_cell(filling->session, index, target), taken + 1, kept);
}

/* `taken` is the case with the same cells whose label is on its way in, counted from 1; or 0. */
static bool take_label(Filling *filling, size_t index, size_t *taken, netling_error *error) {
    const bool is_labelled = filling->session->states[index].answer == NETLING_LABELLED;
    if (!is_labelled && !*taken) {
        *taken = index + 1;
        return fill_label(filling, index, error);
    }
    for (size_t target = 0; target < filling->session->target_count; target++) {
        if (is_labelled)
            note_conflict(filling, index, target);
        else
            note_twin(filling, index, *taken - 1, target);
    }
    return true;
}

/* Every cell is checked before any is saved. Among twins, a label counts before a skip. */
static bool take_filled(Filling *filling, netling_error *error) {
    Session *session = filling->session;
    const size_t count = session->queries.rows;
    size_t *taken = ARENA_NEW(&session->arena, size_t, count);
    bool ok = start_draft(session, session->home, count, &filling->labelled, error) &&
              start_draft(session, &session->passed, count, &filling->passed, error);
    for (size_t index = 0; ok && index < count; index++)
        if (filled_answer(session, index) == NETLING_LABELLED)
            ok = take_label(filling, index, &taken[session->states[index].twin], error);
    for (size_t index = 0; ok && index < count; index++) {
        const netling_answer answer = filled_answer(session, index);
        const State *state = &session->states[index];
        if (!answer || state->answer || taken[state->twin])
            continue;
        taken[state->twin] = index + 1;
        ok = add_passed(session, &filling->passed, index, answer, error);
    }
    return ok && arena_ok(&session->arena, error) && save_draft(&filling->labelled, error) &&
           save_draft(&filling->passed, error);
}

char *netling_label_filled(const char *queries, const char *data, const netling_options *options,
                           netling_error *error) {
    Session session;
    Filling filling = {.session = &session};
    watch_start(&filling.watch, options, "reading");
    const bool ok =
        session_open(&session, queries, data, options, error) && take_filled(&filling, error);
    session_close(&session);
    return ok ? json_finish(json_pack("{sI sI}", "labelled",
                                      (json_int_t)(filling.labelled.rows - filling.labelled.is_new),
                                      "passed",
                                      (json_int_t)(filling.passed.rows - filling.passed.is_new)),
                            error)
              : NULL;
}
