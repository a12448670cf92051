/* The kernels of one instruction set. The build names it in ISA, which ends each name here. */
#pragma once

#include "kernel/vector.h"

#define JOIN_EXPANDED(name, isa) name##_##isa
#define JOIN(name, isa) JOIN_EXPANDED(name, isa)
#define KERNEL(name) JOIN(name, ISA)

// clang-format off
#define EACH_KERNEL(f)                                                                             \
    f(product) f(dots) f(transpose) f(activate) f(softmax) f(compare) f(look_up) f(look_back)      \
    f(sgd) f(adam) f(adam_curve) f(blend) f(scale_lines) f(gram) f(cholesky) f(eliminate)          \
    f(substitute) f(read_column) f(standardize) f(standardize_tile) f(restore) f(bounds) f(locate) \
    f(least) f(funnel)
// clang-format on

#define DECLARE_KERNEL(name) __typeof__(*((Kernels *)0)->name) KERNEL(name);
EACH_KERNEL(DECLARE_KERNEL)
