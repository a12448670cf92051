/* Choosing the members that a model keeps. A kind with a small share needs few of its own, since
 * their errors shrink with it, so prediction stays fast however many kinds were trained. */
#include "fit/team.h"

/* What one more member takes off the variance of a kind's part in the answer, for its cost. */
static double worth_of_another(const Member *member, size_t kept) {
    return (double)member->share * member->share / (double)(kept * (kept + 1)) /
           (double)net_effort(&member->net);
}

static size_t count_seats(const Fit *fit, size_t most_effort, size_t *seats) {
    const Member *kinds = fit->folds->members;
    const size_t count = fit->folds->member_count;
    size_t effort = 0;
    for (size_t kind = 0; kind < count; kind++) {
        seats[kind] = 1;
        effort += net_effort(&kinds[kind].net);
    }
    for (size_t total = count;; total++) {
        size_t best = count;
        for (size_t kind = 0; kind < count; kind++) {
            if (seats[kind] < fit->fold_count &&
                effort + net_effort(&kinds[kind].net) <= most_effort &&
                (best == count || worth_of_another(&kinds[kind], seats[kind]) >
                                      worth_of_another(&kinds[best], seats[best])))
                best = kind;
        }
        if (best == count)
            return total;
        seats[best]++;
        effort += net_effort(&kinds[best].net);
    }
}

bool seat_members(const Fit *fit, size_t most_effort, netling_error *error) {
    Model *model = fit->model;
    size_t seats[KIND_COUNT];
    model->members = ARENA_NEW(&model->arena, Member, count_seats(fit, most_effort, seats));
    for (size_t kind = 0; model->members && kind < fit->folds->member_count; kind++) {
        for (size_t seat = 0; seat < seats[kind]; seat++) {
            /* The folds take turns, so that no rows count for much less than others. */
            Member member = fit->folds[model->member_count % fit->fold_count].members[kind];
            member.weights =
                arena_copy(&model->arena, member.weights, member.net.weight_count, sizeof(float));
            member.share /= (float)seats[kind];
            model->members[model->member_count++] = member;
        }
    }
    return arena_ok(&model->arena, error);
}
