/* A prediction's stages as one C file. Stage N is the array vN, and its weights are wN and bN. */
#include "exchange/c_text.h"
#include "exchange/export.h"

static const char DECLARATIONS[] =
    "#ifdef __cplusplus\n"
    "extern \"C\" {\n"
    "#endif\n"
    "\n"
    "/* Predicts one row. An input is a number in its own units, a date in seconds since 1970, or\n"
    " * a category from @_category; NAN is an empty cell. An output is NAN where there is no\n"
    " * answer. For classes, the first is an index into @_classes. Threads may share it. */\n"
    "void @_predict(const double *inputs, double *outputs);\n"
    "/* The value of that input for a category, which must be spelled exactly. NULL is empty. */\n"
    "double @_category(int input, const char *text);\n"
    "\n"
    "/* In UTF-8. Each list ends with a null pointer. */\n"
    "extern const char *const @_input_names[];\n"
    "extern const char *const @_output_names[];\n"
    "extern const char *const @_classes[];\n"
    "\n"
    "#ifdef __cplusplus\n"
    "}\n"
    "#endif\n"
    "\n"
    "#ifndef NETLING_DECLARATIONS_ONLY\n"
    "#include <math.h>\n"
    "#include <string.h>\n"
    "\n";

static const char CATEGORY_FUNCTION[] =
    "\n"
    "static int find(const char *const *list, const char *text) {\n"
    "    for (int i = 0; list && list[i]; i++)\n"
    "        if (strcmp(list[i], text) == 0)\n"
    "            return i;\n"
    "    return -1;\n"
    "}\n"
    "\n"
    "double @_category(int input, const char *text) {\n"
    "    if (!text || input < 0 || input >= @_inputs || find(words[input][1], text) >= 0)\n"
    "        return (double)NAN;\n"
    "    return find(words[input][0], text);\n"
    "}\n\n";

/* Each is written only if some stage calls it, since an unused one draws a warning. */
static const char *const HELPERS[] = {
    [STAGE_DENSE] =
        "static void dense(float *out, int count, const float *start, const float *weights,\n"
        "                  const float *in, int in_count) {\n"
        "    for (int i = 0; i < count; i++, weights += in_count) {\n"
        "        float sum = start[i];\n"
        "        for (int j = 0; j < in_count; j++)\n"
        "            sum += weights[j] * in[j];\n"
        "        out[i] = sum;\n"
        "    }\n"
        "}\n\n",
    [STAGE_RANK] = "static float rank(float value, const float *knots, int count) {\n"
                   "    int at = 0;\n"
                   "    for (int left = count - 1; left > 1; left -= left / 2)\n"
                   "        at += knots[at + left / 2] <= value ? left / 2 : 0;\n"
                   "    float share = (value - knots[at]) / (knots[at + 1] - knots[at]);\n"
                   "    return (float)at + fminf(fmaxf(share, 0), 1);\n"
                   "}\n\n",
    [STAGE_LOOKUPS] =
        "static void look_up(float *sums, int count, const float *table, int entries, float at) {\n"
        "    at = fminf(fmaxf(at, 0), (float)(entries - 1));\n"
        "    long entry = (long)fminf(at, (float)(entries - 2));\n"
        "    float share = at - (float)entry;\n"
        "    table += entry * count;\n"
        "    for (int i = 0; i < count; i++)\n"
        "        sums[i] += (1 - share) * table[i] + share * table[count + i];\n"
        "}\n\n",
    [STAGE_PLACE_OF_MOST] = "static float place_of_most(const float *values, int count) {\n"
                            "    int found = 0;\n"
                            "    for (int i = 1; i < count; i++)\n"
                            "        found = values[i] > values[found] ? i : found;\n"
                            "    return (float)found;\n"
                            "}\n\n",
};

typedef struct {
    Buffer *out;
    const char *indent;
} Writer;

/* `count` is SIZE_MAX for a list that ends with NULL. */
static void write_strings(Buffer *out, const char *const *strings, size_t count) {
    c_format(out, "[] = {\n");
    for (size_t index = 0; strings && index < count && strings[index]; index++) {
        c_format(out, "    /* %zu */ ", index);
        c_string(out, strings[index]);
        c_format(out, ",\n");
    }
    c_format(out, "    0,\n};\n");
}

