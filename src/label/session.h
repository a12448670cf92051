/* A file of cases, the table that their labels go into, and what has been answered so far.
 *
 * The files are the only state. A case is labelled if a row with its cells and a label is in the
 * table or in the CSV beside it, and passed over if it is in a second CSV. Each answer therefore
 * changes one file, once, and a run can stop at any moment. */
#pragma once

#include "label/ledger.h"

/* A ledger, and where it keeps the columns of the queries. */
typedef struct {
    Ledger ledger;
    size_t *columns; /* for each of the queries' columns, or NOT_FOUND */
} Book;

typedef struct {
    netling_answer answer;
    const Book *book; /* whose last matching row says so */
    size_t row;
    size_t twin; /* the first case with the same cells, whose state this copies */
} State;

typedef enum { ROLE_CASE, ROLE_TARGET, ROLE_REMARK } Role;

typedef struct {
    Arena arena;
    int folder;
    netling_options beside;
    Ledger queries;
    Book data, labels, passed;
    Book *home; /* the book that gets the labels: `data` if it is editable */

    Role *roles;     /* of the queries' columns */
    size_t *targets; /* among the data's columns */
    size_t *answers; /* for each target, its column of the queries or NOT_FOUND */
    size_t target_count;
    Dictionary classes; /* of a lone target, unless it is a measurement */
    State *states;
} Session;

/* The column of the passed cases that holds these words. */
extern const char PASSED_COLUMN[];
extern const char *const ANSWER_NAMES[];

/* Keeps other sessions of the same folder waiting. Close it even if this fails. */
bool session_open(Session *session, const char *queries, const char *data,
                  const netling_options *options, netling_error *error);
void session_close(Session *session);
/* A column of a ledger by its name, however it is cased; else NOT_FOUND. */
size_t column_named(const Ledger *ledger, const char *name, Arena *arena);

/* spelling.c */
/* What a cell means as a number or date, else NaN. */
double cell_meaning(const Ledger *ledger, size_t column, const char *text);
/* A cell of the queries as a column of another ledger would spell it. `to` may be NULL, for a new
 * CSV. NULL, with an error, if that column cannot hold it. */
const char *respell(Session *session, size_t row, size_t column, const Ledger *to, size_t to_column,
                    netling_error *error);
/* The same for a label. `mark` is the decimal mark that it was written with, or 0. */
const char *spell_label(Session *session, size_t target, const char *text, char mark, Place place,
                        netling_error *error);
