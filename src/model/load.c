/* Reading a model file. Models come from other people, so every size and index is checked. */
#include "base/arithmetic.h"
#include "model/ruled.h"
#include "model/series.h"
#include "model/store.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Fails with `count` if the name is not there. */
static size_t index_of(const char *name, const char *const *names, size_t count) {
    size_t index = 0;
    while (index < count && strcmp(name, names[index]) != 0)
        index++;
    return index;
}

static float *load_floats(const Archive *archive, const char *name, size_t count, Arena *arena) {
    if (archive_count(archive, name, false) != count)
        return NULL;
    float *values = ARENA_NEW(arena, float, count);
    return values && archive_get(archive, name, values, count, false) ? values : NULL;
}

static bool load_seen(Seen *seen, json_t *json, const ColumnSpec *spec, Arena *arena) {
    json_t *margin = NULL;
    json_t *absent = NULL;
    int had_missing = 0;
    if (json_unpack(json, "{sF sF so sF sb so}", "least", &seen->least, "most", &seen->most,
                    "margin", &margin, "typical", &seen->typical, "had_missing", &had_missing,
                    "absent", &absent))
        return false;
    seen->margin = json_measure_or(margin, NAN);
    seen->had_missing = had_missing;
    if (json_array_size(absent))
        seen->absent = ARENA_NEW(arena, bool, spec->level_count);
    for (size_t index = 0; index < json_array_size(absent); index++) {
        size_t level = (size_t)json_integer_value(json_array_get(absent, index));
        if (!seen->absent || level >= spec->level_count)
            return false;
        seen->absent[level] = true;
    }
    return !has_levels(spec) || (seen->typical >= 0 && seen->typical < (double)spec->level_count);
}

static bool load_feature(Model *model, size_t index, json_t *json, const Archive *archive) {
    Feature *feature = &model->encoding.features[index];
    const char *kind = "";
    json_int_t column = 0;
    double missing = 0;
    double limit = 0;
    if (json_unpack(json, "{ss sI s?F s?F s?F s?F s?F s?F s?F}", "kind", &kind, "column", &column,
                    "centre", &feature->scaling.centre, "scale", &feature->scaling.scale, "missing",
                    &missing, "limit", &limit, "level", &feature->level, "period", &feature->period,
                    "phase", &feature->phase))
        return false;
    feature->kind = (FeatureKind)index_of(kind, FEATURE_NAMES, FEATURE_KIND_COUNT);
    feature->column = (size_t)column;
    feature->scaling.missing = (float)missing;
    feature->scaling.limit = (float)limit;
    if (feature->kind >= FEATURE_RANK) {
        ArrayName name = array_name("feature", index);
        feature->table_size = archive_count(archive, name.text, false);
        feature->table = load_floats(archive, name.text, feature->table_size, &model->arena);
    }
    return feature->kind < FEATURE_KIND_COUNT && feature->column < model->encoding.column_count &&
           (index == 0 || feature[-1].column <= feature->column) &&
           (feature->kind != FEATURE_RANK ||
            (index > 0 && feature[-1].kind == FEATURE_NUMBER && feature->table_size >= 2));
}

static bool load_encoding(Model *model, json_t *json, const Archive *archive) {
    Encoding *encoding = &model->encoding;
    json_t *seen = json_object_get(json, "seen");
    json_t *features = json_object_get(json, "features");
    encoding->column_count = json_array_size(seen);
    encoding->feature_count = json_array_size(features);
    encoding->seen = ARENA_NEW(&model->arena, Seen, encoding->column_count);
    encoding->features = ARENA_NEW(&model->arena, Feature, encoding->feature_count);
    bool ok = !model->arena.failed && encoding->column_count < model->schema.count;
    for (size_t column = 0; ok && column < encoding->column_count; column++)
        ok = load_seen(&encoding->seen[column], json_array_get(seen, column),
                       &model->schema.columns[column], &model->arena);
    for (size_t index = 0; ok && index < encoding->feature_count; index++)
        ok = load_feature(model, index, json_array_get(features, index), archive);
    if (ok)
        encoding_finish(encoding);
    return ok && encoding->dense_count > 0;
}