static void write_names(Graph *graph, const char *prefix, Buffer *out) {
    const Model *model = graph->model;
    const size_t inputs = model->encoding.column_count;
    const ColumnSpec *columns = model->schema.columns;
    const char **names = ARENA_NEW(&graph->arena, const char *, inputs);
    for (size_t column = 0; names && column < inputs; column++)
        names[column] = columns[column].name;
    c_format(out, "const char *const %s_input_names", prefix);
    write_strings(out, names, inputs);
    c_format(out, "const char *const %s_output_names", prefix);
    write_strings(out, model->output_names[graph->bare], graph->result_count);
    c_format(out, "const char *const %s_classes", prefix);
    write_strings(out, columns[inputs].levels, model_names_classes(model) ? model->class_count : 0);

    for (size_t column = 0; column < inputs; column++) {
        if (!has_levels(&columns[column]))
            continue;
        c_format(out, "static const char *const categories%zu", column);
        write_strings(out, columns[column].levels, columns[column].level_count);
        c_format(out, "static const char *const missing%zu", column);
        write_strings(out, missing_words(graph, column), SIZE_MAX);
    }
    c_format(out, "static const char *const *const words[][2] = {\n");
    for (size_t column = 0; column < inputs; column++) {
        if (has_levels(&columns[column]))
            c_format(out, "    {categories%zu, missing%zu},\n", column, column);
        else
            c_format(out, "    {0, 0},\n");
    }
    c_format(out, "};\n");
}

static void write_array(Buffer *out, char letter, size_t id, const float *values, size_t count) {
    c_format(out, "static const float %c%zu[] = ", letter, id);
    c_floats(out, values, count);
}

static void write_constants(const Graph *graph, Buffer *out) {
    bool is_written[COUNT_OF(HELPERS)] = {0};
    for (const Stage *stage = graph->first; stage; stage = stage->next) {
        if (HELPERS[stage->kind] && !is_written[stage->kind])
            c_format(out, "%s", HELPERS[stage->kind]);
        is_written[stage->kind] = true;
    }
    for (const Stage *stage = graph->first; stage; stage = stage->next) {
        const Net *net = stage->member ? &stage->member->net : NULL;
        if (net)
            write_array(out, 'w', stage->id, stage->member->weights + net->lookups->offset,
                        net->weight_count - net->lookups->offset);
        if (stage->table)
            write_array(out, 'w', stage->id, stage->table, stage->table_size);
        if (stage->bias)
            write_array(out, 'b', stage->id, stage->bias, stage->width);
    }
}

static const char *type_name(Precision precision) {
    return precision == AS_DOUBLE ? "double" : "float";
}

/* Element i, or the only one. */
static void write_element(Buffer *out, const Stage *stage, Precision precision) {
    if (stage->precision != precision)
        c_format(out, "(%s)", type_name(precision));
    c_format(out, "v%zu[%s]", stage->id, stage->width == 1 ? "0" : "i");
}

static void write_term(Buffer *out, const Term **cursor, Precision precision) {
    const Term *term = (*cursor)++;
    if (term->stage)
        write_element(out, term->stage, precision);
    else if (!term->op)
        c_number(out, term->constant, precision == AS_FLOAT);
    for (const char *at = term->op ? term->op->c : ""; *at; at++) {
        if (*at == '$')
            write_term(out, cursor, precision);
        else if (*at != '~' || precision == AS_FLOAT)
            buffer_add_byte(out, *at == '~' ? 'f' : *at);
    }
}

/* Starts a statement that sets `width` elements of a stage, from `first` on. */
static void assign(const Writer *writer, const Stage *stage, size_t first, size_t width) {
    const char *indent = writer->indent;
    if (width == 1) {
        c_format(writer->out, "%sv%zu[%zu] = ", indent, stage->id, first);
        return;
    }
    c_format(writer->out, "%sfor (int i = 0; i < %zu; i++)\n%s    v%zu[i", indent, width, indent,
             stage->id);
    c_format(writer->out, first ? " + %zu] = " : "] = ", first);
}

/* Copies each of the first `count` sources. */
static void write_join(const Writer *writer, const Stage *stage, size_t count) {
    for (size_t index = 0, first = 0; index < count; first += stage->sources[index++]->width) {
        assign(writer, stage, first, stage->sources[index]->width);
        write_element(writer->out, stage->sources[index], AS_FLOAT);
        c_format(writer->out, ";\n");
    }
}

static void write_lookups(const Writer *writer, const Stage *stage) {
    const Net *net = &stage->member->net;
    write_join(writer, stage, 1);
    for (const Lookup *lookup = net->lookups; lookup < net->lookups + net->lookup_count; lookup++) {
        c_format(writer->out, "%slook_up(v%zu, %zu, w%zu + %zu, %zu, v%zu[%zu] * ", writer->indent,
                 stage->id, stage->width, stage->id, lookup->offset - net->lookups->offset,
                 lookup->entries, stage->sources[1]->id, lookup->input);
        c_number(writer->out, lookup->scale, true);
        c_format(writer->out, ");\n");
    }
}

