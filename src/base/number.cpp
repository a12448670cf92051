// Numbers to and from text. C has no exact conversion that ignores the locale; C++17 has.
#include "base/number.h"

#include <charconv>
#include <cmath>
#include <cstring>

const char *number_scan(const char *text, const char *end, double *value) {
    if (end - text > 1 && text[0] == '+' && text[1] != '-')
        text++;
    std::from_chars_result result = std::from_chars(text, end, *value);
    return result.ec == std::errc() && std::isfinite(*value) ? result.ptr : nullptr;
}

bool number_parse(const char *text, double *value) {
    const char *end = text + std::strlen(text);
    return number_scan(text, end, value) == end;
}

char *number_write(char *text, double value) {
    return std::to_chars(text, text + NUMBER_TEXT_SIZE - 1, value).ptr;
}

char *number_write_float(char *text, float value) {
    return std::to_chars(text, text + NUMBER_TEXT_SIZE - 1, value).ptr;
}