static bool load_layer(Layer *layer, json_t *json, Arena *arena) {
    const char *name = "";
    const char *role = "";
    const char *activation = "";
    json_int_t size = 0;
    if (json_unpack(json, "{ss sI ss ss}", "name", &name, "size", &size, "role", &role,
                    "activation", &activation))
        return false;
    *layer =
        (Layer){.name = arena_format(arena, "%s", name),
                .size = (size_t)size,
                .role = (LayerRole)index_of(role, LAYER_ROLE_NAMES, LAYER_CONTEXT),
                .activation = (Activation)index_of(activation, ACTIVATION_NAMES, ACTIVATION_COUNT)};
    layer->foreign = foreign_named(activation);
    layer->sum_limit = (float)json_number_value(json_object_get(json, "sum_limit"));
    layer->activation = layer->foreign ? ACTIVATION_LINEAR : layer->activation;
    return layer->name && isfinite(layer->sum_limit) && layer->role < LAYER_CONTEXT &&
           layer->activation < ACTIVATION_COUNT;
}

static bool load_net(Net *net, json_t *json, size_t tile_lines, Arena *arena) {
    json_t *layers = json_object_get(json, "layers");
    json_t *connections = json_object_get(json, "connections");
    json_t *lookups = json_object_get(json, "lookups");
    *net = (Net){.layers = ARENA_NEW(arena, Layer, json_array_size(layers)),
                 .connections = ARENA_NEW(arena, Connection, json_array_size(connections)),
                 .lookups = ARENA_NEW(arena, Lookup, json_array_size(lookups)),
                 .layer_count = json_array_size(layers),
                 .connection_count = json_array_size(connections),
                 .lookup_count = json_array_size(lookups),
                 .lookup_layer = (size_t)json_integer_value(json_object_get(json, "lookup_layer"))};
    bool ok = !arena->failed;
    json_int_t first = 0;
    json_int_t second = 0;
    double scale = 0;
    for (size_t index = 0; ok && index < net->layer_count; index++)
        ok = load_layer(&net->layers[index], json_array_get(layers, index), arena);
    for (size_t index = 0; ok && index < net->connection_count; index++) {
        ok = json_unpack(json_array_get(connections, index), "[II]", &first, &second) == 0;
        net->connections[index] = (Connection){.from = (size_t)first, .to = (size_t)second};
    }
    for (size_t index = 0; ok && index < net->lookup_count; index++) {
        ok = json_unpack(json_array_get(lookups, index), "[IIF]", &first, &second, &scale) == 0 &&
             (size_t)first < tile_lines;
        net->lookups[index] =
            (Lookup){.input = (size_t)first, .entries = (size_t)second, .scale = (float)scale};
    }
    return ok && net_finish(net, arena, NULL) && net->input_count <= tile_lines;
}

static bool load_member(Model *model, Member *member, json_t *json, const char *array,
                        size_t tile_lines, const Archive *archive) {
    if (!load_net(&member->net, json, tile_lines, &model->arena))
        return false;
    member->share = (float)json_number_value(json_object_get(json, "share"));
    member->weights = load_floats(archive, array, member->net.weight_count, &model->arena);
    return member->weights && member->net.output_count == model_output_units(model);
}

static bool load_members(Model *model, json_t *members, json_t *spread, const Archive *archive) {
    size_t features = model->encoding.feature_count;
    model->member_count = json_array_size(members);
    model->members = ARENA_NEW(&model->arena, Member, model->member_count);
    bool ok = model->members && model->member_count;
    for (size_t index = 0; ok && index < model->member_count; index++)
        ok = load_member(model, &model->members[index], json_array_get(members, index),
                         array_name("member", index).text, features, archive);
    return ok && (model->class_count || load_member(model, &model->spread, spread, "spread",
                                                    model->target_count + features, archive));
}

static bool load_target(Target *target, json_t *json) {
    int logged = 0;
    bool ok = json_unpack(json, "{sF sF sb sF sF}", "centre", &target->centre, "scale",
                          &target->scale, "logged", &logged, "least_spread", &target->least_spread,
                          "most_spread", &target->most_spread) == 0;
    target->logged = logged;
    target->reach = json_measure_or(json_object_get(json, "reach"), NAN);
    target->least = json_measure_or(json_object_get(json, "least"), -INFINITY);
    target->most = json_measure_or(json_object_get(json, "most"), INFINITY);
    return ok;
}

