/* Taking the tokens that the grammar expects, and refusing others. */
#include "rules/parser.h"

#include <stdarg.h>
#include <stdio.h>

static const double LARGEST_NUMBER = 1e100;

void parser_refuse(Parser *parser, Spot spot, const char *format, ...) {
    char cause[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    if (!parser->failed)
        fail_in_rules(parser->error, parser->path, spot, "%s", cause);
    parser->failed = true;
    parser->token.kind = TOKEN_END;
}

void refuse_token(Parser *parser, const char *wanted) {
    const Token token = parser->token;
    if (token.kind == TOKEN_END)
        parser_refuse(parser, token.spot, "expected %s, but the file ends", wanted);
    else
        parser_refuse(parser, token.spot, "expected %s, not \"%.*s\"", wanted,
                      TEXT_SHOWN(token.text));
}

void parser_add(Parser *parser, Buffer *list, const void *item, size_t size) {
    buffer_add(list, item, size);
    if (parser->failed ||
        (buffer_ok(list, parser->error) && arena_ok(parser->arena, parser->error)))
        return;
    parser->failed = true;
    parser->token.kind = TOKEN_END;
}

Token take_token(Parser *parser) {
    const Token taken = parser->token;
    if (!parser->failed)
        parser->token = next_token(&parser->lexer);
    if (parser->token.kind == TOKEN_OPEN_COMMENT)
        parser_refuse(parser, parser->token.spot, "this comment is never closed");
    return taken;
}

bool sees_word(const Parser *parser, const char *word) {
    return parser->token.kind != TOKEN_END &&
           text_equal_any_case(parser->token.text, text_of(word));
}

bool accept_word(Parser *parser, const char *word) {
    const bool seen = sees_word(parser, word);
    if (seen)
        take_token(parser);
    return seen;
}

void expect_word(Parser *parser, const char *word) {
    char quoted[40];
    snprintf(quoted, sizeof quoted, "\"%s\"", word);
    if (!accept_word(parser, word))
        refuse_token(parser, quoted);
}

bool lasts_until(Parser *parser, const char *word) {
    if (parser->token.kind == TOKEN_END)
        expect_word(parser, word);
    return !parser->failed && !accept_word(parser, word);
}

Token take_name(Parser *parser) {
    if (parser->token.kind != TOKEN_WORD)
        refuse_token(parser, "a name");
    return take_token(parser);
}

double take_number(Parser *parser) {
    if (parser->token.kind != TOKEN_NUMBER || fabs(parser->token.number) > LARGEST_NUMBER)
        refuse_token(parser, "a number");
    return take_token(parser).number;
}

double take_degree(Parser *parser) {
    if (parser->token.kind != TOKEN_NUMBER || parser->token.number < 0 || parser->token.number > 1)
        refuse_token(parser, "a number from 0 to 1");
    return take_token(parser).number;
}

size_t take_setting(Parser *parser, const char *const *names, const char *listed) {
    size_t index = 0;
    expect_word(parser, ":");
    if (parser->token.kind != TOKEN_WORD || !list_has_any_case(listed, parser->token.text))
        refuse_token(parser, arena_format(parser->arena, "one of %s", listed));
    while (!parser->failed && !accept_word(parser, names[index]))
        index++;
    expect_word(parser, ";");
    return index;
}
