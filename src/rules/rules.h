/* Fuzzy rules, as the Fuzzy Control Language (IEC 61131-7) states them. */
#pragma once

#include "base/arithmetic.h"
#include "base/buffer.h"
#include "base/text.h"
#include "table/range.h"

typedef struct {
    size_t line, column; /* from 1 */
} Spot;

typedef struct {
    double x, y;
} Corner;

/* A membership function: straight between its corners, and level beyond them. */
typedef struct {
    const char *name;
    size_t variable;
    Corner *corners;
    size_t corner_count;
    bool is_singleton;
} Term;

/* Each way of taking AND stands beside the OR that De Morgan's law pairs it with. */
typedef enum {
    JOIN_MIN,
    JOIN_MAX,
    JOIN_PROD,
    JOIN_ASUM,
    JOIN_BDIF,
    JOIN_BSUM,
    JOIN_NSUM,
    JOIN_UNSET
} Operator;
typedef enum { METHOD_COG, METHOD_COGS, METHOD_COA, METHOD_LM, METHOD_RM, METHOD_UNSET } Method;

/* Conclusions that can be added up before their term is looked at. */
typedef struct {
    size_t term;
    Operator activation; /* MIN clips the term, and PROD scales it */
} Channel;

typedef struct {
    size_t channel;
    double left, right; /* heights */
} Slope;

/* A stretch of an output over which all its terms are straight. */
typedef struct {
    double left, right;
    Span slopes; /* those that are not 0, highest first */
} Strip;

typedef struct {
    const char *name;
    Spot spot;
    bool is_output;
    Span terms;
    Range range; /* as declared, else that of its terms */

    /* Of an output. */
    Method method;
    Operator accumulation;
    double fallback; /* where no rule fires; NaN for no value */

    /* Set by rules_prepare. */
    size_t place; /* among the inputs, or among the outputs */
    Span channels, strips;
    bool is_layered; /* its terms are clipped, the highest counts, and none cross within a strip */
} Variable;

typedef enum { STEP_TERM, STEP_NOT, STEP_AND, STEP_OR } StepKind;

typedef struct {
    StepKind kind;
    size_t term;
} RuleStep;

typedef struct {
    size_t term;
    double weight;
    size_t channel; /* set by rules_prepare */
} Conclusion;

typedef struct {
    const char *name, *text;
    Span steps; /* its condition, in postfix order */
    Span conclusions;
    Operator conjunction, disjunction, activation;
} Rule;

enum { DEEPEST_CONDITION = 32 };

typedef struct Rules {
    const char *source;
    Variable *variables;
    Term *terms;
    Rule *rules;
    RuleStep *steps;
    Conclusion *conclusions;
    size_t variable_count, term_count, rule_count, conclusion_count;

    /* Set by rules_prepare. */
    size_t input_count, output_count, channel_count;
    Channel *channels;
    Strip *strips;
    Slope *slopes;
} Rules;

/* The rules are complete, and lie in the arena. NULL on failure. `path` may be NULL. */
Rules *rules_parse(Text text, const char *path, Arena *arena, netling_error *error);
/* Its last step. */
bool rules_prepare(Rules *rules, const char *path, Arena *arena, netling_error *error);
/* Fails with the line and column in front. */
bool fail_in_rules(netling_error *error, const char *path, Spot spot, const char *format, ...)
    PRINTF_LIKE(4);
