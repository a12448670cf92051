/* How a map looks: codes and colours for its classes, and a style that QGIS loads with it. */
#include "explore/style.h"

#include "base/arithmetic.h"
#include "base/file.h"
#include "base/number.h"

#include <stdio.h>
#include <stdlib.h>

#define STYLE_MARK "<!-- Written by Netling, and replaced with its map. -->\n"

/* Okabe and Ito's colours, which colour-blind readers can tell apart. */
static const unsigned char DISTINCT[][3] = {{230, 159, 0},  {86, 180, 233}, {0, 158, 115},
                                            {240, 228, 66}, {0, 114, 178},  {213, 94, 0},
                                            {204, 121, 167}};
/* Five steps along viridis. */
static const unsigned char RAMP[][3] = {
    {68, 1, 84}, {59, 82, 139}, {33, 145, 140}, {94, 201, 98}, {253, 231, 37}};

/* Further hues lie a golden angle apart, and are light and dark by turns. */
static void colour_class(size_t index, unsigned char colour[3]) {
    for (size_t part = 0; part < 3; part++)
        colour[part] = index < COUNT_OF(DISTINCT)
                           ? DISTINCT[index][part]
                           : (unsigned char)((index % 2 ? 170 : 100) +
                                             80 * cos(2.4 * (double)index + 2.094 * (double)part));
}

Classes classes_of(const ColumnSpec *target, Arena *arena) {
    const size_t count = target->level_count;
    double *codes = ARENA_NEW(arena, double, count);
    unsigned char(*colours)[3] = arena_allocate(arena, count, sizeof *colours);
    if (arena->failed)
        return (Classes){0};
    bool are_codes = true;
    for (size_t index = 0; index < count; index++) {
        are_codes &= number_parse(target->levels[index], &codes[index]) &&
                     codes[index] == floor(codes[index]) && fabs(codes[index]) <= 0x1p24;
        for (size_t other = 0; other < index; other++)
            are_codes &= codes[other] != codes[index];
        colour_class(index, colours[index]);
    }
    for (size_t index = 0; !are_codes && index < count; index++)
        codes[index] = (double)index;
    return (Classes){count, codes, target->levels, (const unsigned char(*)[3])colours};
}

static void add_text(Buffer *style, const char *text) {
    buffer_add(style, text, strlen(text));
}

static void add_number(Buffer *style, const char *name, double value) {
    char digits[NUMBER_TEXT_SIZE];
    *number_write_float(digits, (float)value) = '\0';
    add_text(style, name);
    add_text(style, "=\"");
    add_text(style, digits);
    add_text(style, "\"");
}

static void add_entry(Buffer *style, const char *tag, double value, const unsigned char colour[3],
                      const char *label) {
    char start[64];
    snprintf(start, sizeof start, "<%s color=\"#%02x%02x%02x\" alpha=\"255\"", tag, colour[0],
             colour[1], colour[2]);
    add_text(style, start);
    add_number(style, " value", value);
    add_text(style, " label=\"");
    for (; *label; label++) {
        snprintf(start, sizeof start, "&#%d;", *label);
        if (strchr("<>&\"", *label))
            add_text(style, start);
        else
            buffer_add_byte(style, (unsigned char)*label < ' ' ? ' ' : *label);
    }
    add_text(style, "\"/>\n");
}

static void add_palette(Buffer *style, const Classes *classes) {
    add_text(style, " type=\"paletted\">\n<colorPalette>\n");
    for (size_t index = 0; index < classes->count; index++)
        add_entry(style, "paletteEntry", classes->codes[index], classes->colours[index],
                  classes->names[index]);
    add_text(style, "</colorPalette>\n");
}

static void add_ramp(Buffer *style, Range range) {
    add_number(style, " type=\"singlebandpseudocolor\" classificationMin", range.least);
    add_number(style, " classificationMax", range.most);
    add_number(style,
               ">\n<rastershader><colorrampshader colorRampType=\"INTERPOLATED\" minimumValue",
               range.least);
    add_number(style, " maximumValue", range.most);
    add_text(style, ">\n");
    const size_t last = COUNT_OF(RAMP) - 1;
    for (size_t step = 0; step <= last; step++) {
        double along = (double)step / (double)last;
        double value = range.least + (range.most - range.least) * along;
        char label[NUMBER_TEXT_SIZE];
        snprintf(label, sizeof label, "%.5g", value);
        add_entry(style, "item", value, RAMP[step], label);
    }
    add_text(style, "</colorrampshader></rastershader>\n");
}

static bool is_the_users(const char *path) {
    size_t size = 0;
    char *old = file_read(path, 1 << 20, &size, NULL);
    bool is_ours = old && strncmp(old, STYLE_MARK, strlen(STYLE_MARK)) == 0;
    free(old);
    return file_exists(path) && !is_ours;
}

bool write_style(const RasterOutput *output, Range range, netling_error *error) {
    const RasterTarget *target = &output->target;
    const char *slash = strrchr(target->path, '/');
    const char *name = slash ? slash + 1 : target->path;
    const char *end = strrchr(name, '.') ? strrchr(name, '.') : name + strlen(name);
    Arena arena = {0};
    const char *old = arena_format(&arena, "%.*s.qml", (int)(end - target->path), target->path);
    const char *path = arena_format(&arena, "%s/%.*s.qml", target->folder, (int)(end - name), name);
    Buffer style = {0};
    add_text(&style, STYLE_MARK "<qgis version=\"3.22.0\" styleCategories=\"Symbology\">\n<pipe>\n"
                                "<rasterrenderer band=\"1\" opacity=\"1\" alphaBand=\"-1\"");
    if (target->classes.count)
        add_palette(&style, &target->classes);
    else
        add_ramp(&style, range.least <= range.most ? range : (Range){0, 1});
    add_text(&style, "</rasterrenderer>\n</pipe>\n</qgis>\n");
    bool written = arena_ok(&arena, error) && buffer_ok(&style, error) &&
                   (is_the_users(old) || (target->band_count == 1 && !file_exists(old)) ||
                    file_write(path, style.bytes, style.size, error));
    buffer_free(&style);
    arena_free(&arena);
    return written;
}
