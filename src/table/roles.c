/* What each column is good for. */
#include "table/roles.h"

#include "table/category.h"

#include <math.h>

static const char ID_NAMES[] = "id,no,no.,nr,nr.,#,index,idx,row,record,obs,case,sample,key,fid,"
                               "objectid,rowid,ogc_fid,uid,Unnamed: 0";
/* Names under which 1, 2, 3 is a measurement. */
static const char QUANTITY_NAMES[] = "x,y,t,time,year,yr,month,week,day,doy,hour,minute,second,age,"
                                     "depth,dose,distance,temperature";

static bool is_named_as_id(const Table *table, size_t column) {
    const char *name = table->columns[column].spec.name;
    size_t length = strlen(name);
    bool is_camel_case =
        length > 2 && name[length - 2] == 'I' && has_suffix(name, "d") && name[length - 3] >= 'a';
    return (column == 0 && table->origin.has_row_names) ||
           list_has_any_case(ID_NAMES, text_of(name)) || is_camel_case || has_suffix(name, "_id") ||
           has_suffix(name, " id") || has_suffix(name, ".id") || has_suffix(name, "_no");
}

/* Besides this column, there must be a target and another input. */
static bool has_company(const Table *table, size_t column) {
    size_t others = 0;
    for (size_t other = 0; other < table->column_count && others < 2; other++)
        others += other != column && table->columns[other].spec.type != COLUMN_TEXT &&
                  !is_named_as_id(table, other);
    return others == 2;
}

static bool all_differ(const Values *values, size_t rows) {
    Arena arena = {0};
    double *sorted = ARENA_NEW(&arena, double, rows);
    bool differ = sorted && distinct_values(values, rows, sorted) == rows;
    arena_free(&arena);
    return differ;
}

/* Whole numbers that never repeat, and either have the name of an ID or leave no gaps. */
static bool is_counter(const Table *table, size_t column) {
    const Values *values = &table->columns[column].values;
    if (list_has_any_case(QUANTITY_NAMES, text_of(table->columns[column].spec.name)))
        return false;
    Range range = range_empty();
    bool rises = true;
    for (size_t row = 0; row < table->rows; row++) {
        double value = value_at(values, row);
        if (value != floor(value))
            return false;
        rises &= value > range.most;
        range = range_add(range, value);
    }
    size_t rows_needed = rises && range.least <= 1 ? 5 : 20;
    bool is_gapless = range.most - range.least == (double)(table->rows - 1);
    return (is_named_as_id(table, column) || (is_gapless && table->rows >= rows_needed)) &&
           (rises || all_differ(values, table->rows));
}

ColumnWorth column_worth(const Table *table, size_t column) {
    const Column *own = &table->columns[column];
    Range range = range_empty();
    for (size_t row = 0; row < table->rows && range.least >= range.most; row++) {
        double value = value_at(&own->values, row);
        range = range_add(range, value);
    }
    if (range.least >= range.most)
        return range.least == range.most ? COLUMN_CONSTANT : COLUMN_EMPTY;
    bool is_id = own->spec.type == COLUMN_TEXT;
    if (own->spec.type == COLUMN_CATEGORY)
        is_id = own->spec.level_count == table->rows && is_named_as_id(table, column);
    if (own->spec.type == COLUMN_NUMBER)
        is_id = has_company(table, column) && is_counter(table, column);
    return is_id ? COLUMN_IDENTIFIER : COLUMN_USEFUL;
}

static bool is_named(const Table *table, size_t column, const char *name) {
    return text_equal_any_case(text_of(table->columns[column].spec.name), text_of(name));
}

bool table_guess_target(const Table *table, size_t *column, netling_error *error) {
    if (!table->column_count)
        return fail(error, NETLING_BAD_DATA, "the table has no columns");
    bool is_y_x = table->column_count == 2 && is_named(table, 0, "y") && is_named(table, 1, "x");
    *column = is_y_x ? 0 : table->column_count - 1;
    return column_worth(table, *column) != COLUMN_IDENTIFIER ||
           fail_at(error, NETLING_BAD_DATA,
                   (Place){table->source, 0, table->columns[*column].spec.name},
                   "the last column looks like an ID or a name; say what to predict with --target");
}

bool table_guess_targets(const Table *table, size_t *columns, size_t *count, netling_error *error) {
    *count = table->origin.target_count;
    for (size_t i = 0; i < *count; i++)
        columns[i] = table->column_count - *count + i;
    if (*count)
        return true;
    *count = 1;
    return table_guess_target(table, columns, error);
}
