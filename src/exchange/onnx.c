/* A prediction's stages as ONNX nodes. Each stage is a tensor of rows by its width. */
#include "exchange/export.h"
#include "exchange/onnx_nodes.h"

#include <float.h>
#include <math.h>

enum { MISSING_LEVEL = UNKNOWN_LEVEL - 1 };

typedef struct {
    Onnx onnx;
    Graph *graph;
    const char **tensors; /* of each stage */
} Writer;

#define NODE(operation, ...) onnx_node(&writer->onnx, operation, TAKING(__VA_ARGS__))

static OnnxType type_of(Precision precision) {
    return precision == AS_DOUBLE ? ONNX_DOUBLE : ONNX_FLOAT;
}

static const char *number(Writer *writer, Precision precision, double value) {
    const float narrow = (float)value;
    return onnx_constant(&writer->onnx, type_of(precision),
                         precision == AS_DOUBLE ? (const void *)&value : &narrow, 1, 0);
}

static const char *integer(Writer *writer, int64_t value) {
    return onnx_constant(&writer->onnx, ONNX_INT64, &value, 1, 0);
}

static const char *floats(Writer *writer, const float *values, size_t count) {
    return onnx_constant(&writer->onnx, ONNX_FLOAT, values, count, 0);
}

static const char *cast(Writer *writer, const char *tensor, OnnxType type) {
    onnx_integer(&writer->onnx, "to", type);
    return NODE("Cast", tensor);
}

static const char *tensor_of(Writer *writer, const Stage *stage, Precision precision) {
    const char *tensor = writer->tensors[stage->id];
    return stage->precision == precision ? tensor : cast(writer, tensor, type_of(precision));
}

static const char *source_of(Writer *writer, const Stage *stage, size_t index) {
    return tensor_of(writer, stage->sources[index], AS_FLOAT);
}

/* Gives the next node its keys and values: each category's number, and MISSING_LEVEL for `words`.
 */
static void pair_levels(Writer *writer, const ColumnSpec *spec, const char *const *words,
                        const char *texts_name, const char *numbers_name) {
    size_t count = spec->level_count;
    while (words && words[count - spec->level_count])
        count++;
    const char **texts = ARENA_NEW(&writer->graph->arena, const char *, count);
    int64_t *numbers = ARENA_NEW(&writer->graph->arena, int64_t, count);
    if (!texts || !numbers)
        return;
    for (size_t index = 0; index < count; index++) {
        bool is_level = index < spec->level_count;
        texts[index] = is_level ? spec->levels[index] : words[index - spec->level_count];
        numbers[index] = is_level ? (int64_t)index : MISSING_LEVEL;
    }
    onnx_texts(&writer->onnx, texts_name, texts, count);
    onnx_integers(&writer->onnx, numbers_name, numbers, count);
}

static const char *write_input(Writer *writer, size_t column) {
    const ColumnSpec *spec = &writer->graph->model->schema.columns[column];
    const char *cells = spec->name;
    onnx_input(&writer->onnx, spec->name, has_levels(spec) ? ONNX_STRING : ONNX_DOUBLE);
    if (has_levels(spec)) {
        pair_levels(writer, spec, missing_words(writer->graph, column), "keys_strings",
                    "values_int64s");
        onnx_integer(&writer->onnx, "default_int64", UNKNOWN_LEVEL);
        cells = cast(writer, NODE("LabelEncoder", cells), ONNX_DOUBLE);
        const char *is_missing = NODE("Equal", cells, number(writer, AS_DOUBLE, MISSING_LEVEL));
        cells = NODE("Where", is_missing, number(writer, AS_DOUBLE, NAN), cells);
    }
    return NODE("Unsqueeze", cells, integer(writer, 1));
}

static const char *write_term(Writer *writer, const Term **cursor, Precision precision) {
    const Term *term = (*cursor)++;
    if (!term->op)
        return term->stage ? tensor_of(writer, term->stage, precision)
                           : number(writer, precision, term->constant);
    const char *operands[4] = {0};
    for (size_t index = 0; index < term->op->arity; index++)
        operands[index] = write_term(writer, cursor, precision);
    if (strcmp(term->op->onnx, "Mod") == 0)
        onnx_integer(&writer->onnx, "fmod", 1);
    return onnx_node(&writer->onnx, term->op->onnx, operands);
}

