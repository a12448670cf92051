/* Parsing a whole file in the Fuzzy Control Language. */
#include "rules/parser.h"

static void read_function(Parser *parser) {
    expect_word(parser, "FUNCTION_BLOCK");
    if (!sees_word(parser, "VAR_INPUT") && !sees_word(parser, "VAR_OUTPUT"))
        take_name(parser);
    while (lasts_until(parser, "END_FUNCTION_BLOCK")) {
        if (sees_word(parser, "VAR_INPUT") || sees_word(parser, "VAR_OUTPUT")) {
            read_declarations(parser,
                              text_equal_any_case(take_token(parser).text, text_of("VAR_OUTPUT")));
        } else if (sees_word(parser, "FUZZIFY") || sees_word(parser, "DEFUZZIFY")) {
            read_terms(parser, text_equal_any_case(take_token(parser).text, text_of("DEFUZZIFY")));
        } else if (accept_word(parser, "RULEBLOCK")) {
            read_rule_block(parser);
        } else if (accept_word(parser, "OPTION")) {
            while (lasts_until(parser, "END_OPTION"))
                take_token(parser);
        } else {
            refuse_token(
                parser,
                "VAR_INPUT, VAR_OUTPUT, FUZZIFY, DEFUZZIFY, RULEBLOCK or END_FUNCTION_BLOCK");
        }
    }
    if (parser->token.kind != TOKEN_END)
        refuse_token(parser, "the end of the file, since a model is one function block");
    if (!parser->rules.size)
        parser_refuse(parser, parser->token.spot, "there are no rules");
}

static void *keep(Parser *parser, Buffer *list) {
    void *items = parser->failed ? NULL : arena_copy(parser->arena, list->bytes, list->size, 1);
    buffer_free(list);
    return items;
}

Rules *rules_parse(Text text, const char *path, Arena *arena, netling_error *error) {
    text_skip(&text, BYTE_ORDER_MARK);
    Parser parser = {.lexer = {text, {1, 1}},
                     .token.text = {text.start, 0},
                     .path = path,
                     .arena = arena,
                     .error = error};
    if (text_valid_length(text) < text.length)
        parser_refuse(&parser, spot_after((Text){text.start, text_valid_length(text)}),
                      "this is not UTF-8 text; save the file as UTF-8");
    take_token(&parser);
    read_function(&parser);
    buffer_free(&parser.corners);
    Rules rules = {.source = parser.failed ? NULL : text_copy(text, arena),
                   .variable_count = BUFFER_COUNT(&parser.variables, Variable),
                   .term_count = BUFFER_COUNT(&parser.terms, Term),
                   .rule_count = BUFFER_COUNT(&parser.rules, Rule),
                   .conclusion_count = BUFFER_COUNT(&parser.conclusions, Conclusion)};
    rules.variables = keep(&parser, &parser.variables);
    rules.terms = keep(&parser, &parser.terms);
    rules.rules = keep(&parser, &parser.rules);
    rules.steps = keep(&parser, &parser.steps);
    rules.conclusions = keep(&parser, &parser.conclusions);
    Rules *kept = arena_copy(arena, &rules, 1, sizeof rules);
    if (parser.failed || !arena_ok(arena, error))
        return NULL;
    for (Rule *rule = rules.rules; parser.blocks == 1 && rule < rules.rules + rules.rule_count;
         rule++)
        rule->name = strchr(rule->name, '.') + 1;
    return rules_prepare(kept, path, arena, error) ? kept : NULL;
}
