/* An Elman network learns a word, and recites it from its first letter. What follows "s" or "i"
 * depends on what came before, so a network with no context could not. */
#include <netling.h>
#include <stdio.h>

static const char WORD[] = "mississippi.", ALPHABET[] = "imps.";
enum { LENGTH = sizeof WORD - 1, LETTERS = sizeof ALPHABET - 1, HIDDEN = 16 };

static const netling_layer LAYERS[] = {
    {.name = "letter", .size = LETTERS},
    {.name = "context", .size = HIDDEN, .copies = "hidden"},
    {.name = "hidden", .size = HIDDEN, .from = "letter, context"},
    {.name = "next", .size = LETTERS, .from = "hidden", .activation = "sigmoid"},
};

/* One unit for each letter. */
static void encode(char letter, double *units) {
    for (size_t unit = 0; unit < LETTERS; unit++)
        units[unit] = ALPHABET[unit] == letter;
}

static char decode(const double *units) {
    size_t best = 0;
    for (size_t unit = 1; unit < LETTERS; unit++)
        best = units[unit] > units[best] ? unit : best;
    return ALPHABET[best];
}

static bool learn(netling_net *net, netling_options *options, netling_error *error) {
    double letters[LENGTH][LETTERS];
    for (size_t at = 0; at < LENGTH; at++)
        encode(WORD[at], letters[at]);
    /* Each letter's target is the next one. */
    netling_patterns patterns = {.inputs = letters[0], .targets = letters[1], .rows = LENGTH - 1};
    netling_outcome outcome;
    if (!netling_options_set(options, "goal", "0.05", error) ||
        !netling_options_set(options, "epochs", "5000", error) ||
        !netling_net_train(net, &patterns, options, &outcome, error))
        return false;
    printf("RMSE %.4f after %zu epochs\n", outcome.train_error, outcome.epochs);
    return true;
}

static void recite(netling_net *net) {
    char said[2 * LENGTH] = {WORD[0]};
    double heard[LETTERS], next[LETTERS];
    netling_net_forget(net);
    for (size_t at = 1; at + 1 < sizeof said && said[at - 1] != '.'; at++) {
        encode(said[at - 1], heard);
        netling_net_run(net, heard, 1, next);
        said[at] = decode(next);
    }
    puts(said);
}

int main(void) {
    netling_error error;
    netling_options *options = netling_options_new(&error);
    netling_net *net = options ? netling_net_new(LAYERS, 4, options, &error) : NULL;
    bool ok = net && learn(net, options, &error);
    if (ok)
        recite(net);
    else
        fprintf(stderr, "%s\n", error.message);
    netling_net_free(net);
    netling_options_free(options);
    return !ok;
}
