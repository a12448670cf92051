/* Packing bytes as gzip. */
#include "base/gzip.h"

#include <limits.h>
#include <zlib.h>

enum { GZIP_WINDOW_BITS = 15 + 16, MEMORY_LEVEL = 8 };

void gzip_pack(Buffer *buffer) {
    z_stream stream = {.next_in = (Bytef *)buffer->bytes, .avail_in = (uInt)buffer->size};
    Buffer packed = {.failed = true};
    if (!buffer->failed && buffer->size < UINT_MAX / 2 &&
        deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW_BITS, MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) == Z_OK) {
        stream.avail_out = (uInt)deflateBound(&stream, buffer->size);
        stream.next_out = (Bytef *)buffer_room(&packed, stream.avail_out);
        packed.failed = deflate(&stream, Z_FINISH) != Z_STREAM_END;
        packed.size = stream.total_out;
        deflateEnd(&stream);
    }
    buffer_free(buffer);
    *buffer = packed;
}
