/* Reading the tables that scenarios draw from. */
#include "base/order.h"
#include "model/series.h"
#include "simulate/plan.h"

static bool lacks_values(const Setting *setting) {
    return setting->laws[PART_ORIGIN].kind == LAW_SAMPLE && !setting->laws[PART_ORIGIN].values;
}

bool study_needs(const Study *study, size_t source, size_t input) {
    for (size_t index = 0; index < study->scenario_count; index++) {
        const Setting *setting = &study->scenarios[index].settings[input];
        if (setting->source == source && (takes_rows(setting) || lacks_values(setting)))
            return true;
    }
    return false;
}

/* A series gives the lagged inputs of each row that has enough past. */
static bool load_series(Study *study, RowSource *source, const Table *table, Watch *watch,
                        netling_error *error) {
    Lagged lagged;
    if (!lag_table(&lagged, study->model, table, watch, &study->arena, error))
        return false;
    for (size_t input = 0; input < study_inputs(study); input++) {
        double *cells = ARENA_NEW(&study->arena, double, table->rows + 1);
        source->columns[input] = (Values){.doubles = cells, .stride = 1};
        source->rows = 0;
        for (size_t place = 0; cells && place < lagged.timeline.count; place++) {
            const size_t row = lagged.timeline.rows[place];
            if (lagged.staleness[row] <= study->model->series->staleness)
                cells[source->rows++] = value_at(&lagged.columns[input], row);
        }
    }
    return arena_ok(&study->arena, error) &&
           (source->rows || fail_at(error, NETLING_BAD_DATA, (Place){.file = table->source},
                                    "no row has the earlier steps that the model looks back at"));
}

/* The table need hold only the inputs that are taken from it. */
static bool load_source(Study *study, size_t index, const Table *table,
                        const netling_options *options, Watch *watch, netling_error *error) {
    RowSource *source = study_source(study, index);
    Schema needed = {ARENA_NEW(&study->arena, ColumnSpec, study_inputs(study)), 0};
    Values *found = ARENA_NEW(&study->arena, Values, study_inputs(study));
    source->columns = ARENA_NEW(&study->arena, Values, study_inputs(study));
    if (!arena_ok(&study->arena, error))
        return false;
    for (size_t input = 0; input < study_inputs(study); input++) {
        if (study_needs(study, index, input))
            needed.columns[needed.count++] = study->model->schema.columns[input];
    }
    if (!needed.count || (!table && !source->path))
        return true;
    const Series *series = study->model->series;
    const bool is_series =
        series && index == BASE_SOURCE && (!table || needs_lagging(study->model, table));
    if (!table)
        table = source->table =
            table_read_like(source->path, is_series ? &series->sources : &needed, options, error);
    if (table && is_series)
        return load_series(study, source, table, watch, error);
    if (!table || !schema_apply(&needed, needed.count, table, found, &study->arena, error))
        return false;
    for (size_t input = 0; input < study_inputs(study); input++) {
        if (study_needs(study, index, input))
            source->columns[input] = *found++;
    }
    source->rows = table->rows;
    return source->rows || fail_at(error, NETLING_BAD_DATA, (Place){.file = table->source},
                                   "the table has no rows to draw");
}

static bool sample_base(Study *study, size_t input, Law *law, netling_error *error) {
    const RowSource *base = study_source(study, BASE_SOURCE);
    law->values = ARENA_NEW(&study->arena, double, base->rows + 1);
    if (!arena_ok(&study->arena, error))
        return false;
    for (size_t row = 0; row < base->rows; row++) {
        law->values[law->count] = value_at(&base->columns[input], row);
        law->count += !isnan(law->values[law->count]);
    }
    sort_doubles(law->values, law->count);
    return law->count || fail_at(error, NETLING_BAD_DATA, (Place){.file = study->file},
                                 "\"resample\": true needs a base table with values of \"%s\"",
                                 study->model->schema.columns[input].name);
}

static bool fill_samples(Study *study, netling_error *error) {
    for (size_t input = 0; input < study_inputs(study); input++) {
        Law sample = {.kind = LAW_SAMPLE};
        for (size_t index = 0; index < study->scenario_count; index++) {
            Setting *setting = &study->scenarios[index].settings[input];
            if (!lacks_values(setting))
                continue;
            if (!sample.values && !sample_base(study, input, &sample, error))
                return false;
            setting->laws[PART_ORIGIN] = sample;
        }
    }
    return true;
}

static void note_typical(const Study *study, Watch *watch) {
    Buffer names = {0};
    for (size_t input = 0; input < study_inputs(study); input++) {
        const char *name = study->model->schema.columns[input].name;
        if (!study_needs(study, BASE_SOURCE, input))
            continue;
        buffer_add(&names, ", ", names.size ? 2 : 0);
        buffer_add(&names, name, strlen(name));
    }
    if (names.size)
        watch_note(watch, "There is no base table, so these start from typical values: %.*s.",
                   (int)text_clip((Text){names.bytes, names.size}, 600).length, names.bytes);
    buffer_free(&names);
}

bool study_load(Study *study, const Table *base, const netling_options *options, Watch *watch,
                netling_error *error) {
    if (base && study->raster_count)
        return fail(error, NETLING_BAD_OPTION, "give a base table or rasters, not both");
    for (size_t index = 0; index < study_sources(study); index++) {
        if (!load_source(study, index, index == BASE_SOURCE ? base : NULL, options, watch, error))
            return false;
    }
    if (!fill_samples(study, error))
        return false;
    if (!study->raster_count && !study_source(study, BASE_SOURCE)->rows)
        note_typical(study, watch);
    return true;
}
