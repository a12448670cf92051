/* The cases to label, each with its state and its nearest real row, for a front end to show. */
#include "base/json.h"
#include "base/number.h"
#include "label/session.h"
#include "raster/stack.h"

enum { LONGEST_SIDE = 256 };

typedef struct {
    Session session;
    size_t width, height; /* of a picture, or 0 */
    size_t *pixels;       /* among the data's columns */
    size_t *sources;      /* for each of the data's columns, that of the queries or NOT_FOUND */
    Range range;          /* of the pixels */
} Queue;

static bool read_shape(Queue *queue, const char *shape, netling_error *error) {
    const char *end = shape + strlen(shape);
    double sides[2] = {0};
    const char *cross = number_scan(shape, end, &sides[0]);
    bool ok = cross && *cross == 'x' && number_scan(cross + 1, end, &sides[1]) == end;
    for (size_t axis = 0; axis < 2; axis++)
        ok = ok && sides[axis] >= 1 && sides[axis] <= LONGEST_SIDE &&
             sides[axis] == floor(sides[axis]);
    queue->width = ok ? (size_t)sides[0] : 0;
    queue->height = ok ? (size_t)sides[1] : 0;
    return ok || fail(error, NETLING_BAD_OPTION,
                      "--shape takes two sides of up to %d pixels, as in 8x8, not \"%s\"",
                      LONGEST_SIDE, shape);
}

static bool is_pixel(const Session *session, size_t column) {
    for (size_t target = 0; target < session->target_count; target++)
        if (session->targets[target] == column)
            return false;
    return session->data.ledger.table->columns[column].spec.type == COLUMN_NUMBER;
}

/* The last of the data's numbers, since an ID or a date usually comes first. */
static bool find_pixels(Queue *queue, netling_error *error) {
    Session *session = &queue->session;
    const Ledger *data = &session->data.ledger;
    const size_t count = queue->width * queue->height;
    queue->pixels = ARENA_NEW(&session->arena, size_t, count);
    queue->sources = ARENA_NEW(&session->arena, size_t, data->table->column_count);
    if (!arena_ok(&session->arena, error))
        return false;
    size_t found = 0;
    queue->range = range_empty();
    for (size_t column = data->table->column_count; column-- > 0;) {
        queue->sources[column] = NOT_FOUND;
        if (found == count || !is_pixel(session, column))
            continue;
        queue->pixels[count - ++found] = column;
        for (size_t row = 0; row < data->rows; row++)
            queue->range =
                range_add(queue->range, cell_meaning(data, column, ledger_cell(data, row, column)));
    }
    for (size_t column = 0; column < session->queries.table->column_count; column++)
        if (session->data.columns[column] != NOT_FOUND)
            queue->sources[session->data.columns[column]] = column;
    return found == count ||
           fail(error, NETLING_BAD_OPTION, "--shape needs %zu columns of numbers, and %s has %zu",
                count, data->table->source, found);
}

/* Row after row, from 0 for the data's least value to 1 for its most. */
static json_t *picture_json(const Queue *queue, const Ledger *ledger, size_t row) {
    json_t *levels = queue->width ? json_array() : json_null();
    for (size_t pixel = 0; pixel < queue->width * queue->height; pixel++) {
        const size_t column = ledger == &queue->session.queries
                                  ? queue->sources[queue->pixels[pixel]]
                                  : queue->pixels[pixel];
        const double value = column == NOT_FOUND
                                 ? NAN
                                 : cell_meaning(ledger, column, ledger_cell(ledger, row, column));
        const double level =
            (value - queue->range.least) / (queue->range.most - queue->range.least);
        json_push(&levels, json_real(round(256 * fmin(fmax(level, 0), 1)) / 256));
    }
    return levels;
}

static json_t *cell_json(const Ledger *ledger, size_t row, size_t column) {
    return column == NOT_FOUND ? json_null() : json_string(ledger_cell(ledger, row, column));
}

