/* x² - y² on [-2, 2]² by Levenberg-Marquardt; then its slopes, and a model made from it. */
#include <netling.h>
#include <stdio.h>

enum { SIDE = 32, ROWS = SIDE * SIDE };

static const netling_layer LAYERS[] = {
    {.name = "point", .size = 2},
    {.name = "hidden", .size = 10, .from = "point"},
    {.name = "height", .size = 1, .from = "hidden"},
};
static double points[ROWS][2], heights[ROWS];

static bool learn(netling_net *net, netling_options *options, netling_error *error) {
    netling_patterns patterns = {.inputs = points[0], .targets = heights, .rows = ROWS};
    netling_outcome outcome;
    if (!netling_options_set(options, "solver", "lm", error) ||
        !netling_options_set(options, "goal", "0.002", error) ||
        !netling_net_train(net, &patterns, options, &outcome, error))
        return false;
    printf("RMSE %.4f after %zu epochs\n", outcome.train_error, outcome.epochs);

    double point[] = {1.5, 0.5}, height, slopes[2];
    netling_net_run(net, point, 1, &height);
    netling_net_slopes(net, point, slopes);
    printf("at (1.5, 0.5): height %.3f, slopes %.2f and %.2f\n", height, slopes[0], slopes[1]);
    return true;
}

/* The program can then use the file: netling curve saddle.netling x y */
static bool save_model(const netling_net *net, netling_error *error) {
    netling_table *table = netling_table_new(ROWS, error);
    bool ok = table && netling_table_add_doubles(table, "x", &points[0][0], 2, error) &&
              netling_table_add_doubles(table, "y", &points[0][1], 2, error) &&
              netling_table_add_doubles(table, "height", heights, 1, error);
    netling_model *model = ok ? netling_net_model(net, table, NULL, error) : NULL;
    ok = model && netling_model_save(model, "saddle.netling", error);
    netling_model_free(model);
    netling_table_free(table);
    return ok;
}

int main(void) {
    for (int across = 0, row = 0; across < SIDE; across++) {
        for (int up = 0; up < SIDE; up++, row++) {
            double x = points[row][0] = -2 + 4.0 * across / (SIDE - 1);
            double y = points[row][1] = -2 + 4.0 * up / (SIDE - 1);
            heights[row] = x * x - y * y;
        }
    }
    netling_error error;
    netling_options *options = netling_options_new(&error);
    netling_net *net = options ? netling_net_new(LAYERS, 3, options, &error) : NULL;
    bool ok = net && learn(net, options, &error) && save_model(net, &error);
    if (!ok)
        fprintf(stderr, "%s\n", error.message);
    netling_net_free(net);
    netling_options_free(options);
    return !ok;
}
