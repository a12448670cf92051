/* Parsing variables, their terms and their settings. Names ignore letter case. */
#include "rules/parser.h"

enum { MOST_VARIABLES = 1000, MOST_TERMS = 1000, MOST_CORNERS = 1000 };

static const char *const JOIN_NAMES[] = {"MIN", "MAX", "PROD", "ASUM", "BDIF", "BSUM", "NSUM"};
static const char *const METHOD_NAMES[] = {"COG", "COGS", "COA", "LM", "RM"};

static Variable *variable_named(const Parser *parser, Text name) {
    Variable *variables = BUFFER_ITEMS(&parser->variables, Variable);
    for (size_t index = 0; index < BUFFER_COUNT(&parser->variables, Variable); index++) {
        if (text_equal_any_case(text_of(variables[index].name), name))
            return &variables[index];
    }
    return NULL;
}

Variable *take_variable(Parser *parser, bool is_output) {
    const Token name = take_name(parser);
    Variable *variable = parser->failed ? NULL : variable_named(parser, name.text);
    if (!variable || variable->is_output != is_output)
        parser_refuse(parser, name.spot, "\"%.*s\" is not declared in %s", TEXT_SHOWN(name.text),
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

size_t take_term(Parser *parser, const Variable *variable) {
    const Token name = take_name(parser);
    const Term *term = parser->failed ? NULL : term_named(parser, variable, name.text);
    if (!parser->failed && !term)
        parser_refuse(parser, name.spot, "%s has no term \"%.*s\"", variable->name,
                      TEXT_SHOWN(name.text));
    return term ? (size_t)(term - BUFFER_ITEMS(&parser->terms, Term)) : 0;
}

static Range take_range(Parser *parser) {
    Range range;
    accept_word(parser, ":=");
    expect_word(parser, "(");
    range.least = take_number(parser);
    expect_word(parser, "..");
    const Spot spot = parser->token.spot;
    range.most = take_number(parser);
    if (range.most <= range.least)
        parser_refuse(parser, spot, "a range must end above its start");
    expect_word(parser, ")");
    expect_word(parser, ";");
    return range;
}

static void declare(Parser *parser, bool is_output) {
    const Token name = take_name(parser);
    if (!parser->failed && variable_named(parser, name.text))
        parser_refuse(parser, name.spot, "\"%.*s\" is declared twice", TEXT_SHOWN(name.text));
    if (BUFFER_COUNT(&parser->variables, Variable) == MOST_VARIABLES)
        parser_refuse(parser, name.spot, "there may be at most %d variables", MOST_VARIABLES);
    const Variable variable = {text_copy(name.text, parser->arena),
                               name.spot,
                               is_output,
                               .range = range_empty(),
                               .method = METHOD_UNSET,
                               .accumulation = JOIN_UNSET,
                               .fallback = NAN};
    parser_add(parser, &parser->variables, &variable, sizeof variable);
}

void read_declarations(Parser *parser, bool is_output) {
    while (lasts_until(parser, "END_VAR")) {
        const size_t first = BUFFER_COUNT(&parser->variables, Variable);
        do
            declare(parser, is_output);
        while (accept_word(parser, ","));
        expect_word(parser, ":");
        if (!list_has_any_case("REAL, LREAL, INT, SINT, DINT, LINT, UINT, BOOL",
                               parser->token.text))
            refuse_token(parser, "a type of number, such as REAL");
        take_token(parser);
        expect_word(parser, ";");
        const Range range = accept_word(parser, "RANGE") ? take_range(parser) : range_empty();
        for (size_t index = first; index < BUFFER_COUNT(&parser->variables, Variable); index++)
            BUFFER_ITEMS(&parser->variables, Variable)[index].range = range;
    }
}

static void add_corner(Parser *parser, Spot spot, Corner corner) {
    const size_t count = BUFFER_COUNT(&parser->corners, Corner);
    if (count && corner.x < BUFFER_ITEMS(&parser->corners, Corner)[count - 1].x)
        parser_refuse(parser, spot, "a term's points must run from left to right");
    if (count == MOST_CORNERS)
        parser_refuse(parser, spot, "a term may have at most %d points", MOST_CORNERS);
    parser_add(parser, &parser->corners, &corner, sizeof corner);
}

static void read_points(Parser *parser) {
    while (accept_word(parser, "(")) {
        const Spot spot = parser->token.spot;
        const double x = take_number(parser);
        expect_word(parser, ",");
        add_corner(parser, spot, (Corner){x, take_degree(parser)});
        expect_word(parser, ")");
        accept_word(parser, ",");
    }
}

/* A triangle or a trapezoid, with or without brackets and commas. */
static void read_shape(Parser *parser, size_t corners) {
    const bool bracketed = accept_word(parser, "(");
    for (size_t corner = 0; corner < corners; corner++) {
        const Spot spot = parser->token.spot;
        add_corner(parser, spot, (Corner){take_number(parser), corner && corner + 1 < corners});
        accept_word(parser, ",");
    }
    if (bracketed)
        expect_word(parser, ")");
}

static void read_term(Parser *parser, Variable *variable) {
    const Token name = take_name(parser);
    if (!parser->failed && term_named(parser, variable, name.text))
        parser_refuse(parser, name.spot, "%s already has a term \"%.*s\"", variable->name,
                      TEXT_SHOWN(name.text));
    if (variable->terms.count == MOST_TERMS)
        parser_refuse(parser, name.spot, "a variable may have at most %d terms", MOST_TERMS);
    expect_word(parser, ":=");
    Term term = {text_copy(name.text, parser->arena),
                 (size_t)(variable - BUFFER_ITEMS(&parser->variables, Variable)),
                 .is_singleton = accept_word(parser, "SINGLETON") ||
                                 accept_word(parser, "CONSTANT") ||
                                 parser->token.kind == TOKEN_NUMBER};
    parser->corners.size = 0;
    if (term.is_singleton) {
        const double x = take_number(parser);
        parser_add(parser, &parser->corners, (Corner[]){{x, 0}, {x, 1}, {x, 0}},
                   3 * sizeof(Corner));
    } else if (accept_word(parser, "TRIAN") || accept_word(parser, "TRIANGLE")) {
        read_shape(parser, 3);
    } else if (accept_word(parser, "TRAPE") || accept_word(parser, "TRAPEZOID")) {
        read_shape(parser, 4);
    } else if (sees_word(parser, "(")) {
        read_points(parser);
    } else {
        refuse_token(parser, "points such as (0, 1) (5, 0), TRIAN, TRAPE or a number");
    }
    expect_word(parser, ";");
    term.corner_count = BUFFER_COUNT(&parser->corners, Corner);
    term.corners = parser->failed ? NULL
                                  : arena_copy(parser->arena, parser->corners.bytes,
                                               term.corner_count, sizeof(Corner));
    parser_add(parser, &parser->terms, &term, sizeof term);
    variable->terms.count += !parser->failed;
}

void accumulate_by(Parser *parser, Variable *output, Operator join, Spot spot) {
    if (output->accumulation != JOIN_UNSET && output->accumulation != join)
        parser_refuse(parser, spot, "%s already accumulates by %s", output->name,
                      JOIN_NAMES[output->accumulation]);
    output->accumulation = join;
}

Operator take_operator(Parser *parser, const char *listed) {
    return (Operator)take_setting(parser, JOIN_NAMES, listed);
}

Operator take_accumulation(Parser *parser) {
    return take_operator(parser, "MAX, BSUM, NSUM");
}

static void read_output_setting(Parser *parser, Variable *output) {
    const Spot spot = parser->token.spot;
    if (accept_word(parser, "METHOD")) {
        output->method = (Method)take_setting(parser, METHOD_NAMES, "COG, COGS, COA, LM, RM");
    } else if (accept_word(parser, "ACCU")) {
        accumulate_by(parser, output, take_accumulation(parser), spot);
    } else if (accept_word(parser, "DEFAULT")) {
        expect_word(parser, ":=");
        output->fallback =
            accept_word(parser, "NC") || accept_word(parser, "NAN") ? NAN : take_number(parser);
        if (accept_word(parser, "|"))
            expect_word(parser, "NC");
        expect_word(parser, ";");
    } else {
        refuse_token(parser, "TERM, METHOD, DEFAULT, RANGE, ACCU or END_DEFUZZIFY");
    }
}

void read_terms(Parser *parser, bool is_output) {
    const Spot spot = parser->token.spot;
    Variable *variable = take_variable(parser, is_output);
    if (!variable)
        return;
    if (variable->terms.count)
        parser_refuse(parser, spot, "%s already has its terms", variable->name);
    variable->spot = spot;
    variable->terms.first = BUFFER_COUNT(&parser->terms, Term);
    while (lasts_until(parser, is_output ? "END_DEFUZZIFY" : "END_FUZZIFY")) {
        if (accept_word(parser, "TERM"))
            read_term(parser, variable);
        else if (accept_word(parser, "RANGE"))
            variable->range = take_range(parser);
        else if (is_output)
            read_output_setting(parser, variable);
        else
            refuse_token(parser, "TERM, RANGE or END_FUZZIFY");
    }
}
