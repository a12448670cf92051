/* Writing a model in the format that the file's name asks for. */
#include "exchange/export.h"

#include "base/file.h"
#include "base/options.h"
#include "model/series.h"

/* "out/soil carbon.c" gives soil_carbon. */
static const char *c_prefix(const char *path, Arena *arena) {
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    char *prefix = arena_format(arena, "%s%.*s", is_letter(*name) ? "" : "model_",
                                (int)(strlen(name) - strlen(".c")), name);
    for (char *at = prefix; at && *at; at++)
        *at = is_letter(*at) || is_digit(*at) ? *at : '_';
    return prefix;
}

/* ONNX has one set of names for inputs and outputs, and an input may well be called "outside". */
static const char **distinct_result_names(Graph *graph) {
    const Model *model = graph->model;
    const char **names = ARENA_NEW(&graph->arena, const char *, graph->result_count);
    Dictionary taken = {0};
    for (size_t column = 0; column < model->encoding.column_count; column++)
        dictionary_add(&taken, text_of(model->schema.columns[column].name), &graph->arena);
    for (size_t index = 0; names && index < graph->result_count; index++) {
        const char *name = model->output_names[graph->bare][index];
        while (name && dictionary_find(&taken, text_of(name)) != NOT_FOUND)
            name = arena_format(&graph->arena, "%s_", name);
        if (name)
            dictionary_add(&taken, text_of(name), &graph->arena);
        names[index] = name;
    }
    return names;
}

static json_t *report_of(const Graph *graph, const char *prefix, const char *const *names,
                         size_t size) {
    json_t *inputs = json_array();
    for (size_t column = 0; column < graph->model->encoding.column_count; column++) {
        const ColumnSpec *spec = &graph->model->schema.columns[column];
        json_push(&inputs,
                  json_pack("{ss ss}", "name", spec->name, "type", column_type_name(spec->type)));
    }
    json_t *report =
        json_pack("{ss so so sI}", "format", prefix ? "c" : "onnx", "inputs", inputs, "outputs",
                  json_strings(names, graph->result_count), "bytes", (json_int_t)size);
    json_merge_text(&report, "prefix", prefix);
    return report;
}

static char *export_graph(Graph *graph, const char *path, netling_error *error) {
    const bool as_c = has_suffix(path, ".c");
    const char *prefix = as_c ? c_prefix(path, &graph->arena) : NULL;
    const char **names =
        as_c ? graph->model->output_names[graph->bare] : distinct_result_names(graph);
    if (!arena_ok(&graph->arena, error))
        return NULL;
    Buffer file = {0};
    if (as_c)
        write_c(graph, prefix, &file);
    else
        write_onnx(graph, names, &file);
    bool ok = arena_ok(&graph->arena, error) && buffer_ok(&file, error) &&
              file_write(path, file.bytes, file.size, error);
    char *report = ok ? json_finish(report_of(graph, prefix, names, file.size), error) : NULL;
    buffer_free(&file);
    return report;
}

static bool check_exportable(const Model *model, netling_error *error) {
    if (model->rules)
        return fail(error, NETLING_BAD_DATA,
                    "a model of rules has no network to export; fit one to its predictions, and "
                    "export that");
    return !model->series || !model->series->memory ||
           fail(error, NETLING_BAD_DATA,
                "an export predicts each row by itself, so it cannot hold a recurrent model; fit "
                "one with --lags");
}

char *netling_export(const netling_model *model, const char *path, const netling_options *options,
                     netling_error *error) {
    if (!has_suffix(path, ".c") && !has_suffix(path, ".onnx")) {
        fail(error, NETLING_BAD_OPTION, "the name of an export must end in .onnx or .c, unlike %s",
             path);
        return NULL;
    }
    Graph graph = {0};
    char *report = check_exportable(model, error) &&
                           graph_of_model(&graph, model, option_flag(options, OPTION_BARE), error)
                       ? export_graph(&graph, path, error)
                       : NULL;
    arena_free(&graph.arena);
    return report;
}
