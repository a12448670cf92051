/* Writes a made-up valley into the current folder, for the tutorial on maps: heights, soil types,
 * a river, rain gauges, soil cores and sightings of an orchid.
 *
 * Soil carbon is high on flat, wet ground near the river, and highest in peat. No core comes from
 * the summits, so a model cannot be trusted there. The orchid likes high, gentle slopes. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { COLUMNS = 400, ROWS = 300, CELL = 25, WEST = 500000, SOUTH = 5600000 };
enum { WIDTH = COLUMNS * CELL, HEIGHT = ROWS * CELL };
enum { CORES = 400, GAUGES = 25, ORCHIDS = 250, HIGHEST_CORE = 620 };
enum { SAND = 1, LOAM, PEAT };

static const char UTM_33N[] =
    "PROJCS[\"WGS_1984_UTM_Zone_33N\",GEOGCS[\"GCS_WGS_1984\",DATUM[\"D_WGS_1984\","
    "SPHEROID[\"WGS_1984\",6378137.0,298.257223563]],PRIMEM[\"Greenwich\",0.0],"
    "UNIT[\"Degree\",0.0174532925199433]],PROJECTION[\"Transverse_Mercator\"],"
    "PARAMETER[\"False_Easting\",500000.0],PARAMETER[\"False_Northing\",0.0],"
    "PARAMETER[\"Central_Meridian\",15.0],PARAMETER[\"Scale_Factor\",0.9996],"
    "PARAMETER[\"Latitude_Of_Origin\",0.0],UNIT[\"Meter\",1.0]]";

/* Of a place, in metres from the south-west corner. */
typedef double Field(double x, double y);

static double river_at(double x) {
    return 3200 + 900 * sin(x / 1500) + 250 * sin(x / 430);
}

static double height(double x, double y) {
    double side = (y - 3200 - 900 * sin(x / 1500)) / 2500;
    double hills = sin(x / 700 + 2 * sin(y / 1100)) * cos(y / 600 + sin(x / 900));
    return 200 + x / 100 + (1 - exp(-side * side)) * (380 + 130 * hills + y / 50);
}

static double gradient(double x, double y) {
    return hypot(height(x + 1, y) - height(x, y), height(x, y + 1) - height(x, y));
}

static double rain(double x, double y) {
    return 900 - x / 30 + y / 60;
}

static double soil(double x, double y) {
    double patch = sin(x / 800 + cos(y / 500)) + cos(y / 900 + x / 2000);
    return patch > 0.5 && height(x, y) < 380 ? PEAT : patch < -0.6 ? SAND : LOAM;
}

/* In per cent. */
static double carbon(double x, double y) {
    static const double OF_SOIL[] = {[SAND] = 0.6, [LOAM] = 1, [PEAT] = 2.2};
    double wetness = 1 + 1.2 * exp(-fabs(y - river_at(x)) / 500);
    return OF_SOIL[(int)soil(x, y)] * wetness * exp(-2 * gradient(x, y)) * rain(x, y) / 250;
}

static FILE *create(const char *name) {
    FILE *file = fopen(name, "w");
    if (!file) {
        perror(name);
        exit(1);
    }
    return file;
}

static void finish(FILE *file) {
    if (ferror(file) || fclose(file) != 0) {
        perror("landscape");
        exit(1);
    }
}

static void write_grid(const char *name, const char *system_name, Field *field, int coarseness) {
    const int cell = CELL * coarseness;
    FILE *file = create(name);
    fprintf(file, "ncols %d\nnrows %d\nxllcorner %d\nyllcorner %d\ncellsize %d\n", WIDTH / cell,
            HEIGHT / cell, WEST, SOUTH, cell);
    for (int top = HEIGHT; top > 0; top -= cell)
        for (int left = 0; left < WIDTH; left += cell)
            fprintf(file, "%.5g%c", field(left + cell / 2.0, top - cell / 2.0),
                    left + cell < WIDTH ? ' ' : '\n');
    finish(file);
    file = create(system_name);
    fputs(UTM_33N, file);
    finish(file);
}

static void write_river(void) {
    FILE *file = create("river.geojson");
    fputs("{\"type\": \"FeatureCollection\",\n"
          " \"crs\": {\"type\": \"name\", \"properties\": {\"name\": \"EPSG:32633\"}},\n"
          " \"features\": [{\"type\": \"Feature\", \"properties\": {},\n"
          "  \"geometry\": {\"type\": \"LineString\", \"coordinates\": [",
          file);
    for (int x = 0; x <= WIDTH; x += 2 * CELL)
        fprintf(file, "%s[%d, %.0f]", x ? ", " : "", WEST + x, SOUTH + river_at(x));
    fputs("]}}]}\n", file);
    finish(file);
}

static double anywhere(double x, double y) {
    (void)x, (void)y;
    return 1;
}

static double within_reach(double x, double y) {
    return height(x, y) < HIGHEST_CORE;
}

static double suits_orchid(double x, double y) {
    return exp(-pow((height(x, y) - 620) / 110, 2) - 7 * gradient(x, y));
}

/* Points fall by `chance`. A measurement is off by up to `noise` of its value. */
static void write_points(const char *name, const char *header, int count, Field *chance,
                         Field *measured, double noise) {
    FILE *file = create(name);
    fprintf(file, "%s\n", header);
    while (count > 0) {
        double x = floor(WIDTH * drand48());
        double y = ceil(HEIGHT * drand48());
        if (drand48() > chance(x, y))
            continue;
        fprintf(file, "%.0f,%.0f", WEST + x, SOUTH + y);
        if (measured)
            fprintf(file, ",%.2f", measured(x, y) * (1 + 2 * noise * (drand48() - 0.5)));
        fputc('\n', file);
        count--;
    }
    finish(file);
}

int main(void) {
    srand48(1);
    write_grid("dem.asc", "dem.prj", height, 1);
    write_grid("soil.asc", "soil.prj", soil, 4);
    write_river();
    write_points("gauges.csv", "x,y,rain", GAUGES, anywhere, rain, 0.02);
    write_points("cores.csv", "x,y,carbon", CORES, within_reach, carbon, 0.2);
    write_points("orchids.csv", "x,y", ORCHIDS, suits_orchid, NULL, 0);
    return 0;
}
