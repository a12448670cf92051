/* The writers of other tools' files. A lack of memory shows in the buffer or the graph's arena. */
#pragma once

#include "exchange/graph.h"

/* The names of the results, which differ from each other and from the inputs'. */
void write_onnx(Graph *graph, const char *const *result_names, Buffer *out);
/* Each public name starts with `prefix`. */
void write_c(Graph *graph, const char *prefix, Buffer *out);
