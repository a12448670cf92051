/* Looking inside a zipped workbook, for what GDAL would get wrong. */
#include "geo/module.h"

#include <cpl_conv.h>
#include <cpl_string.h>
#include <cpl_vsi.h>
#include <string.h>

enum { MOST_UNPACKED_MB = 2048, MOST_SETTINGS_BYTES = 64 << 20 };

static const char STYLES[] = "xl/styles.xml";

/* GDAL holds a whole workbook in memory. */
static bool is_within_limit(const char *root) {
    VSIDIR *folder = VSIOpenDir(root, -1, NULL);
    double bytes = 0;
    for (const VSIDIREntry *entry; folder && (entry = VSIGetNextDirEntry(folder));)
        bytes += (double)entry->nSize;
    if (folder)
        VSICloseDir(folder);
    return bytes <= MOST_UNPACKED_MB * 0x1p20;
}

/* Terminated, and released with VSIFree; NULL if the workbook has no such part. */
static char *read_part(const char *root, const char *name) {
    VSILFILE *file = VSIFOpenL(CPLSPrintf("%s/%s", root, name), "rb");
    GByte *bytes = NULL;
    if (!file)
        return NULL;
    bool read = VSIIngestFile(file, NULL, &bytes, NULL, MOST_SETTINGS_BYTES);
    VSIFCloseL(file);
    return read ? (char *)bytes : NULL;
}

/* The first hour that a number format writes with one digit, as in "d/m/yy h:mm"; or NULL. */
static const char *find_short_hour(const char *styles) {
    for (const char *at = styles; *at; at++)
        if (at > styles && strchr(" \"", at[-1]) && STARTS_WITH_CI(at, "h:m"))
            return at;
    return NULL;
}

static void write_styles(VSILFILE *file, const char *styles) {
    for (const char *hour; (hour = find_short_hour(styles)); styles = hour + 1) {
        VSIFWriteL(styles, 1, (size_t)(hour + 1 - styles), file);
        VSIFWriteL(hour, 1, 1, file);
    }
    VSIFWriteL(styles, 1, strlen(styles), file);
}

/* GDAL drops the time of day unless the format says hh, so it is given a copy that does. */
static void copy_with_long_hours(const char *root, const char *styles, const char *copy) {
    char **names = VSIReadDirRecursive(root);
    for (char **name = names; name && *name; name++) {
        char *target = CPLStrdup(CPLSPrintf("/vsizip/{%s}/%s", copy, *name));
        VSILFILE *file = strcmp(*name, STYLES) == 0 ? VSIFOpenL(target, "wb") : NULL;
        if (file) {
            write_styles(file, styles);
            VSIFCloseL(file);
        } else if (EQUAL(CPLGetExtension(*name), "xml") || EQUAL(CPLGetExtension(*name), "rels")) {
            char *source = CPLStrdup(CPLSPrintf("%s/%s", root, *name));
            CPLCopyFile(target, source);
            CPLFree(source);
        }
        CPLFree(target);
    }
    CSLDestroy(names);
}

static void mend(Layer *layer, const char *root) {
    char *settings = read_part(root, "xl/workbook.xml");
    layer->counts_from_1904 =
        settings && (strstr(settings, "date1904=\"1\"") || strstr(settings, "date1904=\"true\""));
    VSIFree(settings);
    char *styles = read_part(root, STYLES);
    if (styles && find_short_hour(styles)) {
        CPLsnprintf(layer->copy, sizeof layer->copy, "/vsimem/netling-%p.xlsx", (void *)layer);
        copy_with_long_hours(root, styles, layer->copy);
    }
    VSIFree(styles);
}

bool workbook_prepare(Layer *layer, const GeoSource *source, netling_error *error) {
    char *root = CPLStrdup(CPLSPrintf("/vsizip/{%s}", source->address));
    bool fits = is_within_limit(root);
    if (fits)
        mend(layer, root);
    CPLFree(root);
    return fits ||
           fail_at(error, NETLING_BAD_DATA, (Place){.file = source->name},
                   "it unpacks to more than the limit of %d MB; save it as CSV", MOST_UNPACKED_MB);
}