static void write_reduction(const Writer *writer, const Stage *stage) {
    const Stage *source = stage->sources[0];
    const char *indent = writer->indent;
    c_format(writer->out, "%sv%zu[0] = v%zu[0];\n", indent, stage->id, source->id);
    if (source->width == 1)
        return;
    c_format(writer->out, "%sfor (int i = 1; i < %zu; i++)\n%s    v%zu[0] ", indent, source->width,
             indent, stage->id);
    if (stage->kind == STAGE_SUM)
        c_format(writer->out, "+= v%zu[i];\n", source->id);
    else
        c_format(writer->out, "= %s(v%zu[0], v%zu[i]);\n",
                 stage->kind == STAGE_LEAST ? "fminf" : "fmaxf", stage->id, source->id);
}

/* For the kinds that are one expression. */
static void write_expression(Buffer *out, const Stage *stage) {
    const size_t source = stage->source_count ? stage->sources[0]->id : 0;
    if (stage->kind == STAGE_INPUT)
        c_format(out, "inputs[%zu]", stage->column);
    else if (stage->kind == STAGE_FORMULA)
        write_term(out, &(const Term *){stage->terms}, stage->precision);
    else if (stage->kind == STAGE_PART)
        c_format(out, stage->width == 1 ? "v%zu[%zu]" : "v%zu[i + %zu]", source, stage->first);
    else if (stage->kind == STAGE_RANK)
        c_format(out, "rank(v%zu[0], w%zu, %zu)", source, stage->id, stage->table_size);
    else if (stage->kind == STAGE_ITEM)
        c_format(out, "w%zu[(int)v%zu[0]]", stage->id, source);
    else
        c_format(out, "place_of_most(v%zu, %zu)", source, stage->sources[0]->width);
}

static void write_stage(const Writer *writer, const Stage *stage) {
    switch (stage->kind) {
    case STAGE_JOIN:
        write_join(writer, stage, stage->source_count);
        break;
    case STAGE_LOOKUPS:
        write_lookups(writer, stage);
        break;
    case STAGE_DENSE:
        c_format(writer->out, "%sdense(v%zu, %zu, %c%zu, w%zu, v%zu, %zu);\n", writer->indent,
                 stage->id, stage->width, stage->bias ? 'b' : 'v',
                 stage->bias ? stage->id : stage->sources[1]->id, stage->id, stage->sources[0]->id,
                 stage->sources[0]->width);
        break;
    case STAGE_SUM:
    case STAGE_LEAST:
    case STAGE_MOST:
        write_reduction(writer, stage);
        break;
    default:
        assign(writer, stage, 0, stage->width);
        write_expression(writer->out, stage);
        c_format(writer->out, ";\n");
    }
}

static void declare(const Writer *writer, const Stage *stage) {
    c_format(writer->out, "%s%s v%zu[%zu];\n", writer->indent, type_name(stage->precision),
             stage->id, stage->width);
}

/* Each network has braces of its own, so that they all use the same stack. Returns what follows. */
static const Stage *write_block(Buffer *out, const Stage *first) {
    const Writer outer = {out, "    "}, inner = {out, "        "};
    const Stage *last = first;
    while (last->next && last->next->block == first->block)
        last = last->next;
    declare(&outer, last);
    c_format(out, "    { /* network %zu */\n", first->block);
    for (const Stage *stage = first; stage != last->next; stage = stage->next) {
        if (stage != last)
            declare(&inner, stage);
        write_stage(&inner, stage);
    }
    c_format(out, "    }\n");
    return last->next;
}

void write_c(Graph *graph, const char *prefix, Buffer *out) {
    c_format(
        out,
        "/* A model exported by Netling %s. It is C99, and needs only libm; do not use\n"
        " * -ffast-math. To use this file as its own header, define NETLING_DECLARATIONS_ONLY. */\n"
        "\nenum { %s_inputs = %zu, %s_outputs = %zu };\n\n",
        netling_version(), prefix, graph->model->encoding.column_count, prefix,
        graph->result_count);
    c_template(out, DECLARATIONS, prefix);
    write_names(graph, prefix, out);
    c_template(out, CATEGORY_FUNCTION, prefix);
    write_constants(graph, out);
    c_template(out, "\nvoid @_predict(const double *inputs, double *outputs) {\n", prefix);
    const Writer writer = {out, "    "};
    for (const Stage *stage = graph->first; stage;) {
        if (stage->block) {
            stage = write_block(out, stage);
            continue;
        }
        declare(&writer, stage);
        write_stage(&writer, stage);
        stage = stage->next;
    }
    for (size_t index = 0; index < graph->result_count; index++)
        c_format(out, "    outputs[%zu] = v%zu[0];\n", index, graph->results[index]->id);
    c_format(out, "}\n#endif\n");
}
