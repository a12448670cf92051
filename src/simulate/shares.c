/* Sobol indices, by the estimators of Saltelli et al. (2010) and Jansen (1999). */
#include "simulate/shares.h"

/* The two sets of draws, and each with one factor from the other. */
enum { FIRST, SECOND, KEPT, REDRAWN, RUN_COUNT };

static size_t run_size(const Study *study) {
    return trial_lines(study) * study->share_draws;
}

void shares_make(Shares *shares, const Study *study, Arena *arena) {
    shares->lines = ARENA_NEW(arena, double, RUN_COUNT *run_size(study));
    shares->shares = ARENA_NEW(arena, Share, (noise_factor(study) + 1) * study->output_count);
}

/* Sums for the ratio of two means. */
typedef struct {
    double above, below, above_squares, below_squares, products;
} Ratio;

static void ratio_add(Ratio *ratio, double above, double below) {
    ratio->above += above;
    ratio->below += below;
    ratio->above_squares += above * above;
    ratio->below_squares += below * below;
    ratio->products += above * below;
}

/* Its standard error is by the delta method. */
static Estimate ratio_estimate(const Ratio *ratio) {
    const double value = ratio->above / ratio->below;
    const double squares =
        ratio->above_squares - 2 * value * ratio->products + value * value * ratio->below_squares;
    return (Estimate){value, sqrt(fabs(squares)) / ratio->below};
}

static double mean_of(const double *values, size_t count) {
    double sum = 0;
    size_t present = 0;
    for (size_t index = 0; index < count; index++) {
        sum += isfinite(values[index]) ? values[index] : 0;
        present += isfinite(values[index]) != 0;
    }
    return sum / (double)present;
}

static Share estimate_share(const double *lines, size_t apart, size_t count) {
    const double mean = mean_of(lines, count);
    Ratio first = {0};
    Ratio total = {0};
    for (const double *value = lines; value < lines + count; value++) {
        const double gap = *value - value[SECOND * apart];
        const double kept = value[KEPT * apart] - value[SECOND * apart];
        const double change = *value - value[REDRAWN * apart];
        if (!isfinite(gap + kept + change))
            continue;
        ratio_add(&first, (*value - mean) * kept, gap * gap / 2);
        ratio_add(&total, change * change / 2, gap * gap / 2);
    }
    return (Share){ratio_estimate(&first), ratio_estimate(&total)};
}

void shares_find(const Shares *shares, Crew crew, const Scenario *scenario) {
    const Study *study = crew.trials->study;
    const size_t count = study->share_draws;
    const size_t apart = run_size(study);
    crew_run(crew, scenario, PLAIN_MIX, count, shares->lines + FIRST * apart);
    crew_run(crew, scenario, (Mix){true, NOT_FOUND}, count, shares->lines + SECOND * apart);
    for (size_t factor = 0; factor <= noise_factor(study); factor++) {
        if (!factor_varies(study, scenario, factor))
            continue;
        crew_run(crew, scenario, (Mix){true, factor}, count, shares->lines + KEPT * apart);
        crew_run(crew, scenario, (Mix){false, factor}, count, shares->lines + REDRAWN * apart);
        for (size_t output = 0; output < study->output_count; output++)
            *share_at(shares, study, factor, output) =
                estimate_share(shares->lines + output * count, apart, count);
    }
}
