/* Every kernel of every set that this CPU can run, against its plain twin in kernel/. It prints TAP
 * itself, so that it can be built for another CPU with no library but libm. */
#include "kernel/trial.h"

#include <stdio.h>

enum { TRIALS = 150 };

#define TWIN(name)                                                                                 \
    { #name, try_##name }

// clang-format off
static const struct {
    const char *name;
    Trial *trial;
} TWINS[] = {
    TWIN(product), TWIN(funnel), TWIN(dots), TWIN(transpose), TWIN(scale_lines), TWIN(least),
    TWIN(gram), TWIN(cholesky), TWIN(eliminate), TWIN(substitute),
    TWIN(activate), TWIN(softmax), TWIN(compare), TWIN(look_up), TWIN(look_back),
    TWIN(sgd), TWIN(adam), TWIN(adam_curve), TWIN(blend),
    TWIN(read_column), TWIN(standardize), TWIN(standardize_tile), TWIN(restore),
    TWIN(bounds), TWIN(locate),
};
// clang-format on

static bool agrees(Trial *trial, const Kernels *set) {
    for (unsigned seed = 0; seed < TRIALS; seed++) {
        if (!trial_passes(trial, set, seed)) {
            printf("# with seed %u\n", seed);
            return false;
        }
    }
    return true;
}

int main(void) {
    const size_t kernels = (sizeof(Kernels) - offsetof(Kernels, product)) / sizeof(Trial *);
    bool all = kernels == COUNT_OF(TWINS);
    size_t tests = 1;
    printf("%s 1 - every kernel has a twin\n", all ? "ok" : "not ok");
    for (size_t index = 0; kernels_available(index); index++) {
        const Kernels *set = kernels_available(index);
        for (size_t twin = 0; twin < COUNT_OF(TWINS); twin++) {
            bool ok = agrees(TWINS[twin].trial, set);
            printf("%s %zu - %s %s\n", ok ? "ok" : "not ok", ++tests, set->name, TWINS[twin].name);
            all &= ok;
        }
    }
    printf("1..%zu\n", tests);
    return !all;
}
