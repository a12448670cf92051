/* Writing the fields of a Protocol Buffers message. */
#include "exchange/protobuf.h"

enum { WIRE_INTEGER = 0, WIRE_BYTES = 2 };

static void put_varint(Buffer *message, uint64_t value) {
    for (; value >= 0x80; value >>= 7)
        buffer_add_byte(message, (char)(value | 0x80));
    buffer_add_byte(message, (char)value);
}

void put_integer(Buffer *message, unsigned field, int64_t value) {
    put_varint(message, field << 3 | WIRE_INTEGER);
    put_varint(message, (uint64_t)value);
}

void put_bytes(Buffer *message, unsigned field, const void *bytes, size_t size) {
    put_varint(message, field << 3 | WIRE_BYTES);
    put_varint(message, size);
    buffer_add(message, bytes, size);
}

void put_text(Buffer *message, unsigned field, const char *text) {
    put_bytes(message, field, text, strlen(text));
}

void put_message(Buffer *message, unsigned field, Buffer *inner) {
    put_bytes(message, field, inner->bytes, inner->size);
    message->failed |= inner->failed;
    buffer_free(inner);
    *inner = (Buffer){0};
}