static const char *write_join(Writer *writer, const Stage *stage) {
    const char **parts = ARENA_NEW(&writer->graph->arena, const char *, stage->source_count + 1);
    if (!parts)
        return "";
    for (size_t index = 0; index < stage->source_count; index++)
        parts[index] = source_of(writer, stage, index);
    onnx_integer(&writer->onnx, "axis", 1);
    return onnx_node(&writer->onnx, "Concat", parts);
}

static const char *write_part(Writer *writer, const Stage *stage) {
    const char *start = integer(writer, (int64_t)stage->first);
    const char *end = integer(writer, (int64_t)(stage->first + stage->width));
    return NODE("Slice", source_of(writer, stage, 0), start, end, integer(writer, 1));
}

static const char *write_dense(Writer *writer, const Stage *stage) {
    const char *matrix = onnx_constant(&writer->onnx, ONNX_FLOAT, stage->table, stage->width,
                                       stage->sources[0]->width);
    const char *start =
        stage->bias ? floats(writer, stage->bias, stage->width) : source_of(writer, stage, 1);
    onnx_integer(&writer->onnx, "transB", 1);
    return NODE("Gemm", source_of(writer, stage, 0), matrix, start);
}

static const char *held_within(Writer *writer, const char *tensor, const char *most) {
    const char *low = NODE("Max", tensor, number(writer, AS_FLOAT, 0));
    return NODE("Min", low, most);
}

/* Each gap between knots adds the share of it that lies below the value. */
static const char *write_rank(Writer *writer, const Stage *stage) {
    const size_t count = stage->table_size - 1;
    float *gaps = ARENA_NEW(&writer->graph->arena, float, count);
    if (!gaps)
        return "";
    for (size_t index = 0; index < count; index++)
        gaps[index] = fmaxf(stage->table[index + 1] - stage->table[index], FLT_MIN);
    const char *past =
        NODE("Sub", source_of(writer, stage, 0), floats(writer, stage->table, count));
    const char *shares = NODE("Div", past, floats(writer, gaps, count));
    shares = held_within(writer, shares, number(writer, AS_FLOAT, 1));
    return NODE("ReduceSum", shares, integer(writer, 1));
}

/* A network's tables lie end to end, so they are read as one: rows by tables by units. */
static const char *write_lookups(Writer *writer, const Stage *stage) {
    const Net *net = &stage->member->net;
    const size_t count = net->lookup_count, start = net->lookups[0].offset;
    Arena *arena = &writer->graph->arena;
    int64_t *lines = ARENA_NEW(arena, int64_t, count), *firsts = ARENA_NEW(arena, int64_t, count);
    float *scales = ARENA_NEW(arena, float, count), *lasts = ARENA_NEW(arena, float, count);
    if (arena->failed)
        return "";
    for (size_t index = 0; index < count; index++) {
        const Lookup *lookup = &net->lookups[index];
        lines[index] = (int64_t)lookup->input;
        firsts[index] = (int64_t)((lookup->offset - start) / stage->width);
        scales[index] = lookup->scale;
        lasts[index] = (float)(lookup->entries - 1);
    }
    const char *tables = onnx_constant(&writer->onnx, ONNX_FLOAT, stage->member->weights + start,
                                       (net->weight_count - start) / stage->width, stage->width);
    const char *last = floats(writer, lasts, count);
    const char *wanted = onnx_constant(&writer->onnx, ONNX_INT64, lines, count, 0);
    onnx_integer(&writer->onnx, "axis", 1);
    const char *position = NODE("Gather", source_of(writer, stage, 1), wanted);
    position = held_within(writer, NODE("Mul", position, floats(writer, scales, count)), last);

    const char *entry =
        NODE("Floor", NODE("Min", position, NODE("Sub", last, number(writer, AS_FLOAT, 1))));
    const char *share = NODE("Sub", position, entry);
    share = NODE("Unsqueeze", share, integer(writer, 2));
    entry = cast(writer, entry, ONNX_INT64);
    entry = NODE("Add", entry, onnx_constant(&writer->onnx, ONNX_INT64, firsts, count, 0));
    const char *lower = NODE("Gather", tables, entry);
    const char *upper = NODE("Gather", tables, NODE("Add", entry, integer(writer, 1)));
    const char *blends = NODE("Add", lower, NODE("Mul", share, NODE("Sub", upper, lower)));
    onnx_integer(&writer->onnx, "keepdims", 0);
    return NODE("Add", source_of(writer, stage, 0), NODE("ReduceSum", blends, integer(writer, 1)));
}

