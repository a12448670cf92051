/* Finding the domain: cluster centres that stand for the training rows, and how far from them
 * held-out rows lie. */
#include "base/order.h"
#include "fit/fit.h"

#include <math.h>
#include <string.h>

enum {
    MOST_CENTRES = 96,
    ROWS_PER_CENTRE = 8,
    LEAST_CLUSTER_ROWS = 5, /* so that no centre gives a row away */
    CLUSTERED_ROWS = 2048,
    MEASURED_ROWS = 1024,
    ROUNDS = 5,
    SEEDED_ROUNDS = 3,
};
/* However long the tail of the distances, no more than this share of ordinary rows is flagged. */
static const double MOST_FLAGGED = 0.03;

/* Encoded rows, as tiles of TILE_ROWS that follow one another. */
typedef struct {
    float *tiles;
    size_t count;
} Points;

typedef struct {
    const Fit *fit;
    const Model *model;
    size_t features, tile_size;
    Arena arena;
    float *scratch;
    float *distances; /* squared, of each point from its centre in the last round */
    double *sums;     /* of each cluster's rows, and then their number */
} Clustering;

static Points encode_points(Clustering *clustering, Cases cases) {
    Points points = {ARENA_NEW(&clustering->arena, float,
                               divide_up(cases.count, TILE_ROWS) * clustering->tile_size),
                     cases.count};
    Oddities oddities;
    for (size_t done = 0; points.tiles && done < cases.count; done += TILE_ROWS)
        encode_tile(&clustering->model->encoding, clustering->model->kernels,
                    cases_tile(cases, done), TILE_ROWS,
                    points.tiles + done / TILE_ROWS * clustering->tile_size, false, &oddities);
    return points;
}

/* A random sample, in which each stretch of the rows has one. */
static Points sample_points(Clustering *clustering, Rows rows, size_t most) {
    Rows sample = {ARENA_NEW(&clustering->arena, uint32_t, most), size_min(rows.count, most)};
    if (!sample.items)
        return (Points){0};
    Random random = random_stream(clustering->fit->seed, STREAM_DOMAIN);
    rows_sample(rows, &random, sample);
    random_shuffle(&random, sample.items, sample.count);
    return encode_points(clustering, fit_cases(clustering->fit->columns, sample));
}

static const float *point(const Clustering *clustering, Points points, size_t index) {
    return points.tiles + index / TILE_ROWS * clustering->tile_size + index % TILE_ROWS;
}

/* A column's features share its weight, which is set by its importance but never quite zero. */
static void weigh_features(const Clustering *clustering, Points points, const double *importance,
                           float *weights) {
    const Encoding *encoding = &clustering->model->encoding;
    double *variances = clustering->sums;
    memset(variances, 0, encoding->column_count * sizeof *variances);
    const Feature *end = encoding->features + encoding->feature_count;
    for (const Feature *feature = encoding->features; feature < end; feature++) {
        double sum = 0;
        double squares = 0;
        for (size_t index = 0; feature->kind < FEATURE_RANK && index < points.count; index++) {
            double value = point(clustering, points, index)[feature->line * TILE_ROWS];
            sum += value;
            squares += value * value;
        }
        variances[feature->column] +=
            (squares - sum * sum / (double)points.count) / (double)points.count;
    }
    for (const Feature *feature = encoding->features; feature < end; feature++) {
        double variance = variances[feature->column];
        double weight = sqrt(importance[feature->column] + 0.01 / (double)encoding->column_count);
        if (feature->kind < FEATURE_RANK)
            weights[feature->line] = variance > 1e-20 ? (float)(weight / variance) : 0;
    }
}

/* One round of Lloyd's algorithm. Clusters of fewer than `least` rows are dropped. */
static void move_centres(Clustering *clustering, Points points, Domain *domain, size_t least) {
    const size_t features = clustering->features;
    _Alignas(64) float nearest[TILE_ROWS];
    memset(clustering->sums, 0, domain->centre_count * (features + 1) * sizeof(double));
    for (size_t index = 0; index < points.count; index++) {
        const float *values = point(clustering, points, index);
        if (index % TILE_ROWS == 0)
            domain_distances(domain, clustering->model->kernels, values, features, TILE_ROWS,
                             clustering->scratch, clustering->distances + index, nearest);
        double *sums = clustering->sums + (size_t)nearest[index % TILE_ROWS] * (features + 1);
        for (size_t feature = 0; feature < features; feature++)
            sums[feature] += values[feature * TILE_ROWS];
        sums[features]++;
    }
    size_t kept = 0;
    for (size_t centre = 0; centre < domain->centre_count; centre++) {
        const double *sums = clustering->sums + centre * (features + 1);
        for (size_t feature = 0; sums[features] >= (double)least && feature < features; feature++)
            domain->centres[kept * features + feature] = (float)(sums[feature] / sums[features]);
        kept += sums[features] >= (double)least;
    }
    domain->centre_count = kept;
}

static void add_centre(const Clustering *clustering, Points points, size_t index, Domain *domain) {
    float *centre = domain->centres + domain->centre_count++ * clustering->features;
    for (size_t feature = 0; feature < clustering->features; feature++)
        centre[feature] = point(clustering, points, index)[feature * TILE_ROWS];
}

/* New centres go to points in proportion to their squared distance (Arthur and Vassilvitskii
 * 2007), so that a small group of rows far from the rest gets one too. */
