/* The messages of an ONNX file: tensors, nodes, and the graph's inputs and outputs. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"

#include <stdint.h>

typedef enum { ONNX_FLOAT = 1, ONNX_INT64 = 7, ONNX_STRING = 8, ONNX_DOUBLE = 11 } OnnxType;

typedef struct {
    Buffer graph;
    Buffer attributes; /* of the next node */
    Arena *arena;
    const char *prefix; /* of the names made here */
    size_t names_made;
} Onnx;

#define TAKING(...)                                                                                \
    (const char *[]) {                                                                             \
        __VA_ARGS__, NULL                                                                          \
    }

/* These three return the name of their result. A constant with no columns is a vector. */
const char *onnx_constant(Onnx *onnx, OnnxType type, const void *values, size_t rows,
                          size_t columns);
/* `inputs` end with NULL. */
const char *onnx_node(Onnx *onnx, const char *operation, const char *const *inputs);
const char *onnx_named_node(Onnx *onnx, const char *name, const char *operation,
                            const char *const *inputs);

/* Attributes of the next node. */
void onnx_integer(Onnx *onnx, const char *name, int64_t value);
void onnx_integers(Onnx *onnx, const char *name, const int64_t *values, size_t count);
void onnx_text(Onnx *onnx, const char *name, const char *text);
void onnx_texts(Onnx *onnx, const char *name, const char *const *texts, size_t count);

/* Declares a vector with an element for each row. */
void onnx_input(Onnx *onnx, const char *name, OnnxType type);
void onnx_output(Onnx *onnx, const char *name, OnnxType type);

/* Writes the whole file. */
void onnx_finish(Onnx *onnx, Buffer *out);