static const char *write_stage(Writer *writer, const Stage *stage) {
    switch (stage->kind) {
    case STAGE_INPUT:
        return write_input(writer, stage->column);
    case STAGE_FORMULA:
        return write_term(writer, &(const Term *){stage->terms}, stage->precision);
    case STAGE_JOIN:
        return write_join(writer, stage);
    case STAGE_PART:
        return write_part(writer, stage);
    case STAGE_DENSE:
        return write_dense(writer, stage);
    case STAGE_RANK:
        return write_rank(writer, stage);
    case STAGE_ITEM: {
        const char *index = cast(writer, source_of(writer, stage, 0), ONNX_INT64);
        return NODE("Gather", floats(writer, stage->table, stage->table_size), index);
    }
    case STAGE_LOOKUPS:
        return write_lookups(writer, stage);
    case STAGE_SUM:
        return NODE("ReduceSum", source_of(writer, stage, 0), integer(writer, 1));
    case STAGE_PLACE_OF_MOST:
        onnx_integer(&writer->onnx, "axis", 1);
        return cast(writer, NODE("ArgMax", source_of(writer, stage, 0)), ONNX_FLOAT);
    default:
        onnx_integers(&writer->onnx, "axes", (int64_t[]){1}, 1);
        return NODE(stage->kind == STAGE_LEAST ? "ReduceMin" : "ReduceMax",
                    source_of(writer, stage, 0));
    }
}

static void write_result(Writer *writer, const Stage *result, const char *name, bool is_class) {
    const char *tensor = NODE("Squeeze", writer->tensors[result->id], integer(writer, 1));
    if (is_class) {
        const char *is_empty = NODE("IsNaN", tensor);
        tensor = cast(writer, NODE("Where", is_empty, number(writer, AS_DOUBLE, -1), tensor),
                      ONNX_INT64);
        pair_levels(writer, model_target_spec(writer->graph->model, 0), NULL, "values_strings",
                    "keys_int64s");
        onnx_text(&writer->onnx, "default_string", "");
    }
    onnx_named_node(&writer->onnx, name, is_class ? "LabelEncoder" : "Identity", TAKING(tensor));
    onnx_output(&writer->onnx, name, is_class ? ONNX_STRING : ONNX_DOUBLE);
}

/* One that no column's name starts with, so that the inner names are not those of any. */
static const char *inner_prefix(const Schema *schema, Arena *arena) {
    size_t longest = 0;
    for (size_t column = 0; column < schema->count; column++)
        longest = size_max(longest, strspn(schema->columns[column].name, "_"));
    char *prefix = ARENA_NEW(arena, char, longest + 2);
    return prefix ? memset(prefix, '_', longest + 1) : "";
}

void write_onnx(Graph *graph, const char *const *result_names, Buffer *out) {
    Arena *arena = &graph->arena;
    Writer writer = {{.arena = arena, .prefix = inner_prefix(&graph->model->schema, arena)},
                     graph,
                     ARENA_NEW(arena, const char *, graph->last->id + 1)};
    for (const Stage *stage = graph->first; stage && !arena->failed; stage = stage->next)
        writer.tensors[stage->id] = write_stage(&writer, stage);
    for (size_t index = 0; index < graph->result_count && !arena->failed; index++)
        write_result(&writer, graph->results[index], result_names[index],
                     index == 0 && model_names_classes(graph->model));
    onnx_finish(&writer.onnx, out);
}
