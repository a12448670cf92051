/* Writing a model file. */
#include "model/ruled.h"
#include "model/series.h"
#include "model/store.h"

#include <inttypes.h>
#include <stdio.h>

const char *const FEATURE_NAMES[] = {"number", "missing", "level", "wave", "rank", "entry"};
const char *const LOSS_NAMES[] = {"squared", "squared-classes", "logistic", "softmax"};

ArrayName array_name(const char *series, size_t index) {
    ArrayName name;
    snprintf(name.text, sizeof name.text, "%s.%zu", series, index);
    return name;
}

static json_t *feature_json(const Feature *feature) {
    const char *kind = FEATURE_NAMES[feature->kind];
    json_int_t column = (json_int_t)feature->column;
    const Scaling *scaling = &feature->scaling;
    if (feature->kind == FEATURE_NUMBER)
        return json_pack("{ss sI sf sf sf sf}", "kind", kind, "column", column, "centre",
                         scaling->centre, "scale", scaling->scale, "missing", scaling->missing,
                         "limit", scaling->limit);
    if (feature->kind == FEATURE_LEVEL)
        return json_pack("{ss sI sf sf}", "kind", kind, "column", column, "level", feature->level,
                         "missing", scaling->missing);
    if (feature->kind == FEATURE_WAVE)
        return json_pack("{ss sI sf sf}", "kind", kind, "column", column, "period", feature->period,
                         "phase", feature->phase);
    return json_pack("{ss sI}", "kind", kind, "column", column);
}

static json_t *seen_json(const Seen *seen, size_t level_count) {
    json_t *absent = json_array();
    for (size_t level = 0; seen->absent && level < level_count; level++) {
        if (seen->absent[level])
            json_push(&absent, json_integer((json_int_t)level));
    }
    return json_pack("{sf sf so sf sb so}", "least", seen->least, "most", seen->most, "margin",
                     json_measure(seen->margin), "typical", seen->typical, "had_missing",
                     seen->had_missing, "absent", absent);
}

static json_t *encoding_json(const Model *model, Archive *archive) {
    const Encoding *encoding = &model->encoding;
    json_t *seen = json_array();
    json_t *features = json_array();
    for (size_t column = 0; column < encoding->column_count; column++)
        json_push(&seen,
                  seen_json(&encoding->seen[column], model->schema.columns[column].level_count));
    for (size_t index = 0; index < encoding->feature_count; index++) {
        const Feature *feature = &encoding->features[index];
        json_push(&features, feature_json(feature));
        archive_add(archive, array_name("feature", index).text, feature->table, feature->table_size,
                    false);
    }
    return json_pack("{so so}", "seen", seen, "features", features);
}

static json_t *member_json(const Member *member, const char *array, Archive *archive) {
    const Net *net = &member->net;
    json_t *layers = json_array();
    json_t *connections = json_array();
    json_t *lookups = json_array();
    for (const Layer *layer = net->layers; layer < net->layers + net->layer_count; layer++) {
        json_t *json =
            json_pack("{ss sI ss ss}", "name", layer->name, "size", (json_int_t)layer->size, "role",
                      LAYER_ROLE_NAMES[layer->role], "activation", layer_function_name(layer));
        if (layer->foreign)
            json_merge(&json, json_pack("{sf}", "sum_limit", (double)layer->sum_limit));
        json_push(&layers, json);
    }
    for (size_t index = 0; index < net->connection_count; index++)
        json_push(&connections, json_pack("[II]", (json_int_t)net->connections[index].from,
                                          (json_int_t)net->connections[index].to));
    for (size_t index = 0; index < net->lookup_count; index++) {
        const Lookup *lookup = &net->lookups[index];
        json_push(&lookups, json_pack("[IIf]", (json_int_t)lookup->input,
                                      (json_int_t)lookup->entries, lookup->scale));
    }
    archive_add(archive, array, member->weights, net->weight_count, false);
    return json_pack("{sf so so so sI}", "share", member->share, "layers", layers, "connections",
                     connections, "lookups", lookups, "lookup_layer",
                     (json_int_t)net->lookup_layer);
}

static json_t *target_json(const Target *target) {
    return json_pack("{sf sf sb so so so sf sf}", "centre", target->centre, "scale", target->scale,
                     "logged", target->logged, "least", json_measure(target->least), "most",
                     json_measure(target->most), "reach", json_measure(target->reach),
                     "least_spread", target->least_spread, "most_spread", target->most_spread);
}

/* Adds the model's arrays to the archive, and describes the rest. */
static json_t *model_json(const Model *model, Archive *archive) {
    archive->is_extended = model->series || model->rules;
    if (model->rules)
        return json_pack("{ss sO}", "rules", model->rules->source, "version",
                         json_object_get(model->report, "version"));
    json_t *encoding = encoding_json(model, archive);
    json_t *members = json_array();
    json_t *targets = json_array();
    for (size_t index = 0; index < model->member_count; index++)
        json_push(&members,
                  member_json(&model->members[index], array_name("member", index).text, archive));
    for (size_t index = 0; model->targets && index < model->target_count; index++)
        json_push(&targets, target_json(&model->targets[index]));
    json_t *spread = model->targets ? member_json(&model->spread, "spread", archive) : json_null();

    const Domain *domain = &model->domain;
    size_t features = domain->centre_count ? model->encoding.dense_count : 0;
    archive_add(archive, "domain.weights", domain->weights, features, false);
    archive_add(archive, "domain.centres", domain->centres, domain->centre_count * features, false);

    char fingerprint[17];
    snprintf(fingerprint, sizeof fingerprint, "%016" PRIx64, model->fingerprint);
    json_t *json =
        json_pack("{so so ss so so so sf ss sO}", "schema", schema_to_json(&model->schema),
                  "encoding", encoding, "loss", LOSS_NAMES[model->loss], "targets", targets,
                  "members", members, "spread", spread, "threshold", domain->threshold,
                  "fingerprint", fingerprint, "report", model->report);
    if (model->series)
        json_merge(&json, json_pack("{so}", "series", series_json(model->series)));
    return json;
}

bool model_save(const Model *model, Archive *archive, const char *path, netling_error *error) {
    return archive_save(archive, model_json(model, archive), path, error);
}

char *netling_model_to_bytes(const netling_model *model, size_t *size, netling_error *error) {
    Archive archive = {0};
    char *bytes = archive_bytes(&archive, model_json(model, &archive), size, error);
    archive_free(&archive);
    return bytes;
}

bool netling_model_save(const netling_model *model, const char *path, netling_error *error) {
    Archive archive = {0};
    bool ok = model_save(model, &archive, path, error);
    archive_free(&archive);
    return ok;
}
