/* The reader's inner loop: plain numbers, rounded exactly as strtod rounds them. */
#pragma once

#include "base/text.h"

#include <stdint.h>

#ifdef __x86_64__
#include <emmintrin.h>
#endif

/* A number at `start`, inside `text`, which a line end or the like closes. Returns where it stops,
 * or NULL if it is none or needs more care. A `mark` of 0 admits whole numbers only. */
const char *any_plain_number(const char *start, Text text, char mark, double *value);

/* Up to 15 digits and their power of ten are both exact doubles, so one division rounds correctly
 * (Clinger, 1990). */
enum { EXACT_DIGITS = 15 };

static inline double short_number(uint64_t digits, size_t decimals, bool negative) {
    static const double POWERS[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    static const double SIGNS[] = {1, -1};
    return (double)(int64_t)digits / POWERS[decimals] * SIGNS[negative];
}

#ifdef __x86_64__

static inline __m128i load_bytes(const void *at) {
    return _mm_loadu_si128(at);
}

/* All ones in the last `count` of 16 bytes. */
static inline __m128i last_bytes(size_t count) {
    static const uint64_t EDGE[] = {0, 0, UINT64_MAX, UINT64_MAX};
    return load_bytes((const char *)EDGE + count);
}

/* The value of 16 digits from 0 to 9, joined in twos, fours and eights. */
static inline uint64_t join_digits(__m128i digits) {
    __m128i twos = _mm_srli_epi16(_mm_mullo_epi16(digits, _mm_set1_epi16(10 << 8 | 1)), 8);
    __m128i fours = _mm_madd_epi16(twos, _mm_set1_epi32(1 << 16 | 100));
    __m128i eights = _mm_madd_epi16(_mm_packs_epi32(fours, fours), _mm_set1_epi32(1 << 16 | 10000));
    uint64_t both = (uint64_t)_mm_cvtsi128_si64(eights);
    return (both & UINT32_MAX) * 100000000 + (both >> 32);
}

static inline unsigned bits_where(__m128i truths) {
    return (unsigned)_mm_movemask_epi8(truths);
}

/* The same as any_plain_number. Lengths vary from cell to cell, and a loop over the digits would
 * end in a mispredicted branch for each, so a number of under 16 bytes is read with no loop. */
static inline const char *plain_number(const char *start, Text text, char mark, double *value) {
    if (start - text.start < 16 || text_end(text) - start < 16)
        return any_plain_number(start, text, mark, value);
    __m128i bytes = load_bytes(start);
    bool negative = *start == '-';
    /* The sum moves the digits to the bottom of the signed range. */
    __m128i shifted = _mm_add_epi8(bytes, _mm_set1_epi8(128 - '0'));
    __m128i are_digits = _mm_cmplt_epi8(shifted, _mm_set1_epi8(-128 + 10));
    __m128i are_marks = _mm_cmpeq_epi8(bytes, _mm_set1_epi8(mark));
    __m128i is_sign = _mm_cmpeq_epi8(bytes, _mm_cvtsi32_si128('-')); /* text holds no NUL */
    /* The next cell waits for this length, so it takes the fewest steps and is checked after. */
    size_t length = (size_t)__builtin_ctz(
        ~bits_where(_mm_or_si128(are_digits, _mm_or_si128(are_marks, is_sign))));
    unsigned marks = bits_where(are_marks) & ((1U << length) - 1);
    size_t has_mark = marks != 0;
    size_t decimals = length - (size_t)__builtin_ctz(marks | 1U << length) - has_mark;
    size_t count = length - has_mark - negative;
    if (count == 0 || length == 16 || (marks & (marks - 1)) || (start[length] | ' ') == 'e')
        return any_plain_number(start, text, mark, value);

    /* Both parts are loaded to end at the right, and the whole part closes up over the mark. */
    const char *last = start + length - 16;
    __m128i joined =
        _mm_or_si128(_mm_and_si128(last_bytes(decimals), load_bytes(last)),
                     _mm_andnot_si128(last_bytes(decimals), load_bytes(last - has_mark)));
    __m128i digits = _mm_and_si128(_mm_sub_epi8(joined, _mm_set1_epi8('0')), last_bytes(count));
    *value = short_number(join_digits(digits), decimals, negative);
    return start + length;
}

#else
#define plain_number any_plain_number
#endif
