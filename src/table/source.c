/* A table file as UTF-8 text, handed out in runs of whole records. */
#include "table/source.h"

#include "base/arithmetic.h"
#include "base/options.h"
#include "table/capacity.h"

static const char BYTE_ORDER_MARK[] = "\ufeff";

static Text pending_text(const Source *source) {
    return (Text){source->pending.bytes, source->pending.size};
}

/* The last line gets a line end if it has none. */
static bool fill(Source *source, size_t size, netling_error *error) {
    Buffer *pending = &source->pending;
    if (!buffer_room(pending, 0))
        return fail_memory(error);
    if (source->ended || pending->size >= size)
        return true;
    if (!input_read(source->input, pending, size - pending->size, error))
        return false;
    source->ended = pending->size < size;
    if (source->ended && pending->size && !is_line_end(pending->bytes[pending->size - 1]))
        buffer_add_byte(pending, '\n');
    return buffer_ok(pending, error);
}

static bool skip_lines(Source *source, size_t count, netling_error *error) {
    enum { SKIPPED_AT_ONCE = 1 << 16 };
    for (Text text = {"", 1}; text.length && source->line <= count;) {
        if (!source_peek(source, SKIPPED_AT_ONCE, (Dialect){0}, &text, error))
            return false;
        Cursor cursor = cursor_on(text, source->line, (Dialect){0});
        while (cursor.at < cursor.end && cursor.line <= count)
            cursor_line(&cursor);
        source_drop(source, (size_t)(cursor.at - text.start));
    }
    return true;
}

static bool open_text(Source *source, const char *path, const netling_options *options,
                      Table *table, netling_error *error) {
    enum { FIRST_READ = 1 << 16 };
    const char *encoding = option_text(options, OPTION_ENCODING);
    table->source = text_copy(text_of(path), &table->arena);
    table->origin.format = "text";
    table->origin.encoding = encoding ? text_copy(text_of(encoding), &table->arena) : NULL;
    if (!arena_ok(&table->arena, error))
        return false;
    source->input = input_open(table->source, encoding, error);
    if (!source->input || !fill(source, FIRST_READ, error))
        return false;
    Text text = pending_text(source);
    table->origin.marked = text_skip(&text, BYTE_ORDER_MARK);
    if (table->origin.marked)
        source_drop(source, strlen(BYTE_ORDER_MARK));
    return true;
}

bool source_open(Source *source, const char *path, const netling_options *options, Table *table,
                 netling_error *error) {
    *source = (Source){.line = 1};
    if (!open_text(source, path, options, table, error))
        return false;
    source->name = table->source;
    return skip_lines(source, option_size(options, OPTION_SKIP), error);
}

void source_close(Source *source) {
    input_close(source->input);
    buffer_free(&source->pending);
}

bool source_peek(Source *source, size_t size, Dialect dialect, Text *text, netling_error *error) {
    for (;; size = size_min(2 * source->pending.size, MOST_ROW_BYTES)) {
        if (!fill(source, size, error))
            return false;
        *text = pending_text(source);
        if (source->ended)
            return true;
        text->length -= text_end(*text)[-1] == '\r'; /* an LF may follow */
        *text = dialect.separator ? whole_records(*text, dialect) : whole_lines(*text);
        if (text->length)
            return true;
        if (source->pending.size >= MOST_ROW_BYTES)
            return fail_at(error, NETLING_BAD_DATA, (Place){source->name, source->line, NULL},
                           "the row is longer than the limit of %d MB; is a closing quote missing?",
                           MOST_ROW_BYTES >> 20);
    }
}

void source_drop(Source *source, size_t size) {
    Buffer *pending = &source->pending;
    source->line += count_lines((Text){pending->bytes, size});
    pending->size -= size;
    memmove(pending->bytes, pending->bytes + size, pending->size);
}

/* The two buffers change places, so that only the start of the next record is copied. */
bool source_take(Source *source, size_t size, Buffer *taken, netling_error *error) {
    Buffer all = source->pending;
    source->pending = *taken;
    source->pending.size = 0;
    buffer_add(&source->pending, all.bytes + size, all.size - size);
    *taken = all;
    taken->size = size;
    source->line += count_lines((Text){all.bytes, size});
    return buffer_ok(&source->pending, error);
}

double source_fraction(const Source *source) {
    return input_fraction(source->input);
}

bool source_check(const Source *source, Text text, size_t line, netling_error *error) {
    size_t valid = text_valid_length(text);
    if (valid == text.length)
        return true;
    Place place = {source->name, line + count_lines((Text){text.start, valid}), NULL};
    return fail_at(error, NETLING_BAD_DATA, place,
                   "byte 0x%02X does not fit the encoding. If this is a text table, save it as "
                   "UTF-8, or name its encoding: --encoding windows-1252 is usual from Excel, and "
                   "--encoding utf-16 for \"Unicode text\"",
                   (unsigned char)text.start[valid]);
}
