/* XOR on a 2-2-1 sigmoid network, by the backpropagation of the textbooks. */
#include <netling.h>
#include <stdio.h>

static const netling_layer LAYERS[] = {
    {.name = "input", .size = 2},
    {.name = "hidden", .size = 2, .from = "input", .activation = "sigmoid"},
    {.name = "output", .size = 1, .from = "hidden", .activation = "sigmoid"},
};
static const double INPUTS[] = {0, 0, 0, 1, 1, 0, 1, 1}, TARGETS[] = {0, 1, 1, 0};

static bool learn(netling_net *net, netling_options *options, netling_error *error) {
    netling_patterns patterns = {.inputs = INPUTS, .targets = TARGETS, .rows = 4};
    netling_outcome outcome;
    if (!netling_options_set(options, "solver", "sgd", error) ||
        !netling_options_set(options, "batch", "1", error) ||
        !netling_options_set(options, "rate", "0.5", error) ||
        !netling_options_set(options, "momentum", "0.9", error) ||
        !netling_options_set(options, "goal", "0.05", error) ||
        !netling_net_train(net, &patterns, options, &outcome, error))
        return false;
    printf("RMSE %.4f after %zu epochs\n", outcome.train_error, outcome.epochs);
    return true;
}

static void show(netling_net *net) {
    const float *hidden = netling_net_activations(net, "hidden", NULL);
    for (const double *pair = INPUTS; pair < INPUTS + 8; pair += 2) {
        double output;
        netling_net_run(net, pair, 1, &output);
        printf("%g %g -> hidden %.2f %.2f -> %.2f\n", pair[0], pair[1], hidden[0], hidden[1],
               output);
    }
}

int main(void) {
    netling_error error;
    netling_options *options = netling_options_new(&error);
    netling_net *net = options ? netling_net_new(LAYERS, 3, options, &error) : NULL;
    bool ok = net && learn(net, options, &error);
    if (ok)
        show(net);
    else
        fprintf(stderr, "%s\n", error.message);
    netling_net_free(net);
    netling_options_free(options);
    return !ok;
}