static void seed_far_points(const Clustering *clustering, Points points, size_t wanted,
                            Domain *domain) {
    double total = 0;
    for (size_t index = 0; index < points.count; index++)
        total += clustering->distances[index];
    const double step = total / (double)(wanted - domain->centre_count);
    double owed = step / 2;
    for (size_t index = 0; step > 0 && index < points.count && domain->centre_count < wanted;
         index++) {
        owed += clustering->distances[index];
        if (owed >= step) {
            add_centre(clustering, points, index, domain);
            owed -= step;
        }
    }
}

static bool find_centres(Clustering *clustering, Points points, Domain *domain, Arena *arena,
                         netling_error *error) {
    const size_t features = clustering->features;
    const size_t most = size_min(points.count / ROWS_PER_CENTRE, MOST_CENTRES);
    domain->centres = ARENA_NEW(arena, float, most *features);
    domain->pulls = ARENA_NEW(arena, float, most *features);
    domain->offsets = ARENA_NEW(arena, float, most);
    if (!arena_ok(arena, error) || !arena_ok(&clustering->arena, error))
        return false;
    while (domain->centre_count < divide_up(most, SEEDED_ROUNDS + 1))
        add_centre(clustering, points, domain->centre_count, domain);
    for (size_t round = 1; domain->centre_count && round <= ROUNDS; round++) {
        domain_prepare(domain, features, arena);
        move_centres(clustering, points, domain, size_clamp(round, 2, LEAST_CLUSTER_ROWS));
        if (round <= SEEDED_ROUNDS)
            seed_far_points(clustering, points, divide_up(most * (round + 1), SEEDED_ROUNDS + 1),
                            domain);
    }
    domain_prepare(domain, features, arena);
    return true;
}

static size_t add_distances(Clustering *clustering, const Domain *domain, Points points,
                            double *found) {
    _Alignas(64) float distances[TILE_ROWS];
    _Alignas(64) float nearest[TILE_ROWS];
    for (size_t index = 0; index < points.count; index++) {
        if (index % TILE_ROWS == 0)
            domain_distances(domain, clustering->model->kernels, point(clustering, points, index),
                             clustering->features, TILE_ROWS, clustering->scratch, distances,
                             nearest);
        found[index] = sqrtf(fmaxf(distances[index % TILE_ROWS], 0));
    }
    return points.count;
}

/* Each fold's rows are measured against centres found without them. */
static bool measure_folds(Clustering *clustering, const Domain *whole, double *distances,
                          size_t *count, netling_error *error) {
    const Fit *fit = clustering->fit;
    for (size_t fold = 0; fold < fit->fold_count; fold++) {
        Rows training = fit->folds[fold].training;
        Cases held = fit_held_sample(fit, fold, MEASURED_ROWS);
        if (!fit->held_by) {
            training = fit->folds[fold].held;
            held.count = size_min(held.count, training.count / 5 + 1);
            training = rows_within(training, (Span){held.count, training.count - held.count});
        }
        Domain domain = {.weights = whole->weights};
        Points points = encode_points(clustering, held);
        if (!find_centres(clustering, sample_points(clustering, training, CLUSTERED_ROWS), &domain,
                          &clustering->arena, error))
            return false;
        if (domain.centre_count)
            *count += add_distances(clustering, &domain, points, distances + *count);
    }
    return true;
}

static bool cluster(Clustering *clustering, const double *importance, Model *model,
                    netling_error *error) {
    const Fit *fit = clustering->fit;
    Domain *domain = &model->domain;
    *domain = (Domain){.weights = ARENA_NEW(&model->arena, float, clustering->features)};
    double *distances = ARENA_NEW(&clustering->arena, double, MEASURED_ROWS + fit->fold_count);
    Points points = sample_points(
        clustering, fit->fold_count > 1 ? fit->rows : fit->folds[0].training, CLUSTERED_ROWS);
    if (!arena_ok(&clustering->arena, error) || !arena_ok(&model->arena, error))
        return false;
    weigh_features(clustering, points, importance, domain->weights);
    size_t count = 0;
    if (!find_centres(clustering, points, domain, &model->arena, error) ||
        !measure_folds(clustering, domain, distances, &count, error))
        return false;
    if (!count) {
        domain->centre_count = 0;
        return true;
    }
    sort_doubles(distances, count);
    double upper = quantile_of_sorted(distances, count, 0.75);
    double fence = upper + 1.5 * (upper - quantile_of_sorted(distances, count, 0.25));
    double threshold = fmax(fence, quantile_of_sorted(distances, count, 1 - MOST_FLAGGED));
    /* The small addition lets in a row that sits on a centre, whatever the rounding. */
    domain->threshold = threshold * threshold + 1e-3;
    return true;
}

bool find_domain(const Fit *fit, const double *importance, Model *model, netling_error *error) {
    const size_t features = model->encoding.dense_count;
    Clustering clustering = {.fit = fit,
                             .model = model,
                             .features = features,
                             .tile_size = model->encoding.feature_count * TILE_ROWS};
    clustering.scratch =
        ARENA_NEW(&clustering.arena, float, size_max(features, MOST_CENTRES) * TILE_ROWS);
    clustering.distances = ARENA_NEW(&clustering.arena, float, CLUSTERED_ROWS);
    clustering.sums = ARENA_NEW(&clustering.arena, double, MOST_CENTRES *(features + 1));
    bool ok = cluster(&clustering, importance, model, error);
    arena_free(&clustering.arena);
    return ok;
}
