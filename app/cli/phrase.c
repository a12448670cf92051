/* Numbers and lists as people read them. */
#include "phrase.h"

#include <math.h>
#include <stdarg.h>
#include <string.h>

enum { LIST_WIDTH = 60 };

Phrase phrase(const char *format, ...) {
    Phrase result;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

Phrase whole_number(double value) {
    if (!isfinite(value))
        return phrase("-");
    Phrase digits = phrase("%.0f", fabs(value)), grouped = {""};
    char *end = grouped.text;
    if (round(value) < 0)
        *end++ = '-';
    for (const char *digit = digits.text; *digit; digit++) {
        if (digit > digits.text && strlen(digit) % 3 == 0)
            *end++ = ',';
        *end++ = *digit;
    }
    return grouped;
}

Phrase figure(double value) {
    double size = fabs(value);
    if (!isfinite(size) || size == 0 || (size >= 999.95 && size < 1e12))
        return whole_number(value);
    return phrase("%#.4g", value);
}

Phrase percentage(double share) {
    if (isnan(share))
        return phrase("-");
    if (share > 0 && share < 0.0005)
        return phrase("<0.1%%");
    if (share < 1 && share >= 0.9995)
        return phrase(">99.9%%");
    return phrase("%.1f%%", 100 * share);
}

Phrase duration(double seconds) {
    double whole = round(seconds);
    if (isnan(seconds))
        return phrase("-");
    if (seconds < 0.0995)
        return phrase("%.2g ms", 1000 * seconds);
    if (whole < 10)
        return phrase("%.2g s", seconds);
    if (whole < 60)
        return phrase("%.0f s", whole);
    if (whole < 3600)
        return phrase("%.0f min %.0f s", floor(whole / 60), fmod(whole, 60));
    return phrase("%.0f h %.0f min", floor(whole / 3600), floor(fmod(whole, 3600) / 60));
}

Phrase counted(double count, const char *noun) {
    return phrase("%s %s%s", whole_number(count).text, noun, count == 1 ? "" : "s");
}

Phrase listed(const json_t *names) {
    Phrase list = {""};
    size_t count = json_array_size(names);
    for (size_t i = 0; i < count; i++) {
        const char *name = json_string_value(json_array_get(names, i));
        if (i > 0 && i + 1 < count && text_width(list.text) > LIST_WIDTH)
            return phrase("%s and %s more", list.text, whole_number((double)(count - i)).text);
        const char *joint = i + 1 < count ? ", " : " and ";
        list = phrase("%s%s%s", list.text, i > 0 ? joint : "", name ? name : "");
    }
    return list;
}

const char *bar_of_height(double height) {
    static const char *const BARS[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    return BARS[lround(7 * fmin(fmax(height, 0), 1))];
}
