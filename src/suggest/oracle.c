/* Labels from a program: the cases go in as CSV, and a line for each comes out. */
#include "base/durable.h"
#include "base/file.h"
#include "base/process.h"
#include "suggest/study.h"
#include "table/records.h"
#include "table/stream.h"

#include <stdlib.h>

enum { MOST_ANSWER_BYTES = 1 << 28 };

/* The labels are a line's last cells, so that a program may also print whole rows. */
static bool read_line(Cursor *cursor, size_t targets, const char **labels, size_t stride,
                      Arena *arena) {
    Buffer scratch = {0};
    size_t cells = 0;
    CellEnd end = CELL_MORE;
    for (; end == CELL_MORE; cells++) {
        Cell cell;
        end = cursor_cell(cursor, &cell);
        for (size_t target = 1; target < targets; target++)
            labels[(target - 1) * stride] = labels[target * stride];
        labels[(targets - 1) * stride] = text_copy(cell_text(cell, &scratch), arena);
    }
    buffer_free(&scratch);
    return end == CELL_LAST && cells >= targets;
}

/* A line too many is a header, unless it is a blank one at the end of what starts with a label. */
static bool has_header(const Model *model, Cursor cursor, Arena *arena) {
    const char *last = cursor.end - 1; /* the start of the final line end */
    last -= last > cursor.at && last[-1] == '\r' && *last == '\n';
    const char *word = NULL;
    double label = NAN;
    const size_t target = model->schema.count - 1;
    return last == cursor.at || !is_line_end(last[-1]) || !read_line(&cursor, 1, &word, 1, arena) ||
           !word || !schema_read_cell(&model->schema, target, word, &label, NULL) ||
           (model->class_count && label == UNKNOWN_LEVEL);
}

static Table *read_answers(const Study *study, Text text, size_t rows, Arena *arena,
                           netling_error *error) {
    const size_t targets = study->outline->target_count;
    const size_t lines = count_lines(text);
    if (lines != rows && lines != rows + 1) {
        fail(error, NETLING_BAD_DATA,
             "the oracle was given %zu cases and printed %zu lines; it must print one for each",
             rows, lines);
        return NULL;
    }
    const char **labels = ARENA_NEW(arena, const char *, rows *targets);
    Cursor cursor = cursor_on(text, 1, (Dialect){.separator = ','});
    if (lines > rows && has_header(study->outline, cursor, arena))
        cursor_line(&cursor);
    bool ok = arena_ok(arena, error);
    for (size_t row = 0; ok && row < rows; row++)
        ok = (cursor.at < cursor.end && read_line(&cursor, targets, labels + row, rows, arena)) ||
             fail(error, NETLING_BAD_DATA,
                  "the oracle's answer %zu is not CSV that ends with %zu %s", row + 1, targets,
                  targets == 1 ? "label" : "labels");
    Table *table = ok && arena_ok(arena, error) ? netling_table_new(rows, error) : NULL;
    if (table)
        table->source = "the oracle's answers";
    for (size_t target = 0; table && target < targets; target++) {
        if (!netling_table_add_text(table, model_target_spec(study->outline, target)->name,
                                    labels + target * rows, error)) {
            netling_table_free(table);
            return NULL;
        }
    }
    return table;
}

Table *ask_oracle(Study *study, const Table *cases, netling_error *error) {
    Arena arena = {0};
    size_t size = 0;
    const char *input = temporary_file(&arena, error);
    const char *output = input ? temporary_file(&arena, error) : NULL;
    char *text = output && table_write(cases, NULL, 0, NULL, input, error) &&
                         process_run(study->oracle, input, output, &study->watch, error)
                     ? file_read(output, MOST_ANSWER_BYTES, &size, error)
                     : NULL;
    if (text && size && !is_line_end(text[size - 1]))
        text[size++] = '\n'; /* in place of the terminator */
    Table *answers =
        text ? read_answers(study, (Text){text, size}, cases->rows, &arena, error) : NULL;
    free(text);
    if (input)
        file_remove(input, NULL);
    if (output)
        file_remove(output, NULL);
    arena_free(&arena);
    return answers;
}
