/* Any bytes as a table: read it, inspect it, then stream it as a model of it would. */
#include "fuzzing.h"

#include "base/arithmetic.h"
#include "table/stream.h"

/* The input's length picks one, so that every seed is an ordinary table. */
static const char *const SETTINGS[][2] = {
    {"threads", "1"}, {"threads", "1"},      {"threads", "1"},       {"threads", "1"},
    {"sep", ";"},     {"sep", "space"},      {"header", "yes"},      {"header", "no"},
    {"skip", "1"},    {"decimal", ","},      {"na", "none,-1,x"},    {"categorical", "1"},
    {"ignore", "2"},  {"date-order", "mdy"}, {"encoding", "utf-16"}, {"encoding", "latin1"},
    {"target", "1"},
};

typedef struct {
    const Table *table;
    const Values *expected;
    size_t rows;
} Comparison;

static void compute(void *context, size_t worker, const Values *values, size_t rows,
                    double *added) {
    (void)context;
    (void)worker;
    for (size_t row = 0; row < rows; row++)
        added[row] = value_at(values, row);
}

static void compare(void *context, const Values *values, size_t rows, const double *added) {
    (void)added;
    Comparison *comparison = context;
    require(comparison->rows + rows <= comparison->table->rows);
    for (size_t column = 0; column < comparison->table->column_count; column++) {
        for (size_t row = 0; row < rows; row++) {
            double streamed = value_at(&values[column], row);
            double whole = value_at(&comparison->expected[column], comparison->rows + row);
            require(streamed == whole || (isnan(streamed) && isnan(whole)));
        }
    }
    comparison->rows += rows;
}

/* Streaming a file must give what reading it whole does. */
static void stream_like(const char *path, const Schema *schema, const netling_options *options,
                        Arena *arena) {
    netling_error error = {0};
    Table *table = table_read_like(path, schema, options, &error);
    Values *expected = ARENA_NEW(arena, Values, schema->count);
    if (explained(table, &error) && table->column_count == schema->count) {
        require(schema_apply(schema, schema->count, table, expected, arena, &error));
        AddedColumn added = {.spec = schema->columns[0]};
        Comparison comparison = {table, expected, 0};
        Stream stream = {.schema = schema,
                         .wanted = schema->count,
                         .added = &added,
                         .added_count = 1,
                         .output = "/dev/null",
                         .compute = compute,
                         .collect = compare,
                         .context = &comparison};
        require(table_stream(path, &stream, options, NULL, NULL, &error));
        require(comparison.rows == table->rows);
    }
    netling_table_free(table);
}

static void use_table(const char *path, const Table *table, const netling_options *options) {
    netling_error error = {0};
    char *report = netling_table_inspect(table, options, &error);
    require(explained(report, &error) || error.status == NETLING_BAD_DATA);
    free(report);
    require(table_write(table, NULL, 0, NULL, "/dev/null", &error));

    Arena arena = {0};
    Schema made;
    Schema loaded;
    if (explained(schema_make(&made, table, table->columns, table->column_count, &arena, &error),
                  &error)) {
        json_t *json = schema_to_json(&made);
        require(json && schema_from_json(&loaded, json, &arena, &error));
        json_decref(json);
        stream_like(path, &loaded, options, &arena);
    }
    arena_free(&arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *const *setting = SETTINGS[size % COUNT_OF(SETTINGS)];
    netling_error error = {0};
    netling_options *options = netling_options_new(&error);
    require(options && netling_options_set(options, setting[0], setting[1], &error));
    const char *path = as_file(data, size);
    Table *table = netling_table_read(path, options, &error);
    if (explained(table, &error))
        use_table(path, table, options);
    netling_table_free(table);
    netling_options_free(options);
    return 0;
}
