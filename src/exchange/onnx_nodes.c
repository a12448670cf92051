/* The messages of an ONNX file. The numbers of their fields are those of onnx.proto. */
#include "exchange/onnx_nodes.h"

#include "exchange/protobuf.h"

enum { IR_VERSION = 7, OPSET = 13, ML_OPSET = 2 };
static const char ML_DOMAIN[] = "ai.onnx.ml";

enum {
    MODEL_IR = 1,
    MODEL_PRODUCER = 2,
    MODEL_PRODUCER_VERSION = 3,
    MODEL_GRAPH = 7,
    MODEL_OPSET = 8
};
enum { OPSET_DOMAIN = 1, OPSET_VERSION = 2 };
enum { GRAPH_NODE = 1, GRAPH_NAME = 2, GRAPH_CONSTANT = 5, GRAPH_INPUT = 11, GRAPH_OUTPUT = 12 };
enum { NODE_INPUT = 1, NODE_OUTPUT = 2, NODE_OPERATION = 4, NODE_ATTRIBUTE = 5, NODE_DOMAIN = 7 };
enum { TENSOR_SIZE = 1, TENSOR_TYPE = 2, TENSOR_NAME = 8, TENSOR_BYTES = 9 };
enum {
    ATTRIBUTE_NAME = 1,
    ATTRIBUTE_INTEGER = 3,
    ATTRIBUTE_TEXT = 4,
    ATTRIBUTE_INTEGERS = 8,
    ATTRIBUTE_TEXTS = 9,
    ATTRIBUTE_KIND = 20
};
enum { KIND_INTEGER = 2, KIND_TEXT = 3, KIND_INTEGERS = 7, KIND_TEXTS = 8 };
enum {
    VALUE_NAME = 1,
    VALUE_TYPE = 2,
    TYPE_TENSOR = 1,
    TYPE_ELEMENT = 1,
    TYPE_SHAPE = 2,
    SHAPE_SIZE = 1,
    SIZE_NAME = 2
};

static const char *new_name(Onnx *onnx) {
    const char *name = arena_format(onnx->arena, "%s%zu", onnx->prefix, onnx->names_made++);
    return name ? name : "";
}

const char *onnx_constant(Onnx *onnx, OnnxType type, const void *values, size_t rows,
                          size_t columns) {
    const char *name = new_name(onnx);
    const size_t size = rows * (columns ? columns : 1) * (type == ONNX_FLOAT ? 4 : 8);
    Buffer tensor = {0};
    put_integer(&tensor, TENSOR_SIZE, (int64_t)rows);
    if (columns)
        put_integer(&tensor, TENSOR_SIZE, (int64_t)columns);
    put_integer(&tensor, TENSOR_TYPE, type);
    put_text(&tensor, TENSOR_NAME, name);
    put_bytes(&tensor, TENSOR_BYTES, values, size);
    put_message(&onnx->graph, GRAPH_CONSTANT, &tensor);
    return name;
}

const char *onnx_named_node(Onnx *onnx, const char *name, const char *operation,
                            const char *const *inputs) {
    Buffer *node = &onnx->attributes;
    for (; *inputs; inputs++)
        put_text(node, NODE_INPUT, *inputs);
    put_text(node, NODE_OUTPUT, name);
    put_text(node, NODE_OPERATION, operation);
    if (strcmp(operation, "LabelEncoder") == 0)
        put_text(node, NODE_DOMAIN, ML_DOMAIN);
    put_message(&onnx->graph, GRAPH_NODE, node);
    return name;
}

const char *onnx_node(Onnx *onnx, const char *operation, const char *const *inputs) {
    return onnx_named_node(onnx, new_name(onnx), operation, inputs);
}

static void add_attribute(Onnx *onnx, const char *name, int kind, Buffer *content) {
    put_text(content, ATTRIBUTE_NAME, name);
    put_integer(content, ATTRIBUTE_KIND, kind);
    put_message(&onnx->attributes, NODE_ATTRIBUTE, content);
}

void onnx_integer(Onnx *onnx, const char *name, int64_t value) {
    Buffer content = {0};
    put_integer(&content, ATTRIBUTE_INTEGER, value);
    add_attribute(onnx, name, KIND_INTEGER, &content);
}

void onnx_integers(Onnx *onnx, const char *name, const int64_t *values, size_t count) {
    Buffer content = {0};
    for (size_t index = 0; index < count; index++)
        put_integer(&content, ATTRIBUTE_INTEGERS, values[index]);
    add_attribute(onnx, name, KIND_INTEGERS, &content);
}

void onnx_text(Onnx *onnx, const char *name, const char *text) {
    Buffer content = {0};
    put_text(&content, ATTRIBUTE_TEXT, text);
    add_attribute(onnx, name, KIND_TEXT, &content);
}

void onnx_texts(Onnx *onnx, const char *name, const char *const *texts, size_t count) {
    Buffer content = {0};
    for (size_t index = 0; index < count; index++)
        put_text(&content, ATTRIBUTE_TEXTS, texts[index]);
    add_attribute(onnx, name, KIND_TEXTS, &content);
}

static void declare(Onnx *onnx, unsigned field, const char *name, OnnxType element) {
    Buffer size = {0}, shape = {0}, tensor = {0}, type = {0}, value = {0};
    put_text(&size, SIZE_NAME, "rows");
    put_message(&shape, SHAPE_SIZE, &size);
    put_integer(&tensor, TYPE_ELEMENT, element);
    put_message(&tensor, TYPE_SHAPE, &shape);
    put_message(&type, TYPE_TENSOR, &tensor);
    put_text(&value, VALUE_NAME, name);
    put_message(&value, VALUE_TYPE, &type);
    put_message(&onnx->graph, field, &value);
}

void onnx_input(Onnx *onnx, const char *name, OnnxType type) {
    declare(onnx, GRAPH_INPUT, name, type);
}

void onnx_output(Onnx *onnx, const char *name, OnnxType type) {
    declare(onnx, GRAPH_OUTPUT, name, type);
}

static void import_opset(Buffer *model, const char *domain, int version) {
    Buffer opset = {0};
    put_text(&opset, OPSET_DOMAIN, domain);
    put_integer(&opset, OPSET_VERSION, version);
    put_message(model, MODEL_OPSET, &opset);
}

void onnx_finish(Onnx *onnx, Buffer *out) {
    put_integer(out, MODEL_IR, IR_VERSION);
    put_text(out, MODEL_PRODUCER, "netling");
    put_text(out, MODEL_PRODUCER_VERSION, netling_version());
    put_text(&onnx->graph, GRAPH_NAME, "netling");
    put_message(out, MODEL_GRAPH, &onnx->graph);
    import_opset(out, "", OPSET);
    import_opset(out, ML_DOMAIN, ML_OPSET);
}
