/* A prediction as a list of simple stages, which each export then spells in its own language.
 * A stage gives `width` numbers for a row. */
#pragma once

#include "model/model.h"

typedef enum { AS_FLOAT, AS_DOUBLE } Precision;

typedef struct {
    const char *word; /* in a formula */
    size_t arity;
    const char *onnx;
    const char *c; /* $ stands for each operand in turn, and ~ for the f of float functions */
} Operator;

typedef struct Stage Stage;

/* One of an operator, a stage and a constant. An operator's operands follow it. */
typedef struct {
    const Operator *op;
    const Stage *stage;
    double constant;
} Term;

typedef enum {
    STAGE_INPUT,   /* the cell of `column`: a number, a date, or the number of a category */
    STAGE_FORMULA, /* `terms`, for each element; a source of width 1 serves them all */
    STAGE_JOIN,    /* its sources, end to end */
    STAGE_PART,    /* of its source, from `first` on */
    STAGE_DENSE,   /* `table` times its source, plus `bias` or else a second source */
    STAGE_RANK,    /* its source's place among the knots in `table`, interpolated */
    STAGE_ITEM,    /* table[source], where the source is a valid index */
    STAGE_LOOKUPS, /* its first source, plus the tables of `member` at positions in the second */
    STAGE_SUM,
    STAGE_LEAST,
    STAGE_MOST,
    STAGE_PLACE_OF_MOST,
} StageKind;

struct Stage {
    StageKind kind;
    Precision precision; /* only inputs and formulas have doubles, and only formulas take them */
    size_t width;
    const Stage **sources;
    size_t source_count;

    size_t column, first;
    const Term *terms;
    const float *table, *bias;
    size_t table_size;
    const Member *member;

    size_t id;
    size_t block; /* unless 0, only the block's last stage is used after it */
    bool is_needed;
    Stage *next, *previous;
};

typedef struct {
    const Model *model;
    bool bare;
    Arena arena;
    Stage *first, *last;
    size_t block;          /* for the stages that are added now */
    const Stage **results; /* a double for each column of a prediction */
    size_t result_count;
    Stage spare; /* stands in for each stage once memory has run out */
} Graph;

/* The whole of the model's prediction. Free the arena whether or not it succeeds. */
bool graph_of_model(Graph *graph, const Model *model, bool bare, netling_error *error);

/* The texts that stand for an empty cell in a column of categories, ending with NULL. */
const char **missing_words(Graph *graph, size_t column);

/* ---- Building one ---- */

#define OF(...)                                                                                    \
    (const Stage *[]) {                                                                            \
        __VA_ARGS__, NULL                                                                          \
    }
#define WITH(...)                                                                                  \
    (const double[]) {                                                                             \
        __VA_ARGS__                                                                                \
    }

/* `sources` end with NULL. */
const Stage *graph_add(Graph *graph, Stage stage, const Stage *const *sources);
/* A formula is written as in Lisp, with a, b and c for its sources, and #0 to #9 for `constants`:
 * graph_formula(graph, AS_FLOAT, "(* (- a #0) 2)", OF(cell), WITH(centre)). */
const Stage *graph_formula(Graph *graph, Precision precision, const char *formula,
                           const Stage *const *sources, const double *constants);
/* Leaves only the stages that the results need. */
void graph_prune(Graph *graph);
