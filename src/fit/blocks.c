/* Square blocks of ground, whose rows are held out together. */
#include "base/number.h"
#include "base/options.h"
#include "fit/space.h"
#include "raster/extent.h"

enum { BLOCKS_ACROSS = 5 };

/* About 25 blocks cover the points, even along a transect; the size has two digits. */
static double usual_size(Extent extent) {
    double width = extent.east - extent.west;
    double height = extent.north - extent.south;
    double size = fmax(sqrt(width * height), fmax(width, height) / BLOCKS_ACROSS) / BLOCKS_ACROSS;
    if (!(size > 0))
        return 1;
    double digits = 1 - floor(log10(size));
    return digits > 0 ? ceil(size * pow(10, digits)) / pow(10, digits)
                      : ceil(size / pow(10, -digits)) * pow(10, -digits);
}

static Extent extent_of_usable(Space *space) {
    Sites *sites = &space->sites;
    for (size_t row = 0; space->is_void && row < sites->count; row++)
        sites->x[row] = space->is_void[row] ? NAN : sites->x[row];
    return extent_of_points(sites->x, sites->y, sites->count);
}

bool lay_blocks(Space *space, const netling_options *options, netling_error *error) {
    const Sites *sites = &space->sites;
    const Extent extent = extent_of_usable(space);
    const char *given = option_text(options, OPTION_BLOCKS);
    space->block_size = usual_size(extent);
    if (given && !option_is(options, OPTION_BLOCKS, "auto") &&
        !(number_parse(given, &space->block_size) && space->block_size > 0))
        return fail(error, NETLING_BAD_OPTION,
                    "--blocks takes a side in map units, or auto, not \"%s\"", given);
    const double size = space->block_size;
    const double across = floor((extent.east - extent.west) / size) + 1;
    double *numbers = ARENA_NEW(&space->arena, double, sites->count);
    for (size_t row = 0; numbers && row < sites->count; row++)
        numbers[row] = floor((sites->y[row] - extent.south) / size) * across +
                       floor((sites->x[row] - extent.west) / size);
    const Column column = {{.name = "block"}, {.doubles = numbers, .stride = 1}};
    if (!arena_ok(&space->arena, error) ||
        !column_as_category(&column, sites->count, &space->arena, &space->blocks, error))
        return false;
    return !given || space->blocks.spec.level_count >= 2 ||
           fail(error, NETLING_BAD_OPTION,
                "one block of side %g holds all the points, which cover %s; give --blocks a "
                "smaller side, in those units",
                size, extent_words(extent, &space->ground, &space->arena));
}
