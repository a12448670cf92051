/* Activating a run of values in place. */
#include "kernel/activation.h"
#include "kernel/set.h"

INLINE void activate_all(Activation activation, float *values, float *slopes, size_t count) {
    Vector slope;
    if (!slopes) {
        for (size_t index = 0; index < count; index += LANES)
            store(values + index, activated(activation, load(values + index), &slope));
        return;
    }
    for (size_t index = 0; index < count; index += LANES) {
        store(values + index, activated(activation, load(values + index), &slope));
        store(slopes + index, slope);
    }
}

void KERNEL(activate)(Activation activation, float *values, float *slopes, size_t count) {
    FOR_ACTIVATION(activation, activate_all, values, slopes, count);
}
