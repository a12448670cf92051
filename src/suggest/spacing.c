/* Keeping a batch diverse: how far each candidate lies from the picks, and from labelled rows. */
#include "suggest/search.h"

bool find_nearest(Search *search, const Cloud *cloud, const Cloud *centres, Nearest *nearest,
                  netling_error *error) {
    *nearest = nearest_make(cloud, &search->arena);
    if (!arena_ok(&search->arena, error))
        return false;
    meet_centres(search, *nearest, cloud, centres, 0);
    return !search->watch.cancelled || fail_cancelled(error);
}

bool spacing_start(Search *search, Spacing *spacing, netling_error *error) {
    Cloud real;
    if (!embed(search, SPACE_PLACES, search->shortlist.cases, &spacing->places, &search->arena,
               error))
        return false;
    spacing->to_picked = nearest_make(&spacing->places, &search->arena);
    spacing->line = cloud_line(&spacing->places, &search->arena);
    return embed_labelled(search, SPACE_PLACES, &real, error) &&
           find_nearest(search, &spacing->places, &real, &spacing->to_real, error);
}

void spacing_take(const Spacing *spacing, size_t position) {
    float *distances = spacing->to_picked.distances;
    cloud_distances(&spacing->places, &spacing->places, position, spacing->line);
    spacing->line[position] = -1;
    for (size_t other = 0; other < spacing->places.count; other++)
        if (spacing->line[other] < distances[other])
            distances[other] = spacing->line[other];
}
