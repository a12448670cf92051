/* What the codes of a category layer stand for: reading that from a band, and writing it to one. */
#include "geo/raster_module.h"

#include <cpl_conv.h>
#include <cpl_string.h>
#include <math.h>
#include <ogr_api.h>
#include <stdint.h>

static bool make_room(Legend *legend, size_t count, size_t ways, Arena *arena) {
    *legend = (Legend){.codes = ARENA_NEW(arena, double, count),
                       .labels = ARENA_NEW(arena, const char *, count *ways)};
    legend->count = arena->failed ? 0 : count;
    return !arena->failed;
}

static void add_way(Legend *legend, GDALRasterAttributeTableH table, int column, Arena *arena) {
    for (size_t row = 0; row < legend->count; row++)
        legend->labels[legend->ways * legend->count + row] =
            valid_text(GDALRATGetValueAsString(table, (int)row, column), arena);
    legend->ways++;
}

/* -1 if the rows themselves are the codes. */
static int code_column(GDALRasterAttributeTableH table) {
    for (int column = 0; column < GDALRATGetColumnCount(table); column++)
        if (EQUAL(GDALRATGetNameOfCol(table, column), "value"))
            return column;
    return GDALRATGetColOfUsage(table, GFU_MinMax);
}

static Legend from_table(GDALRasterAttributeTableH table, Arena *arena) {
    const int columns = GDALRATGetColumnCount(table);
    const int codes = code_column(table);
    const int names = GDALRATGetColOfUsage(table, GFU_Name);
    double first = 0;
    double step = 1;
    GDALRATGetLinearBinning(table, &first, &step);
    Legend legend = {0};
    bool has_ranges = codes < 0 && (step != 1 || GDALRATGetColOfUsage(table, GFU_Min) >= 0);
    if (has_ranges ||
        !make_room(&legend, (size_t)GDALRATGetRowCount(table), (size_t)columns, arena))
        return legend;
    for (size_t row = 0; row < legend.count; row++)
        legend.codes[row] =
            codes < 0 ? ceil(first) + (double)row : GDALRATGetValueAsDouble(table, (int)row, codes);
    if (names >= 0)
        add_way(&legend, table, names, arena);
    for (int column = 0; column < columns; column++)
        if (column != names && column != codes && GDALRATGetTypeOfCol(table, column) == GFT_String)
            add_way(&legend, table, column, arena);
    return legend;
}

/* ArcGIS keeps the attribute table of NAME.tif in NAME.tif.vat.dbf. */
static Legend from_esri_table(const char *address, Arena *arena) {
    const char *path = arena_format(arena, "%s.vat.dbf", address);
    GDALDatasetH file = path ? GDALOpenEx(path, GDAL_OF_VECTOR,
                                          (const char *[]){"ESRI Shapefile", NULL}, NULL, NULL)
                             : NULL;
    if (!file)
        return (Legend){0};
    OGRLayerH layer = GDALDatasetGetLayer(file, 0);
    OGRFeatureDefnH fields = OGR_L_GetLayerDefn(layer);
    GDALRasterAttributeTableH table = GDALCreateRasterAttributeTable();
    for (int index = 0; index < OGR_FD_GetFieldCount(fields); index++) {
        OGRFieldDefnH field = OGR_FD_GetFieldDefn(fields, index);
        GDALRATCreateColumn(table, OGR_Fld_GetNameRef(field),
                            OGR_Fld_GetType(field) == OFTString ? GFT_String : GFT_Real,
                            GFU_Generic);
    }
    int row = 0;
    for (OGRFeatureH feature; (feature = OGR_L_GetNextFeature(layer)); OGR_F_Destroy(feature)) {
        for (int index = 0; index < OGR_FD_GetFieldCount(fields); index++)
            GDALRATSetValueAsString(table, row, index, OGR_F_GetFieldAsString(feature, index));
        row++;
    }
    Legend legend = from_table(table, arena);
    GDALDestroyRasterAttributeTable(table);
    GDALClose(file);
    return legend;
}

static Legend from_names(char **names, Arena *arena) {
    Legend legend;
    legend.ways = make_room(&legend, (size_t)CSLCount(names), 1, arena);
    for (size_t code = 0; code < legend.count; code++) {
        legend.codes[code] = (double)code;
        legend.labels[code] = valid_text(names[code], arena);
    }
    return legend;
}

Legend legend_read(const Raster *raster, GDALRasterBandH band, Arena *arena) {
    GDALRasterAttributeTableH table = GDALGetDefaultRAT(band);
    char **names = GDALGetRasterCategoryNames(band);
    Legend legend = table ? from_table(table, arena) : (Legend){0};
    if (!legend.ways && names)
        legend = from_names(names, arena);
    if (!legend.ways && GDALGetRasterCount(raster->dataset) == 1)
        legend = from_esri_table(raster->address, arena);
    return legend.ways && legend.count ? legend : (Legend){0};
}

static void write_table(GDALRasterBandH band, const Classes *classes) {
    GDALRasterAttributeTableH table = GDALCreateRasterAttributeTable();
    GDALRATCreateColumn(table, "Value", GFT_Integer, GFU_MinMax);
    GDALRATCreateColumn(table, "Class", GFT_String, GFU_Name);
    GDALRATCreateColumn(table, "Red", GFT_Integer, GFU_Red);
    GDALRATCreateColumn(table, "Green", GFT_Integer, GFU_Green);
    GDALRATCreateColumn(table, "Blue", GFT_Integer, GFU_Blue);
    for (int row = 0; row < (int)classes->count; row++) {
        GDALRATSetValueAsInt(table, row, 0, (int)classes->codes[row]);
        GDALRATSetValueAsString(table, row, 1, classes->names[row]);
        for (int part = 0; part < 3; part++)
            GDALRATSetValueAsInt(table, row, 2 + part, classes->colours[row][part]);
    }
    GDALSetDefaultRAT(band, table);
    GDALDestroyRasterAttributeTable(table);
}

/* Names and palettes are lists that the code indexes. */
static void write_lists(GDALRasterBandH band, const Classes *classes, size_t length) {
    const char **names = CPLCalloc(length + 1, sizeof *names);
    GDALColorTableH palette = GDALCreateColorTable(GPI_RGB);
    for (size_t code = 0; code < length; code++)
        names[code] = "";
    for (size_t index = 0; index < classes->count; index++) {
        const unsigned char *colour = classes->colours[index];
        names[(size_t)classes->codes[index]] = classes->names[index];
        GDALSetColorEntry(palette, (int)classes->codes[index],
                          &(GDALColorEntry){colour[0], colour[1], colour[2], UINT8_MAX});
    }
    GDALSetRasterCategoryNames(band, (char **)names);
    GDALSetRasterColorTable(band, palette);
    GDALDestroyColorTable(palette);
    CPLFree(names);
}

size_t legend_length(const Classes *classes) {
    double most = -1;
    for (size_t index = 0; index < classes->count; index++)
        most = classes->codes[index] < 0 ? INFINITY : fmax(most, classes->codes[index]);
    return most < UINT16_MAX ? (size_t)(most + 1) : 0;
}

void legend_write(GDALRasterBandH band, const Classes *classes) {
    write_table(band, classes);
    if (legend_length(classes))
        write_lists(band, classes, legend_length(classes));
}
