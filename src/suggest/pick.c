/* Picking a diverse batch from the shortlist. */
#include "suggest/search.h"

#include <stdlib.h>

/* Each pass over the ranking lets picks lie this much closer together, squared. */
static const float CROWDING = 0.5F;
enum { CROWDED_PASSES = 12 };

typedef struct {
    double key;
    size_t position;
} Rank;

static int compare_ranks(const void *first, const void *second) {
    const Rank *a = first;
    const Rank *b = second;
    return a->key != b->key ? (a->key > b->key) - (a->key < b->key)
                            : (a->position > b->position) - (a->position < b->position);
}

/* Orders the shortlist by some distances, times `sign`; without any, by its own keys. */
static Rank *rank_by(Search *search, const float *distances, double sign) {
    const size_t count = search->shortlist.count;
    Rank *ranks = ARENA_NEW(&search->arena, Rank, count);
    for (size_t position = 0; ranks && position < count; position++)
        ranks[position] = (Rank){distances ? sign * distances[position] : 0, position};
    if (ranks)
        qsort(ranks, count, sizeof *ranks, compare_ranks);
    return ranks;
}

static Rank *rank_by_both(Search *search, const Rank *first, const Rank *second) {
    const size_t count = search->shortlist.count;
    float *sums = ARENA_NEW(&search->arena, float, count);
    for (size_t rank = 0; !search->arena.failed && rank < count; rank++) {
        sums[first[rank].position] += (float)rank;
        sums[second[rank].position] += (float)rank;
    }
    return rank_by(search, sums, 1);
}

/* Goes down the ranking, passing over a case that lies nearer to a pick than to any labelled row.
 */
static bool pick_apart(Search *search, const Rank *ranks, const Spacing *spacing,
                       netling_error *error) {
    const size_t count = search->shortlist.count;
    float share = 1;
    for (int pass = 0; search->pick_count < search->wanted; pass++) {
        for (size_t rank = 0; rank < count && search->pick_count < search->wanted; rank++) {
            const size_t position = ranks[rank].position;
            if (is_crowded(spacing, position, share))
                continue;
            search->picks[search->pick_count++].position = position;
            spacing_take(spacing, position);
            if (!watch_poll(&search->watch))
                return fail_cancelled(error);
        }
        share = pass < CROWDED_PASSES ? share * CROWDING : 0;
    }
    return true;
}

static bool pick_ranked(Search *search, netling_error *error) {
    Spacing spacing;
    Cloud gradients;
    Nearest to_learnt = {0};
    if (!spacing_start(search, &spacing, error))
        return false;
    if (search->sort != SORT_CLOSENESS && !ranks_by_output(search) &&
        !(embed(search, SPACE_GRADIENTS, search->shortlist.cases, &gradients, &search->arena,
                error) &&
          find_nearest(search, &gradients, &search->learnt, &to_learnt, error)))
        return false;
    const float *to_real = spacing.to_real.distances;
    const Rank *ranks = rank_by(search, to_learnt.distances, -1);
    if (search->sort == SORT_CLOSENESS)
        ranks = rank_by(search, to_real, 1);
    else if (search->sort == SORT_BOTH)
        ranks = rank_by_both(search, ranks, rank_by(search, to_real, 1));
    return arena_ok(&search->arena, error) && pick_apart(search, ranks, &spacing, error);
}

/* Each labelled or picked case is the centre of the candidates nearest to it. Returns the farthest
 * candidate of the cluster whose distances add up to most (Holzmüller et al. 2023). */
static size_t far_point(Nearest nearest, size_t count, double *sums, size_t centres,
                        size_t *members) {
    memset(sums, 0, centres * sizeof *sums);
    size_t largest = NOT_FOUND;
    for (size_t position = 0; position < count; position++) {
        const size_t owner = nearest.owners[position];
        if (nearest.distances[position] < 0)
            continue;
        sums[owner] += nearest.distances[position];
        largest = largest == NOT_FOUND || sums[owner] > sums[largest] ? owner : largest;
    }
    size_t farthest = NOT_FOUND;
    *members = 0;
    for (size_t position = 0; position < count; position++) {
        if (nearest.owners[position] != largest || nearest.distances[position] < 0)
            continue;
        ++*members;
        if (farthest == NOT_FOUND || nearest.distances[position] > nearest.distances[farthest])
            farthest = position;
    }
    return farthest;
}

static bool pick_by_clusters(Search *search, const Cloud *gradients, netling_error *error) {
    Nearest nearest;
    float *line = cloud_line(gradients, &search->arena);
    double *sums = ARENA_NEW(&search->arena, double, search->learnt.count + search->wanted);
    if (!find_nearest(search, gradients, &search->learnt, &nearest, error))
        return false;
    for (; search->pick_count < search->wanted; search->pick_count++) {
        const size_t centre = search->learnt.count + search->pick_count;
        size_t members = 0;
        const size_t position = far_point(nearest, gradients->count, sums, centre, &members);
        search->picks[search->pick_count] = (Pick){
            position,
            arena_format(&search->arena, "the farthest of a group of %zu that no label covers well",
                         members)};
        cloud_distances(gradients, gradients, position, line);
        line[position] = -1;
        for (size_t other = 0; other < gradients->count; other++) {
            if (line[other] < nearest.distances[other]) {
                nearest.distances[other] = line[other];
                nearest.owners[other] = centre;
            }
        }
        if (!watch_poll(&search->watch))
            return fail_cancelled(error);
    }
    return true;
}

bool pick_batch(Search *search, netling_error *error) {
    search->picks = ARENA_NEW(&search->arena, Pick, search->wanted);
    if (!arena_ok(&search->arena, error))
        return false;
    if (search->sort == SORT_RANDOM) {
        for (; search->pick_count < search->wanted; search->pick_count++)
            search->picks[search->pick_count] = (Pick){search->pick_count, "drawn at random"};
        return true;
    }
    if (search->sort != SORT_LCMD && search->sort != SORT_VARIANCE)
        return pick_ranked(search, error);
    Cloud gradients;
    return embed(search, SPACE_GRADIENTS, search->shortlist.cases, &gradients, &search->arena,
                 error) &&
           (search->sort == SORT_LCMD ? pick_by_clusters : pick_by_variance)(search, &gradients,
                                                                             error);
}
