/* Parsing the Fuzzy Control Language. The first fault stops it, and all then reads as the end. */
#include "rules/token.h"
#include "table/dictionary.h"

#include <stdarg.h>
#include <stdio.h>

enum { MOST_VARIABLES = 1000, MOST_TERMS = 1000, MOST_CORNERS = 1000, MOST_RULES = 20000 };
static const double LARGEST_NUMBER = 1e100;

static const char *const JOIN_NAMES[] = {"MIN", "MAX", "PROD", "ASUM", "BDIF", "BSUM", "NSUM"};
static const char *const METHOD_NAMES[] = {"COG", "COGS", "COA", "LM", "RM"};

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

static void refuse(Parser *parser, Spot spot, const char *format, ...) PRINTF_LIKE(3);
static void refuse(Parser *parser, Spot spot, const char *format, ...) {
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

static void refuse_token(Parser *parser, const char *wanted) {
    const Token token = parser->token;
    if (token.kind == TOKEN_END)
        refuse(parser, token.spot, "expected %s, but the file ends", wanted);
    else
        refuse(parser, token.spot, "expected %s, not \"%.*s\"", wanted, TEXT_SHOWN(token.text));
}

static void add(Parser *parser, Buffer *list, const void *item, size_t size) {
    buffer_add(list, item, size);
    if (parser->failed ||
        (buffer_ok(list, parser->error) && arena_ok(parser->arena, parser->error)))
        return;
    parser->failed = true;
    parser->token.kind = TOKEN_END;
}

static Token take(Parser *parser) {
    const Token taken = parser->token;
    if (!parser->failed)
        parser->token = next_token(&parser->lexer);
    if (parser->token.kind == TOKEN_OPEN_COMMENT)
        refuse(parser, parser->token.spot, "this comment is never closed");
    return taken;
}

static bool sees(const Parser *parser, const char *word) {
    return parser->token.kind != TOKEN_END &&
           text_equal_any_case(parser->token.text, text_of(word));
}

static bool accept(Parser *parser, const char *word) {
    const bool seen = sees(parser, word);
    if (seen)
        take(parser);
    return seen;
}

static void expect(Parser *parser, const char *word) {
    char quoted[40];
    snprintf(quoted, sizeof quoted, "\"%s\"", word);
    if (!accept(parser, word))
        refuse_token(parser, quoted);
}

/* Whether a block goes on. */
static bool lasts_until(Parser *parser, const char *word) {
    if (parser->token.kind == TOKEN_END)
        expect(parser, word);
    return !parser->failed && !accept(parser, word);
}

static Token take_name(Parser *parser) {
    if (parser->token.kind != TOKEN_WORD)
        refuse_token(parser, "a name");
    return take(parser);
}

static double take_number(Parser *parser) {
    if (parser->token.kind != TOKEN_NUMBER || fabs(parser->token.number) > LARGEST_NUMBER)
        refuse_token(parser, "a number");
    return take(parser).number;
}

static double take_degree(Parser *parser) {
    if (parser->token.kind != TOKEN_NUMBER || parser->token.number < 0 || parser->token.number > 1)
        refuse_token(parser, "a number from 0 to 1");
    return take(parser).number;
}

/* `: WORD;` gives the word's place among the names, of which only the listed ones may stand here.
 */
static size_t take_setting(Parser *parser, const char *const *names, const char *listed) {
    size_t index = 0;
    expect(parser, ":");
    if (parser->token.kind != TOKEN_WORD || !list_has_any_case(listed, parser->token.text))
        refuse_token(parser, arena_format(parser->arena, "one of %s", listed));
    while (!parser->failed && !accept(parser, names[index]))
        index++;
    expect(parser, ";");
    return index;
}

/* ---- Variables and their terms. Names ignore letter case. ---- */

static Variable *variable_named(const Parser *parser, Text name) {
    Variable *variables = BUFFER_ITEMS(&parser->variables, Variable);
    for (size_t index = 0; index < BUFFER_COUNT(&parser->variables, Variable); index++) {
        if (text_equal_any_case(text_of(variables[index].name), name))
            return &variables[index];
    }
    return NULL;
}

/* NULL on failure. */
static Variable *take_variable(Parser *parser, bool is_output) {
    const Token name = take_name(parser);
    Variable *variable = parser->failed ? NULL : variable_named(parser, name.text);
    if (!variable || variable->is_output != is_output)
        refuse(parser, name.spot, "\"%.*s\" is not declared in %s", TEXT_SHOWN(name.text),
               is_output ? "VAR_OUTPUT" : "VAR_INPUT");
    return parser->failed ? NULL : variable;
}

static const Term *term_named(const Parser *parser, const Variable *variable, Text name) {
    for (size_t index = 0; index < variable->terms.count; index++) {
        const Term *term = BUFFER_ITEMS(&parser->terms, Term) + variable->terms.first + index;
        if (text_equal_any_case(text_of(term->name), name))
            return term;
    }
    return NULL;
}

static size_t take_term(Parser *parser, const Variable *variable) {
    const Token name = take_name(parser);
    const Term *term = parser->failed ? NULL : term_named(parser, variable, name.text);
    if (!parser->failed && !term)
        refuse(parser, name.spot, "%s has no term \"%.*s\"", variable->name, TEXT_SHOWN(name.text));
    return term ? (size_t)(term - BUFFER_ITEMS(&parser->terms, Term)) : 0;
}

static Range take_range(Parser *parser) {
    Range range;
    accept(parser, ":=");
    expect(parser, "(");
    range.least = take_number(parser);
    expect(parser, "..");
    const Spot spot = parser->token.spot;
    range.most = take_number(parser);
    if (range.most <= range.least)
        refuse(parser, spot, "a range must end above its start");
    expect(parser, ")");
    expect(parser, ";");
    return range;
}

static void declare(Parser *parser, bool is_output) {
    const Token name = take_name(parser);
    if (!parser->failed && variable_named(parser, name.text))
        refuse(parser, name.spot, "\"%.*s\" is declared twice", TEXT_SHOWN(name.text));
    if (BUFFER_COUNT(&parser->variables, Variable) == MOST_VARIABLES)
        refuse(parser, name.spot, "there may be at most %d variables", MOST_VARIABLES);
    const Variable variable = {text_copy(name.text, parser->arena),
                               name.spot,
                               is_output,
                               .range = range_empty(),
                               .method = METHOD_UNSET,
                               .accumulation = JOIN_UNSET,
                               .fallback = NAN};
    add(parser, &parser->variables, &variable, sizeof variable);
}

static void read_declarations(Parser *parser, bool is_output) {
    while (lasts_until(parser, "END_VAR")) {
        const size_t first = BUFFER_COUNT(&parser->variables, Variable);
        do
            declare(parser, is_output);
        while (accept(parser, ","));
        expect(parser, ":");
        if (!list_has_any_case("REAL, LREAL, INT, SINT, DINT, LINT, UINT, BOOL",
                               parser->token.text))
            refuse_token(parser, "a type of number, such as REAL");
        take(parser);
        expect(parser, ";");
        const Range range = accept(parser, "RANGE") ? take_range(parser) : range_empty();
        for (size_t index = first; index < BUFFER_COUNT(&parser->variables, Variable); index++)
            BUFFER_ITEMS(&parser->variables, Variable)[index].range = range;
    }
}

static void add_corner(Parser *parser, Spot spot, Corner corner) {
    const size_t count = BUFFER_COUNT(&parser->corners, Corner);
    if (count && corner.x < BUFFER_ITEMS(&parser->corners, Corner)[count - 1].x)
        refuse(parser, spot, "a term's points must run from left to right");
    if (count == MOST_CORNERS)
        refuse(parser, spot, "a term may have at most %d points", MOST_CORNERS);
    add(parser, &parser->corners, &corner, sizeof corner);
}

static void read_points(Parser *parser) {
    while (accept(parser, "(")) {
        const Spot spot = parser->token.spot;
        const double x = take_number(parser);
        expect(parser, ",");
        add_corner(parser, spot, (Corner){x, take_degree(parser)});
        expect(parser, ")");
        accept(parser, ",");
    }
}

/* A triangle or a trapezoid, with or without brackets and commas. */
static void read_shape(Parser *parser, size_t corners) {
    const bool bracketed = accept(parser, "(");
    for (size_t corner = 0; corner < corners; corner++) {
        const Spot spot = parser->token.spot;
        add_corner(parser, spot, (Corner){take_number(parser), corner && corner + 1 < corners});
        accept(parser, ",");
    }
    if (bracketed)
        expect(parser, ")");
}

static void read_term(Parser *parser, Variable *variable) {
    const Token name = take_name(parser);
    if (!parser->failed && term_named(parser, variable, name.text))
        refuse(parser, name.spot, "%s already has a term \"%.*s\"", variable->name,
               TEXT_SHOWN(name.text));
    if (variable->terms.count == MOST_TERMS)
        refuse(parser, name.spot, "a variable may have at most %d terms", MOST_TERMS);
    expect(parser, ":=");
    Term term = {text_copy(name.text, parser->arena),
                 (size_t)(variable - BUFFER_ITEMS(&parser->variables, Variable)),
                 .is_singleton = accept(parser, "SINGLETON") || accept(parser, "CONSTANT") ||
                                 parser->token.kind == TOKEN_NUMBER};
    parser->corners.size = 0;
    if (term.is_singleton) {
        const double x = take_number(parser);
        add(parser, &parser->corners, (Corner[]){{x, 0}, {x, 1}, {x, 0}}, 3 * sizeof(Corner));
    } else if (accept(parser, "TRIAN") || accept(parser, "TRIANGLE")) {
        read_shape(parser, 3);
    } else if (accept(parser, "TRAPE") || accept(parser, "TRAPEZOID")) {
        read_shape(parser, 4);
    } else if (sees(parser, "(")) {
        read_points(parser);
    } else {
        refuse_token(parser, "points such as (0, 1) (5, 0), TRIAN, TRAPE or a number");
    }
    expect(parser, ";");
    term.corner_count = BUFFER_COUNT(&parser->corners, Corner);
    term.corners = parser->failed ? NULL
                                  : arena_copy(parser->arena, parser->corners.bytes,
                                               term.corner_count, sizeof(Corner));
    add(parser, &parser->terms, &term, sizeof term);
    variable->terms.count += !parser->failed;
}

static void accumulate_by(Parser *parser, Variable *output, Operator join, Spot spot) {
    if (output->accumulation != JOIN_UNSET && output->accumulation != join)
        refuse(parser, spot, "%s already accumulates by %s", output->name,
               JOIN_NAMES[output->accumulation]);
    output->accumulation = join;
}

static Operator take_accumulation(Parser *parser) {
    return (Operator)take_setting(parser, JOIN_NAMES, "MAX, BSUM, NSUM");
}

static void read_output_setting(Parser *parser, Variable *output) {
    const Spot spot = parser->token.spot;
    if (accept(parser, "METHOD")) {
        output->method = (Method)take_setting(parser, METHOD_NAMES, "COG, COGS, COA, LM, RM");
    } else if (accept(parser, "ACCU")) {
        accumulate_by(parser, output, take_accumulation(parser), spot);
    } else if (accept(parser, "DEFAULT")) {
        expect(parser, ":=");
        output->fallback =
            accept(parser, "NC") || accept(parser, "NAN") ? NAN : take_number(parser);
        if (accept(parser, "|"))
            expect(parser, "NC");
        expect(parser, ";");
    } else {
        refuse_token(parser, "TERM, METHOD, DEFAULT, RANGE, ACCU or END_DEFUZZIFY");
    }
}

static void read_terms(Parser *parser, bool is_output) {
    const Spot spot = parser->token.spot;
    Variable *variable = take_variable(parser, is_output);
    if (!variable)
        return;
    if (variable->terms.count)
        refuse(parser, spot, "%s already has its terms", variable->name);
    variable->spot = spot;
    variable->terms.first = BUFFER_COUNT(&parser->terms, Term);
    while (lasts_until(parser, is_output ? "END_DEFUZZIFY" : "END_FUZZIFY")) {
        if (accept(parser, "TERM"))
            read_term(parser, variable);
        else if (accept(parser, "RANGE"))
            variable->range = take_range(parser);
        else if (is_output)
            read_output_setting(parser, variable);
        else
            refuse_token(parser, "TERM, RANGE or END_FUZZIFY");
    }
}

/* ---- Rules. NOT binds first, then AND, then OR. ---- */

static void add_step(Parser *parser, StepKind kind, size_t term) {
    add(parser, &parser->steps, &(RuleStep){kind, term}, sizeof(RuleStep));
}

static void read_condition(Parser *parser, size_t depth);

static void read_factor(Parser *parser, size_t depth) {
    bool is_negated = false;
    while (accept(parser, "NOT"))
        is_negated = !is_negated;
    if (sees(parser, "(") && depth == DEEPEST_CONDITION)
        refuse(parser, parser->token.spot, "brackets may be at most %d deep", DEEPEST_CONDITION);
    if (accept(parser, "(")) {
        read_condition(parser, depth + 1);
        expect(parser, ")");
    } else {
        const Variable *input = take_variable(parser, false);
        expect(parser, "IS");
        is_negated ^= accept(parser, "NOT");
        add_step(parser, STEP_TERM, input ? take_term(parser, input) : 0);
    }
    if (is_negated)
        add_step(parser, STEP_NOT, 0);
}

static void read_conjunction(Parser *parser, size_t depth) {
    for (read_factor(parser, depth); accept(parser, "AND"); add_step(parser, STEP_AND, 0))
        read_factor(parser, depth);
}

static void read_condition(Parser *parser, size_t depth) {
    for (read_conjunction(parser, depth); accept(parser, "OR"); add_step(parser, STEP_OR, 0))
        read_conjunction(parser, depth);
}

/* Each may have a weight of its own. One at the end alone is that of them all. */
static Span read_conclusions(Parser *parser) {
    Span span = {BUFFER_COUNT(&parser->conclusions, Conclusion), 0};
    size_t weighted = 0;
    Conclusion conclusion;
    do {
        const Variable *output = take_variable(parser, true);
        expect(parser, "IS");
        conclusion = (Conclusion){output ? take_term(parser, output) : 0, .weight = 1};
        if (accept(parser, "WITH")) {
            conclusion.weight = take_degree(parser);
            weighted++;
        }
        add(parser, &parser->conclusions, &conclusion, sizeof conclusion);
        span.count++;
    } while (accept(parser, ",") || accept(parser, "AND"));
    for (size_t index = 0;
         !parser->failed && weighted == 1 && conclusion.weight < 1 && index < span.count; index++)
        BUFFER_ITEMS(&parser->conclusions, Conclusion)
    [span.first + index].weight = conclusion.weight;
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
    const Token label = parser->token.kind == TOKEN_NUMBER ? take(parser) : take_name(parser);
    if (BUFFER_COUNT(&parser->rules, Rule) == MOST_RULES)
        refuse(parser, label.spot, "there may be at most %d rules", MOST_RULES);
    expect(parser, ":");
    const char *start = parser->token.text.start;
    Rule rule = {arena_format(parser->arena, "%.*s.%.*s", (int)block.length, block.start,
                              (int)label.text.length, label.text.start),
                 .steps.first = BUFFER_COUNT(&parser->steps, RuleStep)};
    if (rule.name && dictionary_add(&parser->labels, text_of(rule.name), parser->arena) <
                         BUFFER_COUNT(&parser->rules, Rule))
        refuse(parser, label.spot, "there is already a rule %.*s", TEXT_SHOWN(label.text));
    expect(parser, "IF");
    read_condition(parser, 0);
    rule.steps.count = BUFFER_COUNT(&parser->steps, RuleStep) - rule.steps.first;
    expect(parser, "THEN");
    rule.conclusions = read_conclusions(parser);
    rule.text = tidy_text(parser, text_between(start, parser->token.text.start));
    if (!sees(parser, "RULE") && !sees(parser, "END_RULEBLOCK"))
        expect(parser, ";");
    add(parser, &parser->rules, &rule, sizeof rule);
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

static void read_block(Parser *parser) {
    const size_t first = BUFFER_COUNT(&parser->rules, Rule);
    const bool is_unnamed = list_has_any_case("RULE, AND, OR, ACT, ACCU", parser->token.text);
    const Text name = is_unnamed ? text_of("rules") : take_name(parser).text;
    Rule settings = {.conjunction = JOIN_UNSET, .disjunction = JOIN_UNSET, .activation = JOIN_MIN};
    Operator accumulation = JOIN_UNSET;
    Spot spot = {0};
    parser->blocks++;
    while (lasts_until(parser, "END_RULEBLOCK")) {
        spot = sees(parser, "ACCU") ? parser->token.spot : spot;
        if (accept(parser, "RULE"))
            read_rule(parser, name);
        else if (accept(parser, "AND"))
            settings.conjunction = (Operator)take_setting(parser, JOIN_NAMES, "MIN, PROD, BDIF");
        else if (accept(parser, "OR"))
            settings.disjunction = (Operator)take_setting(parser, JOIN_NAMES, "MAX, ASUM, BSUM");
        else if (accept(parser, "ACT"))
            settings.activation = (Operator)take_setting(parser, JOIN_NAMES, "MIN, PROD");
        else if (accept(parser, "ACCU"))
            accumulation = take_accumulation(parser);
        else
            refuse_token(parser, "RULE, AND, OR, ACT, ACCU or END_RULEBLOCK");
    }
    settle_block(parser, first, settings, accumulation, spot);
}

static void read_function(Parser *parser) {
    expect(parser, "FUNCTION_BLOCK");
    if (!sees(parser, "VAR_INPUT") && !sees(parser, "VAR_OUTPUT"))
        take_name(parser);
    while (lasts_until(parser, "END_FUNCTION_BLOCK")) {
        if (sees(parser, "VAR_INPUT") || sees(parser, "VAR_OUTPUT")) {
            read_declarations(parser,
                              text_equal_any_case(take(parser).text, text_of("VAR_OUTPUT")));
        } else if (sees(parser, "FUZZIFY") || sees(parser, "DEFUZZIFY")) {
            read_terms(parser, text_equal_any_case(take(parser).text, text_of("DEFUZZIFY")));
        } else if (accept(parser, "RULEBLOCK")) {
            read_block(parser);
        } else if (accept(parser, "OPTION")) {
            while (lasts_until(parser, "END_OPTION"))
                take(parser);
        } else {
            refuse_token(
                parser,
                "VAR_INPUT, VAR_OUTPUT, FUZZIFY, DEFUZZIFY, RULEBLOCK or END_FUNCTION_BLOCK");
        }
    }
    if (parser->token.kind != TOKEN_END)
        refuse_token(parser, "the end of the file, since a model is one function block");
    if (!parser->rules.size)
        refuse(parser, parser->token.spot, "there are no rules");
}

static void *keep(Parser *parser, Buffer *list) {
    void *items = parser->failed ? NULL : arena_copy(parser->arena, list->bytes, list->size, 1);
    buffer_free(list);
    return items;
}

static Spot spot_after(Text text) {
    Spot spot = {1, 1};
    for (const char *byte = text.start; byte < text_end(text); byte++)
        spot = *byte == '\n' ? (Spot){spot.line + 1, 1} : (Spot){spot.line, spot.column + 1};
    return spot;
}

Rules *rules_parse(Text text, const char *path, Arena *arena, netling_error *error) {
    text_skip(&text, BYTE_ORDER_MARK);
    Parser parser = {.lexer = {text, {1, 1}},
                     .token.text = {text.start, 0},
                     .path = path,
                     .arena = arena,
                     .error = error};
    if (text_valid_length(text) < text.length)
        refuse(&parser, spot_after((Text){text.start, text_valid_length(text)}),
               "this is not UTF-8 text; save the file as UTF-8");
    take(&parser);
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
