/* Building a list of stages. */
#include "exchange/graph.h"

#include "base/number.h"

#include <math.h>

static const Operator OPERATORS[] = {
    {"+", 2, "Add", "($ + $)"},
    {"-", 2, "Sub", "($ - $)"},
    {"*", 2, "Mul", "($ * $)"},
    {"/", 2, "Div", "($ / $)"},
    {"min", 2, "Min", "fmin~($, $)"},
    {"max", 2, "Max", "fmax~($, $)"},
    {"mod", 2, "Mod", "fmod~($, $)"},
    {"pow", 2, "Pow", "pow~($, $)"},
    {"abs", 1, "Abs", "fabs~($)"},
    {"log", 1, "Log", "log~($)"},
    {"exp", 1, "Exp", "exp~($)"},
    {"sin", 1, "Sin", "sin~($)"},
    {"cos", 1, "Cos", "cos~($)"},
    {"tanh", 1, "Tanh", "tanh~($)"},
    {"logistic", 1, "Sigmoid", "(1 / (1 + exp~(-$)))"},
    /* These give truths, which only `if` and each other can take. */
    {"<", 2, "Less", "($ < $)"},
    {"<=", 2, "LessOrEqual", "($ <= $)"},
    {"=", 2, "Equal", "($ == $)"},
    {"empty", 1, "IsNaN", "isnan($)"},
    {"and", 2, "And", "($ && $)"},
    {"or", 2, "Or", "($ || $)"},
    {"if", 3, "Where", "($ ? $ : $)"},
};

const Stage *graph_add(Graph *graph, Stage stage, const Stage *const *sources) {
    while (sources && sources[stage.source_count])
        stage.source_count++;
    stage.sources = ARENA_NEW(&graph->arena, const Stage *, stage.source_count);
    for (size_t index = 0; stage.sources && index < stage.source_count; index++)
        stage.sources[index] = sources[index];
    stage.id = graph->last ? graph->last->id + 1 : 0;
    stage.block = graph->block;
    stage.previous = graph->last;
    Stage *added = arena_copy(&graph->arena, &stage, 1, sizeof stage);
    if (graph->arena.failed)
        return &graph->spare;
    *(graph->last ? &graph->last->next : &graph->first) = added;
    return graph->last = added;
}

static Term term_of(Text word, const Stage *const *sources, const double *constants) {
    for (const Operator *op = OPERATORS; op < OPERATORS + COUNT_OF(OPERATORS); op++)
        if (text_equal(word, text_of(op->word)))
            return (Term){.op = op};
    if (*word.start == '#')
        return (Term){.constant = constants[word.start[1] - '0']};
    if (word.length == 1 && is_letter(*word.start))
        return (Term){.stage = sources[*word.start - 'a']};
    Term term = {.constant = NAN}; /* which is what "nan" leaves */
    number_scan(word.start, text_end(word), &term.constant);
    return term;
}

const Stage *graph_formula(Graph *graph, Precision precision, const char *formula,
                           const Stage *const *sources, const double *constants) {
    static const char GAPS[] = "() ";
    Term *terms = ARENA_NEW(&graph->arena, Term, strlen(formula) / 2 + 1);
    Stage stage = {STAGE_FORMULA, precision, .terms = terms};
    for (size_t length; terms && *(formula += strspn(formula, GAPS)); formula += length, terms++) {
        length = strcspn(formula, GAPS);
        *terms = term_of((Text){formula, length}, sources, constants);
        stage.width = size_max(stage.width, terms->stage ? terms->stage->width : 1);
    }
    return graph_add(graph, stage, sources);
}

void graph_prune(Graph *graph) {
    for (size_t index = 0; index < graph->result_count; index++)
        ((Stage *)graph->results[index])->is_needed = true;
    graph->first = NULL;
    for (Stage *stage = graph->last; stage; stage = stage->previous) {
        if (!stage->is_needed)
            continue;
        for (size_t index = 0; index < stage->source_count; index++)
            ((Stage *)stage->sources[index])->is_needed = true;
        stage->next = graph->first;
        graph->first = stage;
    }
}

static void add_missing_words(const Schema *schema, size_t column, const char *list,
                              const char **words, Arena *arena) {
    for (Text item; list_next(&list, &item);) {
        const char *word = text_copy(item, arena), **slot = words;
        double value = 0;
        while (word && *slot && strcmp(*slot, word) != 0)
            slot++;
        if (word && schema_read_cell(schema, column, word, &value, NULL) && isnan(value))
            *slot = word;
    }
}

const char **missing_words(Graph *graph, size_t column) {
    const Schema *schema = &graph->model->schema;
    const ColumnSpec *spec = &schema->columns[column];
    const char *list =
        arena_format(&graph->arena, "%s,%s", ALWAYS_MISSING, spec->na ? spec->na : "");
    for (size_t index = 0; list && index < spec->code_count; index++) {
        char code[NUMBER_TEXT_SIZE + 1];
        *number_write(code, spec->codes[index]) = '\0';
        list = arena_format(&graph->arena, "%s,%s", list, code);
    }
    const char **words = list ? ARENA_NEW(&graph->arena, const char *, strlen(list) + 2) : NULL;
    if (words) {
        words[0] = "";
        add_missing_words(schema, column, list, words, &graph->arena);
    }
    return words;
}
