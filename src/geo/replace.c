/* Putting a finished raster in the place of an older one, with the files that go with each. */
#include "base/arithmetic.h"
#include "geo/raster_module.h"

#include <cpl_conv.h>
#include <cpl_string.h>
#include <cpl_vsi.h>
#include <string.h>

/* After the whole name, these can only belong to the raster. */
static const char *const SUFFIXES[] = {".aux.xml", ".aux",     ".ovr",     ".ovr.aux.xml",
                                       ".msk",     ".msk.ovr", ".vat.dbf", ".vat.cpg"};
/* In place of its extension, these may belong to another file of the same stem. */
static const char *const EXTENSIONS[] = {"aux", "rrd", "tfw", "tifw", "wld",
                                         "prj", "hdr", "stx", "clr",  NULL};

static bool exists(const char *path) {
    VSIStatBufL status;
    return VSIStatL(path, &status) == 0;
}

static char *in_folder(const char *folder, const char *name) {
    return CPLStrdup(CPLFormFilename(folder, name, NULL));
}

static char *beside(const char *path, const char *name) {
    return in_folder(CPLGetPath(path), name);
}

static GDALDatasetH open_old(const char *path) {
    Complaints ignored;
    complaints_start(&ignored);
    GDALDatasetH old = GDALOpenEx(path, GDAL_OF_RASTER | GDAL_OF_VECTOR, NULL, NULL, NULL);
    complaints_stop();
    return old;
}

bool check_raster_replaceable(const RasterTarget *target, netling_error *error) {
    GDALDatasetH old = open_old(target->path);
    bool has_others = old && EQUAL(GDALGetDriverShortName(GDALGetDatasetDriver(old)), "GPKG") &&
                      (GDALDatasetGetLayerCount(old) || GDALGetMetadata(old, "SUBDATASETS"));
    char **own = old ? GDALGetFileList(old) : NULL;
    if (old)
        GDALClose(old);
    bool free = !has_others ||
                fail_at(error, NETLING_BAD_OPTION, (Place){.file = target->name},
                        "it holds other layers, which would be lost; give the output another name");
    char **names = VSIReadDir(target->folder);
    for (char **name = names; free && name && *name; name++) {
        char *path = beside(target->path, *name);
        if (**name != '.' && !STARTS_WITH(*name, CPLGetFilename(target->path)) && exists(path) &&
            CSLFindStringCaseSensitive(own, path) < 0)
            free = fail_at(error, NETLING_BAD_OPTION, (Place){.file = target->name},
                           "it would replace %s, which belongs to another file; give the output "
                           "another name",
                           *name);
        CPLFree(path);
    }
    CSLDestroy(names);
    CSLDestroy(own);
    return free;
}

static char **list_leftovers(const char *path) {
    char **leftovers = NULL;
    for (size_t index = 0; index < COUNT_OF(SUFFIXES); index++)
        leftovers = CSLAddString(leftovers, CPLSPrintf("%s%s", path, SUFFIXES[index]));
    GDALDatasetH old = open_old(path);
    char **own = old ? GDALGetFileList(old) : NULL;
    for (const char *const *extension = EXTENSIONS; *extension; extension++) {
        const char *sidecar = CPLResetExtension(path, *extension);
        if (strcmp(sidecar, path) != 0 && CSLFindStringCaseSensitive(own, sidecar) >= 0)
            leftovers = CSLAddString(leftovers, sidecar);
    }
    CSLDestroy(own);
    if (old)
        GDALClose(old);
    return leftovers;
}

static bool move_out(const RasterTarget *target, const char *name, netling_error *error) {
    char *from = in_folder(target->folder, name);
    char *to = beside(target->path, name);
    bool moved = VSIRename(from, to) == 0 || fail_system(error, "write", to);
    CPLFree(from);
    CPLFree(to);
    return moved;
}

bool replace_raster(const RasterTarget *target, netling_error *error) {
    char **leftovers = list_leftovers(target->path);
    bool moved = move_out(target, CPLGetFilename(target->path), error);
    for (char **leftover = leftovers; moved && *leftover; leftover++)
        VSIUnlink(*leftover);
    char **names = VSIReadDir(target->folder);
    for (char **name = names; moved && name && *name; name++)
        moved = **name == '.' || move_out(target, *name, error);
    CSLDestroy(names);
    CSLDestroy(leftovers);
    return moved;
}
