/* Choosing a kernel set at run time. This file is built without instruction-set flags. */
#include "kernel/kernel.h"

#include <stdlib.h>
#include <string.h>

extern const Kernels kernels_avx512, kernels_avx2, kernels_neon, kernels_generic;

const Kernels *kernels_available(size_t index) {
    const Kernels *sets[4] = {0};
    size_t count = 0;
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq"))
        sets[count++] = &kernels_avx512;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        sets[count++] = &kernels_avx2;
#elif defined(__aarch64__)
    sets[count++] = &kernels_neon;
#endif
    sets[count++] = &kernels_generic;
    return index < count ? sets[index] : NULL;
}

const Kernels *kernels_chosen(void) {
    const char *name = getenv("NETLING_ISA");
    size_t index = 0;
    const Kernels *set = kernels_available(index);
    while (set && name && *name && strcmp(name, set->name) != 0)
        set = kernels_available(++index);
    return set;
}
