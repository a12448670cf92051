/* Writes a made-up table of wheat trial plots, for the demo: field_plots ROWS SEED > plots.csv
 *
 * Yield levels off with nitrogen, needs water (most of all on sand), peaks near pH 6.5 and falls
 * in hot summers. Good plots vary more than poor ones, and slope has no effect at all. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    const char *name;
    double stored_water; /* mm */
    double nitrogen;     /* kg/ha that the soil itself supplies */
    double ph;
} Soil;

static const Soil SOILS[] = {{"sand", 30, 25, 5.8}, {"loam", 130, 60, 6.5}, {"clay", 170, 45, 7.1}};

static double normal(double mean, double sd) {
    double radius = sqrt(-2 * log(1 - drand48()));
    return mean + sd * radius * cos(2 * M_PI * drand48());
}

/* In t/ha. */
static double expected_yield(const Soil *soil, double nitrogen, double rain, double warmth,
                             double ph) {
    double fed = 1 - exp(-(nitrogen + soil->nitrogen) / 85);
    double watered = 1 / (1 + exp((380 - rain - soil->stored_water) / 80));
    double sweet = exp(-pow((ph - 6.5) / 1.9, 2));
    double cool = 1 - 0.07 * fmax(warmth - 17, 0);
    return 11 * fed * watered * sweet * cool;
}

/* Now and then a gauge fails or a sample is lost. */
static void print_reading(double value, int decimals) {
    if (drand48() > 0.03)
        printf("%.*f", decimals, value);
    putchar(',');
}

static void print_plot(long seed, long number) {
    const Soil *soil = &SOILS[(int)(3 * drand48())];
    double nitrogen = 10 * floor(25 * drand48());
    double rain = fmax(normal(420, 90), 120);
    double warmth = normal(17 - (rain - 420) / 150, 1.3);
    double ph = normal(soil->ph, 0.5);
    double slope = fabs(normal(0, 4));
    double yield = expected_yield(soil, nitrogen, rain, warmth, ph) * exp(normal(0, 0.05));

    printf("T%ld-%04ld,%s,%.0f,", seed, number, soil->name, nitrogen);
    print_reading(rain, 0);
    print_reading(warmth, 1);
    print_reading(ph, 1);
    printf("%.1f,%.2f\n", slope, yield);
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fputs("usage: field_plots ROWS SEED\n", stderr);
        return 2;
    }
    long rows = strtol(argv[1], NULL, 10), seed = strtol(argv[2], NULL, 10);
    srand48(seed);
    puts("plot,soil,nitrogen,rain,temperature,ph,slope,yield");
    for (long number = 1; number <= rows; number++)
        print_plot(seed, number);
    return fflush(stdout) != 0;
}
