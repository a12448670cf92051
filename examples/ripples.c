/* sin x sin y / (x y) on [-8, 8]², from 10,000 points with 35 tanh units. A plain chain of layers
 * needs no netling_net: options describe it, and netling_fit scales the columns. */
#include <math.h>
#include <netling.h>
#include <stdio.h>

enum { SIDE = 100, ROWS = SIDE * SIDE };

static double rows[ROWS][3];

static double ripples(double x, double y) {
    return sin(x) * sin(y) / (x * y);
}

static bool report(const netling_progress *progress, void *context) {
    (void)context;
    if (!progress->note && progress->requested)
        printf("epoch %zu: RMSE %.4f\n", progress->epoch, progress->train_error);
    return true;
}

static netling_model *learn(netling_error *error) {
    static const char *const SETTINGS[][2] = {
        {"hidden", "35"}, {"solver", "lm"},       {"goal", "0.002"},
        {"control", "0"}, {"report-every", "50"},
    };
    netling_options *options = netling_options_new(error);
    netling_table *table = options ? netling_table_of(rows[0], ROWS, 3, error) : NULL;
    bool ok = table != NULL;
    for (size_t i = 0; ok && i < sizeof SETTINGS / sizeof *SETTINGS; i++)
        ok = netling_options_set(options, SETTINGS[i][0], SETTINGS[i][1], error);
    if (ok)
        netling_options_watch(options, report, NULL);
    netling_model *model = ok ? netling_fit(table, options, error) : NULL;
    netling_table_free(table);
    netling_options_free(options);
    return model;
}

int main(void) {
    for (int across = 0, row = 0; across < SIDE; across++) {
        for (int up = 0; up < SIDE; up++, row++) {
            double x = rows[row][0] = -8 + 16.0 * across / (SIDE - 1); /* never 0 */
            double y = rows[row][1] = -8 + 16.0 * up / (SIDE - 1);
            rows[row][2] = ripples(x, y);
        }
    }
    netling_error error;
    double point[] = {1, 4.5}, answer[4]; /* prediction, low, high, outside */
    netling_model *model = learn(&error);
    netling_table *asked = model ? netling_table_of(point, 1, 2, &error) : NULL;
    bool ok = asked && netling_predict(model, asked, answer, NULL, &error);
    if (ok)
        printf("at (1, 4.5): %.4f, and truly %.4f\n", answer[0], ripples(point[0], point[1]));
    else
        fprintf(stderr, "%s\n", error.message);
    netling_table_free(asked);
    netling_model_free(model);
    return !ok;
}
