/* Plain numbers of any length. Those of up to 19 digits, as NumPy and R write them, are quick. */
#include "table/plain_number.h"

#include "base/number.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the first digit is the lowest byte");

enum { MOST_DIGITS = 19, MOST_DECIMALS = 27 /* 5^27 is the last power to fit in 64 bits */ };

static const uint64_t FIVES[MOST_DECIMALS + 1] = {1,
                                                  5,
                                                  25,
                                                  125,
                                                  625,
                                                  3125,
                                                  15625,
                                                  78125,
                                                  390625,
                                                  1953125,
                                                  9765625,
                                                  48828125,
                                                  244140625,
                                                  1220703125,
                                                  6103515625U,
                                                  30517578125U,
                                                  152587890625U,
                                                  762939453125U,
                                                  3814697265625U,
                                                  19073486328125U,
                                                  95367431640625U,
                                                  476837158203125U,
                                                  2384185791015625U,
                                                  11920928955078125U,
                                                  59604644775390625U,
                                                  298023223876953125U,
                                                  1490116119384765625U,
                                                  7450580596923828125U};

static double power_of_two(int exponent) {
    uint64_t bits = (uint64_t)(exponent + 1023) << 52;
    double power = 0;
    memcpy(&power, &bits, sizeof power);
    return power;
}

/* digits / 10^decimals is digits / 5^decimals / 2^decimals. The quotient gets over 60 bits, and its
 * last one records any remainder, so that converting it rounds as the exact value would. */
static double divide_exactly(uint64_t digits, size_t decimals) {
    if (!digits)
        return 0;
    int raised = __builtin_clzll(digits);
    int lowered = __builtin_clzll(FIVES[decimals]);
    uint64_t divisor = FIVES[decimals] << lowered;
    __uint128_t dividend = (__uint128_t)(digits << raised) << 62;
    uint64_t quotient = (uint64_t)(dividend / divisor);
    quotient |= (uint64_t)dividend != quotient * divisor;
    return (double)(int64_t)quotient * power_of_two(lowered - raised - 62 - (int)decimals);
}

/* Appends eight digits at once, if the next eight bytes are digits. */
static bool append_eight(const char *at, uint64_t *digits) {
    const uint64_t each = 0x0101010101010101U;
    uint64_t bytes = 0;
    memcpy(&bytes, at, sizeof bytes);
    bytes ^= '0' * each;
    if (((bytes + (0x80 - 10) * each) | bytes) & 0x80 * each)
        return false;
    bytes = (bytes * 10 + (bytes >> 8)) & 0x00ff00ff00ff00ffU;
    bytes = (bytes * 100 + (bytes >> 16)) & 0x0000ffff0000ffffU;
    *digits = *digits * 100000000 + (uint32_t)(bytes * 10000 + (bytes >> 32));
    return true;
}

/* `digits` wraps beyond 19 of them. */
static const char *append_digits(const char *at, uint64_t *digits) {
    for (; is_digit(*at); at++)
        *digits = *digits * 10 + (uint64_t)(*at - '0');
    return at;
}

/* Zeros before the first other digit take no room. */
static bool digits_fit(const char *at, size_t count) {
    for (; count > MOST_DIGITS && (*at == '0' || !is_digit(*at)); at++)
        count -= *at == '0';
    return count <= MOST_DIGITS;
}

/* Takes it off `decimals`, which wraps if it would be negative. */
static const char *apply_exponent(const char *at, uint64_t *decimals) {
    const char *first = at + 1 + (at[1] == '-' || at[1] == '+');
    uint64_t exponent = 0;
    const char *stop = append_digits(first, &exponent);
    *decimals = at[1] == '-' ? *decimals + exponent : *decimals - exponent;
    return stop > first && stop - first <= 3 ? stop : NULL;
}

const char *any_plain_number(const char *start, Text text, char mark, double *value) {
    bool negative = *start == '-';
    uint64_t digits = 0;
    uint64_t decimals = 0;
    const char *at = append_digits(start + negative, &digits);
    size_t count = (size_t)(at - start) - negative;
    if (*at == mark) {
        const char *first = ++at;
        while (text_end(text) - at > 8 && append_eight(at, &digits))
            at += 8;
        at = append_digits(at, &digits);
        decimals = (uint64_t)(at - first);
        count += decimals;
    }
    if (count == 0)
        return NULL;
    if (*at == 'e' || *at == 'E')
        at = apply_exponent(at, &decimals);
    if (!at || decimals > MOST_DECIMALS || !digits_fit(start, count))
        return mark == '.' ? number_scan(start, text_end(text), value) : NULL;
    if (count <= EXACT_DIGITS && decimals <= EXACT_DIGITS)
        *value = short_number(digits, decimals, negative);
    else
        *value = divide_exactly(digits, decimals) * short_number(1, 0, negative);
    return at;
}
