/* From words and numbers to the levels of a category. */
#pragma once

#include "table/table.h"

static inline uint64_t bits_of(double value) {
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* Until its column's type is known, a cell that is no plain number is a word: a NaN whose spare
 * bits hold the word's number in a dictionary. */
static const uint64_t WORD_BITS = 0x7ffc000000000000U;

static inline double word_cell(size_t word) {
    uint64_t bits = WORD_BITS | (uint32_t)word;
    double cell = 0;
    memcpy(&cell, &bits, sizeof cell);
    return cell;
}

/* NOT_FOUND for a number or an empty cell. */
static inline size_t word_in(double cell) {
    uint64_t bits = bits_of(cell);
    return bits >> 32 == WORD_BITS >> 32 ? (uint32_t)bits : NOT_FOUND;
}

/* Replaces each word by its entry in `meanings`. */
void replace_words(double *cells, size_t rows, const double *meanings);

/* Turns cells that are all words or empty into level numbers, and sets the type and the levels.
 * Words that `skipped` marks, if it is not NULL, become missing. */
bool words_to_levels(const Dictionary *words, double *cells, size_t rows, const bool *skipped,
                     ColumnSpec *spec, Arena *arena, netling_error *error);

enum { VALUE_TEXT_SIZE = DATE_TEXT_SIZE };

/* A value of `column` as text: its level, its date or its shortest digits; empty if missing. */
Text value_text(const Column *column, double value, char room[VALUE_TEXT_SIZE]);

/* Fills `sorted`, which has room for `rows`, with the distinct values, and returns their count. */
size_t distinct_values(const Values *values, size_t rows, double *sorted);
