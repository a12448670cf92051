/* Learns x * x from arrays, then predicts. cc train.c $(pkg-config --cflags --libs netling) */
#include <netling.h>
#include <stdio.h>

int main(void) {
    double rows[101][2], question = 0.505, answer[4]; /* prediction, low, high, outside */
    for (int i = 0; i <= 100; i++) {
        rows[i][0] = i / 100.0;
        rows[i][1] = rows[i][0] * rows[i][0]; /* the last column is the target */
    }
    netling_error error;
    netling_table *known = netling_table_of(rows[0], 101, 2, &error);
    netling_model *model = known ? netling_fit(known, NULL, &error) : NULL;
    netling_table *asked = model ? netling_table_of(&question, 1, 1, &error) : NULL;
    bool ok = asked && netling_predict(model, asked, answer, NULL, &error);
    if (ok)
        printf("%g squared is about %.3f\n", question, answer[0]);
    else
        fprintf(stderr, "%s\n", error.message);
    netling_table_free(asked);
    netling_model_free(model);
    netling_table_free(known);
    return !ok;
}