static bool load_targets(Model *model, json_t *targets) {
    model->target_count = model->schema.count - model->encoding.column_count;
    if (json_array_size(targets) == 0) {
        model->class_count = model_target_spec(model, 0)->level_count;
        bool for_two = model->loss == LOSS_LOGISTIC || model->loss == LOSS_SQUARED;
        return model->target_count == 1 && model->class_count >= 2 &&
               for_two == (model->class_count == 2);
    }
    model->targets = ARENA_NEW(&model->arena, Target, model->target_count);
    bool ok = model->targets && model->loss == LOSS_SQUARED;
    for (size_t index = 0; ok && index < model->target_count; index++)
        ok = load_target(&model->targets[index], json_array_get(targets, index));
    return ok;
}

static bool load_domain(Model *model, const Archive *archive) {
    Domain *domain = &model->domain;
    size_t features = model->encoding.dense_count;
    domain->centre_count = archive_count(archive, "domain.centres", false) / features;
    if (!domain->centre_count)
        return true;
    domain->weights = load_floats(archive, "domain.weights", features, &model->arena);
    domain->centres =
        load_floats(archive, "domain.centres", domain->centre_count * features, &model->arena);
    if (!domain->weights || !domain->centres)
        return false;
    domain_prepare(domain, features, &model->arena);
    return true;
}

static bool load_rules(Model *model, json_t *json) {
    const char *text = "";
    json_t *version = NULL;
    return json_unpack(json, "{ss so}", "rules", &text, "version", &version) == 0 &&
           model_of_rules(model, text_of(text), NULL, NULL) &&
           json_object_set(model->report, "version", version) == 0;
}

static bool load_parts(Model *model, json_t *json, const Archive *archive) {
    if (json_object_get(json, "rules"))
        return load_rules(model, json);
    const char *loss = "";
    const char *fingerprint = "";
    if (json_unpack(json, "{ss sF ss}", "loss", &loss, "threshold", &model->domain.threshold,
                    "fingerprint", &fingerprint))
        return false;
    model->loss = (Loss)index_of(loss, LOSS_NAMES, LOSS_COUNT);
    model->fingerprint = strtoull(fingerprint, NULL, 16);
    model->report = json_incref(json_object_get(json, "report"));
    return model->loss < LOSS_COUNT && json_is_object(model->report) &&
           schema_from_json(&model->schema, json_object_get(json, "schema"), &model->arena, NULL) &&
           load_encoding(model, json_object_get(json, "encoding"), archive) &&
           load_targets(model, json_object_get(json, "targets")) &&
           load_members(model, json_object_get(json, "members"), json_object_get(json, "spread"),
                        archive) &&
           load_domain(model, archive) &&
           (!json_object_get(json, "series") ||
            series_from_json(model, json_object_get(json, "series")));
}

/* Takes over `description`, which is NULL if the archive could not be read. */
static Model *model_of(json_t *description, const Archive *archive, const char *path,
                       netling_error *error) {
    Model *model = description ? model_new(error) : NULL;
    bool ok = model && load_parts(model, description, archive);
    if (model && !ok && arena_ok(&model->arena, error))
        fail_at(error, NETLING_BAD_DATA, (Place){.file = path},
                json_object_get(description, "net")
                    ? "this is a network built by hand; netling_net_model makes a model of it"
                    : "the model is damaged: its parts do not fit together; fit it again");
    if (model && !ok)
        blame_memory(error);
    json_decref(description);
    if (ok && model_finish(model, error))
        return model;
    netling_model_free(model);
    return NULL;
}

Model *model_load(Archive *archive, const char *path, netling_error *error) {
    return model_of(archive_load(archive, path, error), archive, path, error);
}

netling_model *netling_model_from_bytes(const char *bytes, size_t size, netling_error *error) {
    Archive archive;
    Model *model =
        model_of(archive_from_bytes(&archive, bytes, size, error), &archive, NULL, error);
    archive_free(&archive);
    return model;
}

netling_model *netling_model_load(const char *path, netling_error *error) {
    Archive archive;
    Model *model = model_load(&archive, path, error);
    archive_free(&archive);
    return model;
}
