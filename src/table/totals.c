/* A last row that sums up the others, as spreadsheets often have. */
#include "table/category.h"
#include "table/settle.h"

#include <math.h>

static const char LABELS[] = "total,totals,total:,grand total,sum,mean,average,summe,gesamt,totale,"
                             "totaal,somme,suma,mittelwert,moyenne";

static double number_at(const Reader *reader, const Gathered *gathered, size_t column, size_t row) {
    double cell = BUFFER_ITEMS(&reader->table->cells[column], double)[row];
    size_t word = word_in(cell);
    if (word == NOT_FOUND)
        return cell;
    return numeral_value(numeral_of(gathered[column].words.entries[word]),
                         reader->plans[column].decimal);
}

static bool is_near(double a, double b) {
    return a != 0 && fabs(a - b) <= 0.005 * fabs(a);
}

static bool sums_up(const Reader *reader, const Gathered *gathered, size_t column,
                    bool may_be_mean) {
    size_t last = reader->table->rows - 1;
    double sum = 0;
    double count = 0;
    for (size_t row = 0; row < last; row++) {
        double value = number_at(reader, gathered, column, row);
        sum += isnan(value) ? 0 : value;
        count += !isnan(value);
    }
    double value = number_at(reader, gathered, column, last);
    return count >= 3 && (is_near(value, sum) || (may_be_mean && is_near(value, sum / count)));
}

/* With a label, half of the numbers must agree; with an empty first cell, all of two or more. */
static bool ends_with_totals(const Reader *reader, const Gathered *gathered) {
    const Table *table = reader->table;
    double first = BUFFER_ITEMS(&table->cells[0], double)[table->rows - 1];
    size_t word = word_in(first);
    bool is_labelled =
        word != NOT_FOUND && list_has_any_case(LABELS, gathered->words.entries[word]);
    if (!is_labelled && (word != NOT_FOUND || !isnan(first)))
        return false;
    size_t numbers = 0;
    size_t sums = 0;
    for (size_t column = 1; column < table->column_count; column++) {
        numbers += !isnan(number_at(reader, gathered, column, table->rows - 1));
        sums += sums_up(reader, gathered, column, is_labelled);
    }
    return is_labelled ? sums && 2 * sums >= numbers : sums >= 2 && sums == numbers;
}

void drop_totals(Reader *reader, Gathered *gathered) {
    Table *table = reader->table;
    if (!table->rows || is_layer(&table->origin) || !ends_with_totals(reader, gathered))
        return;
    reader->totals_line = table_place(table, --table->rows, 0).row;
    for (size_t column = 0; column < table->column_count; column++)
        gathered[column].range = range_of(BUFFER_ITEMS(&table->cells[column], double), table->rows);
    watch_note(reader->watch, "Line %zu sums up the rows above it, and is left out.",
               reader->totals_line);
}
