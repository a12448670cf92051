/* Copies of a model, and its weights apart from the rest. */
#include "model/model.h"

#include <math.h>
#include <stdlib.h>

Model *netling_model_copy(const Model *model, netling_error *error) {
    size_t size = 0;
    char *bytes = netling_model_to_bytes(model, &size, error);
    Model *copy = bytes ? netling_model_from_bytes(bytes, size, error) : NULL;
    free(bytes);
    return copy;
}

const float *netling_model_weights(const netling_model *model, size_t network, size_t *count) {
    *count = network < model->member_count ? model->members[network].net.weight_count : 0;
    return *count ? model->members[network].weights : NULL;
}

netling_model *netling_model_with_weights(const netling_model *model, const float *weights,
                                          netling_error *error) {
    Model *copy = netling_model_copy(model, error);
    for (size_t network = 0; copy && network < copy->member_count; network++) {
        const Member *member = &copy->members[network];
        for (size_t index = 0; index < member->net.weight_count; index++) {
            if (isfinite(member->weights[index] = *weights++))
                continue;
            fail(error, NETLING_BAD_DATA, "weight %zu of network %zu is not a finite float32",
                 index + 1, network + 1);
            netling_model_free(copy);
            return NULL;
        }
    }
    return copy;
}
