/* Choosing the members that a model keeps. A kind with a small share needs few of its own, since
 * their errors shrink with it, so prediction stays fast however many kinds were trained. */
#include "fit/team.h"

enum { STARVED_BY = 4 };

typedef struct {
    double share;
    size_t effort; /* of one member */
    size_t seats;
} Party;

/* What one more member takes off the variance of a kind's part in the answer, for its cost. */
static double worth_of_another(const Party *party) {
    return party->share * party->share /
           (double)(party->seats * (party->seats + 1) * party->effort);
}

/* Each kind with a share has one seat already. Returns how many were added. */
static size_t add_seats(Party *parties, size_t most_seats, size_t spare_effort) {
    for (size_t added = 0;; added++) {
        Party *best = NULL;
        for (Party *party = parties; party < parties + KIND_COUNT; party++) {
            if (party->seats && party->seats < most_seats && party->effort <= spare_effort &&
                (!best || worth_of_another(party) > worth_of_another(best)))
                best = party;
        }
        if (!best)
            return added;
        best->seats++;
        spare_effort -= best->effort;
    }
}

/* The fold that trained on too few rows to serve, since it held out one large group; or the number
 * of folds. */
static size_t starved_fold(const Fit *fit) {
    size_t fold = 0;
    while (fold < fit->fold_count &&
           fit->folds[fold].training.count * STARVED_BY >= fit->rows.count)
        fold++;
    return fold;
}

bool seat_members(const Fit *fit, const Team teams[KIND_COUNT], const double shares[KIND_COUNT],
                  size_t most_effort, netling_error *error) {
    Model *model = fit->model;
    Party parties[KIND_COUNT] = {0};
    size_t seats = 0;
    for (KindId id = 0; id < KIND_COUNT; id++) {
        if (shares[id] > 0)
            parties[id] = (Party){shares[id], net_effort(&teams[id].members->net), 1};
        seats += parties[id].seats;
        most_effort -= size_min(parties[id].effort, most_effort);
    }
    const size_t starved = starved_fold(fit);
    const size_t folds = fit->fold_count - (starved < fit->fold_count);
    if (folds < fit->fold_count)
        watch_note(fit->watch,
                   "One group holds %zu of the %zu rows, so the reported error is mostly that of "
                   "training on the other %zu.",
                   fit->folds[starved].held.count, fit->rows.count,
                   fit->folds[starved].training.count);
    seats += add_seats(parties, folds, most_effort);
    model->members = ARENA_NEW(&model->arena, Member, seats);
    for (KindId id = 0; model->members && id < KIND_COUNT; id++) {
        for (size_t seat = 0; seat < parties[id].seats; seat++) {
            /* The folds take turns, so that no rows count for much less than others. */
            const size_t turn = model->member_count % folds;
            Member member = teams[id].members[turn + (turn >= starved)];
            member.weights =
                arena_copy(&model->arena, member.weights, member.net.weight_count, sizeof(float));
            member.share = (float)(shares[id] / (double)parties[id].seats);
            model->members[model->member_count++] = member;
        }
    }
    return arena_ok(&model->arena, error);
}
