/* Recognising FANN's training format: the counts of pairs, inputs and outputs, then the pairs. */
#include "table/fann.h"

#include "base/number.h"
#include "table/capacity.h"
#include "table/sample.h"

static bool take_count(Cursor *cursor, CellEnd end, double most, size_t *count) {
    Cell cell;
    double value = 0;
    if (cursor_cell(cursor, &cell) != end ||
        number_scan(cell.text.start, text_end(cell.text), &value) != text_end(cell.text) ||
        text_has(cell.text, '.') || value < 1 || value > most)
        return false;
    *count = (size_t)value;
    return true;
}

bool is_fann(Text head, FannShape *shape, Arena *arena) {
    Cursor cursor = cursor_on(head, 1, (Dialect){.separator = ' '});
    Sample sample;
    if (!take_count(&cursor, CELL_MORE, 1e15, &shape->pairs) ||
        !take_count(&cursor, CELL_MORE, MOST_COLUMNS, &shape->inputs) ||
        !take_count(&cursor, CELL_LAST, MOST_COLUMNS, &shape->outputs) ||
        !sample_split(&sample, head, 1, ' ', arena) || sample.count < 2)
        return false;
    const Record *rows = sample.records + 1;
    shape->first_pair = rows->start;
    bool one_line = rows[0].count == shape->inputs + shape->outputs;
    if (!one_line &&
        (sample.count < 3 || rows[0].count != shape->inputs || rows[1].count != shape->outputs))
        return false;
    /* With three cells on every line, only the count of lines tells it from a plain table. */
    size_t lines = 1 + shape->pairs * (one_line ? 1 : 2);
    return rows[0].count != 3 || (!one_line && rows[1].count != 3) ||
           (sample.whole ? sample.count == lines : sample.count < lines && !one_line);
}
