/* What the parts of the parser share. The first fault stops it, and all then reads as the end. */
#pragma once

#include "rules/token.h"
#include "table/dictionary.h"

typedef struct {
    Lexer lexer;
    Token token;
    const char *path;
    Arena *arena;
    netling_error *error;
    bool failed;
    Buffer variables, terms, corners, rules, steps, conclusions;
    Dictionary labels;
    size_t blocks;
} Parser;

/* parser.c */
void parser_refuse(Parser *parser, Spot spot, const char *format, ...) PRINTF_LIKE(3);
void refuse_token(Parser *parser, const char *wanted);
/* Appends to one of the parser's lists, and stops it if memory has run out. */
void parser_add(Parser *parser, Buffer *list, const void *item, size_t size);
bool sees_word(const Parser *parser, const char *word);
bool accept_word(Parser *parser, const char *word);
void expect_word(Parser *parser, const char *word);
/* Whether a block goes on. */
bool lasts_until(Parser *parser, const char *word);
Token take_token(Parser *parser);
Token take_name(Parser *parser);
double take_number(Parser *parser);
double take_degree(Parser *parser);
/* `: WORD;` gives the word's place among the names. Only the listed ones may stand here. */
size_t take_setting(Parser *parser, const char *const *names, const char *listed);

/* variables.c */
void read_declarations(Parser *parser, bool is_output);
void read_terms(Parser *parser, bool is_output);
/* NULL on failure. */
Variable *take_variable(Parser *parser, bool is_output);
size_t take_term(Parser *parser, const Variable *variable);
Operator take_operator(Parser *parser, const char *listed);
Operator take_accumulation(Parser *parser);
void accumulate_by(Parser *parser, Variable *output, Operator join, Spot spot);

/* blocks.c */
void read_rule_block(Parser *parser);