/* The cells of each target's column, whose name is the target's with an ending. */
static json_t *targets_json(Session *session, const Ledger *ledger, size_t row,
                            const char *ending) {
    json_t *cells = json_array();
    for (size_t target = 0; target < session->target_count; target++) {
        const char *name = session->data.ledger.table->columns[session->targets[target]].spec.name;
        json_push(&cells, cell_json(ledger, row,
                                    column_named(
                                        ledger, arena_format(&session->arena, "%s%s", name, ending),
                                        &session->arena)));
    }
    return cells;
}

static json_t *values_json(const Session *session, const Ledger *ledger, size_t row) {
    json_t *values = json_array();
    for (size_t column = 0; column < session->queries.table->column_count; column++)
        if (session->roles[column] == ROLE_CASE)
            json_push(
                &values,
                cell_json(ledger, row,
                          ledger == &session->queries ? column : session->data.columns[column]));
    return values;
}

static json_t *nearest_json(Queue *queue, size_t index) {
    Session *session = &queue->session;
    const Ledger *data = &session->data.ledger;
    const size_t column = dictionary_find(&session->queries.table->names, text_of("nearest_row"));
    const double number = column == NOT_FOUND
                              ? NAN
                              : cell_meaning(&session->queries, column,
                                             ledger_cell(&session->queries, index, column));
    if (!(number >= 1 && number <= (double)data->rows))
        return json_null();
    const size_t row = (size_t)number - 1;
    return json_pack(
        "{sI so so so}", "row", (json_int_t)row + 1, "values", values_json(session, data, row),
        "labels", targets_json(session, data, row, ""), "picture", picture_json(queue, data, row));
}

static json_t *case_json(Queue *queue, size_t index) {
    Session *session = &queue->session;
    const Ledger *queries = &session->queries;
    const State *state = &session->states[index];
    return json_pack(
        "{ss so so so so so so sI}", "state", ANSWER_NAMES[state->answer], "labels",
        state->answer == NETLING_LABELLED
            ? targets_json(session, &state->book->ledger, state->row, "")
            : json_null(),
        "values", values_json(session, queries, index), "predictions",
        targets_json(session, queries, index, "_pred"), "why",
        cell_json(queries, index, dictionary_find(&queries->table->names, text_of("why"))),
        "picture", picture_json(queue, queries, index), "nearest", nearest_json(queue, index),
        "same_as", (json_int_t)state->twin);
}

static json_t *queue_json(Queue *queue) {
    Session *session = &queue->session;
    const Table *queries = session->queries.table;
    json_t *names = json_array();
    json_t *targets = json_array();
    json_t *classes = json_array();
    json_t *cases = json_array();
    for (size_t column = 0; column < queries->column_count; column++)
        if (session->roles[column] == ROLE_CASE)
            json_push(&names, json_string(queries->columns[column].spec.name));
    for (size_t target = 0; target < session->target_count; target++)
        json_push(
            &targets,
            json_string(session->data.ledger.table->columns[session->targets[target]].spec.name));
    for (size_t class = 0; class < session->classes.count; class ++)
        json_push(&classes, json_string(session->classes.entries[class].start));
    for (size_t index = 0; index < session->queries.rows; index++)
        json_push(&cases, case_json(queue, index));
    return json_pack(
        "{ss ss sb so so so so so}", "labels_file",
        readable_name(text_of(session->home->ledger.path), &session->arena), "passed_file",
        readable_name(text_of(session->passed.ledger.path), &session->arena), "in_place",
        session->home == &session->data, "targets", targets, "classes", classes, "columns", names,
        "shape",
        queue->width ? json_pack("[II]", (json_int_t)queue->width, (json_int_t)queue->height)
                     : json_null(),
        "cases", cases);
}

char *netling_label_queue(const char *queries, const char *data, const netling_options *options,
                          netling_error *error) {
    const char *shape = option_text(options, OPTION_SHAPE);
    Queue queue = {0};
    const bool ok = session_open(&queue.session, queries, data, options, error) &&
                    (!shape || (read_shape(&queue, shape, error) && find_pixels(&queue, error)));
    char *report = ok ? json_finish(queue_json(&queue), error) : NULL;
    session_close(&queue.session);
    return report;
}
