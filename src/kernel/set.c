/* The table of one instruction set's kernels. */
#include "kernel/set.h"

#define QUOTE_EXPANDED(word) #word
#define QUOTE(word) QUOTE_EXPANDED(word)
#define LIST_KERNEL(name) .name = KERNEL(name),

const Kernels KERNEL(kernels) = {.name = QUOTE(ISA), .lanes = LANES, EACH_KERNEL(LIST_KERNEL)};
