/* The words, numbers and marks of the Fuzzy Control Language. */
#pragma once

#include "rules/rules.h"

typedef enum { TOKEN_END, TOKEN_WORD, TOKEN_NUMBER, TOKEN_MARK, TOKEN_OPEN_COMMENT } TokenKind;

typedef struct {
    TokenKind kind;
    Text text;
    double number;
    Spot spot;
} Token;

typedef struct {
    Text rest;
    Spot spot;
} Lexer;

Token next_token(Lexer *lexer);
/* Where a file goes on after this start. */
Spot spot_after(Text text);
