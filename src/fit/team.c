/* Shaping a team's members, and giving them their starting weights. */
#include "fit/team.h"

#include <math.h>

/* Longer weights than usual put more of the first layer's bends among the data. */
static const float FIRST_LAYER_GAIN = 2;

static float mean_square(const float *weights, size_t count, size_t stride) {
    float sum = 0;
    for (size_t index = 0; index < count; index++)
        sum += weights[index * stride] * weights[index * stride];
    return sum / (float)count;
}

/* How strongly a number drives a member's first layer, directly and through its curve. */
static float use_of(const Member *member, const Feature *rank, const Lookup *curve) {
    const Net *net = &member->net;
    const size_t units = net->layers[net->lookup_layer].size;
    return mean_square(member->weights + net->connections->offset + rank[-1].line, units,
                       net->input_count) +
           mean_square(member->weights + curve->offset, curve->entries * units, 1);
}

/* Marks the rank features that the scout, which has a curve for each, uses most. */
static void choose_curves(const Encoding *encoding, const Member *scout, float *uses,
                          bool *chosen) {
    for (size_t index = 0; index < encoding->feature_count; index++)
        chosen[index] = !scout;
    if (!scout)
        return;
    const Lookup *curve = scout->net.lookups;
    for (size_t index = 0; index < encoding->feature_count; index++) {
        const Feature *feature = &encoding->features[index];
        while (feature->kind == FEATURE_RANK && curve->input != feature->line)
            curve++;
        uses[index] = feature->kind == FEATURE_RANK ? use_of(scout, feature, curve) : -1;
    }
    for (size_t count = 0; count < MOST_CURVES; count++) {
        size_t most = 0;
        for (size_t index = 1; index < encoding->feature_count; index++)
            most = uses[index] > uses[most] ? index : most;
        chosen[most] = true;
        uses[most] = -1;
    }
}

static Lookup lookup_for(const Feature *feature, size_t most_knots) {
    Lookup lookup = {.input = feature->line, .scale = 1};
    if (feature->kind == FEATURE_RANK && most_knots) {
        lookup.entries = size_min(feature->table_size, most_knots);
        lookup.scale = (float)(lookup.entries - 1) / (float)(feature->table_size - 1);
        lookup.ordered = true;
    }
    for (size_t level = 0; feature->kind == FEATURE_ENTRY && level < feature->table_size; level++)
        lookup.entries = size_max(lookup.entries, (size_t)feature->table[level] + 1);
    return lookup;
}

static bool shape_net(Net *net, const Kind *kind, const bool *curved, Model *model,
                      netling_error *error) {
    const Encoding *encoding = &model->encoding;
    size_t sizes[COUNT_OF(kind->hidden) + 2] = {encoding->dense_count};
    size_t count = 1;
    for (; count <= COUNT_OF(kind->hidden) && kind->hidden[count - 1]; count++)
        sizes[count] = kind->hidden[count - 1];
    sizes[count++] = model_output_units(model);
    if (!net_chain(net, sizes, count, kind->activation, ACTIVATION_LINEAR, &model->arena, error))
        return false;
    net->lookup_layer = 1;
    net->lookups =
        ARENA_NEW(&model->arena, Lookup, encoding->feature_count - encoding->dense_count);
    if (!arena_ok(&model->arena, error))
        return false;
    for (size_t index = 0; kind->plan.solver->in_batches && index < encoding->feature_count;
         index++) {
        Lookup lookup = lookup_for(&encoding->features[index], curved[index] ? kind->knots : 0);
        if (lookup.entries >= 2)
            net->lookups[net->lookup_count++] = lookup;
    }
    return net_finish(net, &model->arena, error);
}

static void start_weights(Team *team, Member *member) {
    const Net *net = &member->net;
    net_randomize(net, member->weights, &team->random);
    if (!team->kind.plan.solver->in_batches)
        return;
    net_silence(net, member->weights);
    for (size_t index = 0; index < net->connections[1].offset; index++)
        member->weights[index] *= FIRST_LAYER_GAIN;
}

static const float *draw_noise(Team *team, size_t inputs, Arena *arena) {
    const size_t count = NOISE_SHIFTS + inputs * TILE_ROWS;
    float *noise = ARENA_NEW(arena, float, count);
    for (size_t index = 0; noise && index < count; index++)
        noise[index] = team->kind.blur * (float)random_normal(&team->random);
    return noise;
}

bool team_make(Team *team, Fit *fit, KindId id, const Team *scout, netling_error *error) {
    const Encoding *encoding = &fit->model->encoding;
    team->random = random_stream(fit->seed, STREAM_MEMBERS + id);
    team->best_score = INFINITY;
    team->members = ARENA_NEW(&fit->arena, Member, fit->fold_count);
    team->best_scores = ARENA_NEW(&fit->arena, double, fit->fold_count);
    team->noise = team->kind.blur > 0 ? draw_noise(team, encoding->dense_count, &fit->arena) : NULL;
    float *uses = ARENA_NEW(&fit->arena, float, encoding->feature_count);
    bool *curved = ARENA_NEW(&fit->arena, bool, encoding->feature_count);
    if (!arena_ok(&fit->arena, error))
        return false;
    for (size_t fold = 0; fold < fit->fold_count; fold++) {
        Member *member = &team->members[fold];
        team->best_scores[fold] = INFINITY;
        choose_curves(encoding, scout ? &scout->members[fold] : NULL, uses, curved);
        if (!shape_net(&member->net, &team->kind, curved, fit->model, error))
            return false;
        member->weights = ARENA_NEW(&fit->arena, float, member->net.weight_count);
        if (!arena_ok(&fit->arena, error))
            return false;
        start_weights(team, member);
    }
    return true;
}
