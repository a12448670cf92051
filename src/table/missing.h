/* What stands for a missing value: words, and numeric codes. */
#pragma once

#include "base/text.h"
#include "table/range.h"

enum { MOST_FOUND_CODES = 6 };

/* The list of words that are missing even among categories. */
extern const char ALWAYS_MISSING[];

/* `na` is the option of that name, or NULL. Its items add to the usual words; `none` drops those.
 */
bool na_keeps_usual(const char *na);
/* Among categories fewer words count: None, Na and - may be real names. */
bool is_missing_category(Text word, const char *na);
bool is_missing_value(Text word, const char *na);

/* Values such as -9999 or -200 that repeat as an isolated extreme. Returns how many. */
size_t find_codes(const double *values, size_t count, Range range, double codes[MOST_FOUND_CODES]);
