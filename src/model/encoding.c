/* From a table's columns to a tile of a network's inputs. */
#include "model/encoding.h"

#include <math.h>
#include <string.h>

void encoding_finish(Encoding *encoding) {
    size_t dense = 0;
    for (size_t index = 0; index < encoding->feature_count; index++)
        dense += encoding->features[index].kind < FEATURE_RANK;
    encoding->dense_count = dense;
    size_t next_dense = 0;
    for (size_t index = 0; index < encoding->feature_count; index++) {
        Feature *feature = &encoding->features[index];
        feature->line = feature->kind < FEATURE_RANK ? next_dense++ : dense++;
    }
}

size_t read_cells(const Kernels *kernels, const Values *values, Cases rows, double *cells) {
    if (!rows.picks) {
        size_t start = rows.first * values->stride;
        return kernels->read_column(values->doubles ? values->doubles + start : NULL,
                                    values->doubles ? NULL : values->floats + start, values->stride,
                                    rows.count, cells);
    }
    size_t missing = 0;
    for (size_t row = 0; row < rows.count; row++) {
        cells[row] = value_at(values, case_row(rows, row));
        missing += isnan(cells[row]) != 0;
    }
    return missing;
}

static float simple_feature(const Feature *feature, double cell) {
    if (isnan(cell))
        return feature->kind == FEATURE_MISSING;
    if (feature->kind == FEATURE_WAVE)
        return (float)(M_SQRT2 *
                       sin(2 * M_PI * (fmod(cell / feature->period, 1) + feature->phase)));
    if (feature->kind == FEATURE_ENTRY && cell >= 0 && cell < (double)feature->table_size)
        return feature->table[(size_t)cell];
    return 0;
}

static void encode_feature(const Feature *feature, const Kernels *kernels, const double *cells,
                           size_t stride, float *tile) {
    float *line = tile + feature->line * stride;
    if (feature->kind == FEATURE_NUMBER) {
        kernels->standardize(cells, stride, &feature->scaling, line);
    } else if (feature->kind == FEATURE_RANK) {
        kernels->locate(tile + feature[-1].line * stride, stride, feature->table,
                        feature->table_size, line);
    } else if (feature->kind == FEATURE_LEVEL) {
        for (size_t row = 0; row < stride; row++)
            line[row] =
                cells[row] >= 0 ? (float)(cells[row] == feature->level) : feature->scaling.missing;
    } else {
        for (size_t row = 0; row < stride; row++)
            line[row] = simple_feature(feature, cells[row]);
    }
}

static void mark_strange(const Seen *seen, const double *cells, size_t rows, bool *strange) {
    double least = seen->least - seen->margin;
    double most = seen->most + seen->margin;
    for (size_t row = 0; row < rows; row++)
        strange[row] |=
            (cells[row] < least) | (cells[row] > most) | (isnan(cells[row]) && !seen->had_missing);
    for (size_t row = 0; seen->absent && row < rows; row++)
        strange[row] |= cells[row] >= 0 && seen->absent[(size_t)cells[row]];
}

/* The short way with a full tile of a column that is one number. False if it will not do. */
static bool encode_plainly(const Feature *feature, const Kernels *kernels, const Values *values,
                           Cases rows, float *tile) {
    const size_t start = rows.first * values->stride;
    return feature->kind == FEATURE_NUMBER && rows.count == TILE_ROWS && !rows.picks &&
           kernels->standardize_tile(values->doubles ? values->doubles + start : NULL,
                                     values->doubles ? NULL : values->floats + start,
                                     values->stride, &feature->scaling,
                                     tile + feature->line * TILE_ROWS);
}

void encode_tile(const Encoding *encoding, const Kernels *kernels, Cases rows, size_t stride,
                 float *tile, bool find_strange, Oddities *oddities) {
    _Alignas(64) double cells[TILE_ROWS];
    memset(cells + rows.count, 0, (stride - rows.count) * sizeof *cells);
    oddities->any_blank = true;
    memset(oddities->blank, true, sizeof oddities->blank);
    memset(oddities->strange, false, sizeof oddities->strange);

    const Feature *feature = encoding->features;
    const Feature *end = feature + encoding->feature_count;
    for (size_t column = 0; column < encoding->column_count; column++) {
        const bool is_alone = feature < end && feature->column == column &&
                              (feature + 1 == end || feature[1].column != column);
        if (is_alone && !find_strange &&
            encode_plainly(feature, kernels, &rows.columns[column], rows, tile)) {
            oddities->any_blank = false;
            feature++;
            continue;
        }
        oddities->any_blank &= read_cells(kernels, &rows.columns[column], rows, cells) > 0;
        for (size_t row = 0; oddities->any_blank && row < rows.count; row++)
            oddities->blank[row] &= isnan(cells[row]) != 0;
        if (find_strange)
            mark_strange(&encoding->seen[column], cells, rows.count, oddities->strange);
        for (; feature < end && feature->column == column; feature++)
            encode_feature(feature, kernels, cells, stride, tile);
    }
}
