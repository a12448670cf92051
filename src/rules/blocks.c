/* Parsing a block of rules. NOT binds first, then AND, then OR. */
#include "rules/parser.h"

enum { MOST_RULES = 20000 };

static void add_step(Parser *parser, StepKind kind, size_t term) {
    parser_add(parser, &parser->steps, &(RuleStep){kind, term}, sizeof(RuleStep));
}

static void read_condition(Parser *parser, size_t depth);

static void read_factor(Parser *parser, size_t depth) {
    bool is_negated = false;
    while (accept_word(parser, "NOT"))
        is_negated = !is_negated;
    if (sees_word(parser, "(") && depth == DEEPEST_CONDITION)
        parser_refuse(parser, parser->token.spot, "brackets may be at most %d deep",
                      DEEPEST_CONDITION);
    if (accept_word(parser, "(")) {
        read_condition(parser, depth + 1);
        expect_word(parser, ")");
    } else {
        const Variable *input = take_variable(parser, false);
        expect_word(parser, "IS");
        is_negated ^= accept_word(parser, "NOT");
        add_step(parser, STEP_TERM, input ? take_term(parser, input) : 0);
    }
    if (is_negated)
        add_step(parser, STEP_NOT, 0);
}

static void read_conjunction(Parser *parser, size_t depth) {
    for (read_factor(parser, depth); accept_word(parser, "AND"); add_step(parser, STEP_AND, 0))
        read_factor(parser, depth);
}

static void read_condition(Parser *parser, size_t depth) {
    for (read_conjunction(parser, depth); accept_word(parser, "OR"); add_step(parser, STEP_OR, 0))
        read_conjunction(parser, depth);
}

/* Each may have a weight of its own. One at the end alone is that of them all. */
static Span read_conclusions(Parser *parser) {
    Span span = {BUFFER_COUNT(&parser->conclusions, Conclusion), 0};
    size_t weighted = 0;
    Conclusion conclusion;
    do {
        const Variable *output = take_variable(parser, true);
        expect_word(parser, "IS");
        conclusion = (Conclusion){output ? take_term(parser, output) : 0, .weight = 1};
        if (accept_word(parser, "WITH")) {
            conclusion.weight = take_degree(parser);
            weighted++;
        }
        parser_add(parser, &parser->conclusions, &conclusion, sizeof conclusion);
        span.count++;
    } while (accept_word(parser, ",") || accept_word(parser, "AND"));
    if (parser->failed || weighted != 1 || conclusion.weight == 1)
        return span;
    Conclusion *all = BUFFER_ITEMS(&parser->conclusions, Conclusion) + span.first;
    for (size_t index = 0; index < span.count; index++)
        all[index].weight = conclusion.weight;
    return span;
}

/* On one line, and without comments. */
static const char *tidy_text(Parser *parser, Text text) {
    Lexer lexer = {.rest = text};
    char *tidy = ARENA_NEW(parser->arena, char, text.length + 1);
    char *end = tidy;
    for (const char *before = text.start; tidy;) {
        const Token token = next_token(&lexer);
        if (!token.text.length)
            break;
        if (token.text.start > before)
            *end++ = ' ';
        end = (char *)memcpy(end, token.text.start, token.text.length) + token.text.length;
        before = text_end(token.text);
    }
    return tidy;
}

static void read_rule(Parser *parser, Text block) {
    const Token label = parser->token.kind == TOKEN_NUMBER ? take_token(parser) : take_name(parser);
    if (BUFFER_COUNT(&parser->rules, Rule) == MOST_RULES)
        parser_refuse(parser, label.spot, "there may be at most %d rules", MOST_RULES);
    expect_word(parser, ":");
    const char *start = parser->token.text.start;
    Rule rule = {arena_format(parser->arena, "%.*s.%.*s", (int)block.length, block.start,
                              (int)label.text.length, label.text.start),
                 .steps.first = BUFFER_COUNT(&parser->steps, RuleStep)};
    if (rule.name && dictionary_add(&parser->labels, text_of(rule.name), parser->arena) <
                         BUFFER_COUNT(&parser->rules, Rule))
        parser_refuse(parser, label.spot, "there is already a rule %.*s", TEXT_SHOWN(label.text));
    expect_word(parser, "IF");
    read_condition(parser, 0);
    rule.steps.count = BUFFER_COUNT(&parser->steps, RuleStep) - rule.steps.first;
    expect_word(parser, "THEN");
    rule.conclusions = read_conclusions(parser);
    rule.text = tidy_text(parser, text_between(start, parser->token.text.start));
    if (!sees_word(parser, "RULE") && !sees_word(parser, "END_RULEBLOCK"))
        expect_word(parser, ";");
    parser_add(parser, &parser->rules, &rule, sizeof rule);
}

/* A block's settings hold for all its rules, wherever they stand. */
static void settle_block(Parser *parser, size_t first, Rule settings, Operator accumulation,
                         Spot spot) {
    if (settings.conjunction == JOIN_UNSET)
        settings.conjunction =
            settings.disjunction == JOIN_UNSET ? JOIN_MIN : settings.disjunction - 1;
    if (settings.disjunction == JOIN_UNSET)
        settings.disjunction = settings.conjunction + 1;
    for (size_t index = first; !parser->failed && index < BUFFER_COUNT(&parser->rules, Rule);
         index++) {
        Rule *rule = BUFFER_ITEMS(&parser->rules, Rule) + index;
        rule->conjunction = settings.conjunction;
        rule->disjunction = settings.disjunction;
        rule->activation = settings.activation;
        for (size_t part = 0; accumulation != JOIN_UNSET && part < rule->conclusions.count;
             part++) {
            const size_t term =
                BUFFER_ITEMS(&parser->conclusions, Conclusion)[rule->conclusions.first + part].term;
            accumulate_by(parser,
                          BUFFER_ITEMS(&parser->variables, Variable) +
                              BUFFER_ITEMS(&parser->terms, Term)[term].variable,
                          accumulation, spot);
        }
    }
}

void read_rule_block(Parser *parser) {
    const size_t first = BUFFER_COUNT(&parser->rules, Rule);
    const bool is_unnamed = list_has_any_case("RULE, AND, OR, ACT, ACCU", parser->token.text);
    const Text name = is_unnamed ? text_of("rules") : take_name(parser).text;
    Rule settings = {.conjunction = JOIN_UNSET, .disjunction = JOIN_UNSET, .activation = JOIN_MIN};
    Operator accumulation = JOIN_UNSET;
    Spot spot = {0};
    parser->blocks++;
    while (lasts_until(parser, "END_RULEBLOCK")) {
        spot = sees_word(parser, "ACCU") ? parser->token.spot : spot;
        if (accept_word(parser, "RULE"))
            read_rule(parser, name);
        else if (accept_word(parser, "AND"))
            settings.conjunction = take_operator(parser, "MIN, PROD, BDIF");
        else if (accept_word(parser, "OR"))
            settings.disjunction = take_operator(parser, "MAX, ASUM, BSUM");
        else if (accept_word(parser, "ACT"))
            settings.activation = take_operator(parser, "MIN, PROD");
        else if (accept_word(parser, "ACCU"))
            accumulation = take_accumulation(parser);
        else
            refuse_token(parser, "RULE, AND, OR, ACT, ACCU or END_RULEBLOCK");
    }
    settle_block(parser, first, settings, accumulation, spot);
}
