/* A file or standard input as UTF-8 bytes. zlib passes on unchanged what is not gzip. */
#include "base/input.h"

#include "base/file.h"

#include <errno.h>
#include <iconv.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

/* Tables shrink 3 to 30 times; gzip can reach 1,030. Small files may do as they like. */
enum { MOST_GROWTH = 500, ALWAYS_UNPACKED = 256 << 20 };
enum { DECODED_AT_ONCE = 1 << 16, MOST_UTF8_PER_BYTE = 12 };

struct Input {
    const char *path;
    gzFile file;
    double file_size;
    size_t unpacked;
    bool decodes, undecodable;
    iconv_t decoder;
    Buffer undecoded;
};

static bool open_decoder(Input *input, const char *encoding, netling_error *error) {
    input->decoder = iconv_open("UTF-8", encoding);
    input->decodes = (intptr_t)input->decoder != -1;
    return input->decodes ||
           fail(error, NETLING_BAD_OPTION,
                "--encoding %s is not known; `iconv -l` lists the names, such as windows-1252",
                encoding);
}

static bool open_file(Input *input, netling_error *error) {
    int descriptor = file_open(input->path, error);
    if (descriptor < 0)
        return false;
    struct stat status;
    bool sized = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) && status.st_size;
    input->file_size = sized ? (double)status.st_size : NAN;
    input->file = gzdopen(descriptor, "rb");
    if (!input->file)
        close(descriptor);
    return input->file || fail_memory(error);
}

Input *input_open(const char *path, const char *encoding, netling_error *error) {
    Input *input = calloc(1, sizeof *input);
    if (!input) {
        fail_memory(error);
        return NULL;
    }
    input->path = path;
    if ((!encoding || open_decoder(input, encoding, error)) && open_file(input, error))
        return input;
    input_close(input);
    return NULL;
}

static bool unpack(Input *input, Buffer *buffer, size_t size, netling_error *error) {
    char *room = buffer_room(buffer, size);
    if (!room)
        return fail_memory(error);
    size_t got = gzfread(room, 1, size, input->file);
    buffer->size += got;
    input->unpacked += got;

    int status = Z_OK;
    gzerror(input->file, &status);
    Place place = {.file = input->path};
    if (status == Z_ERRNO)
        return errno == EINTR ? fail_cancelled(error) : fail_system(error, "read", input->path);
    if (status == Z_MEM_ERROR)
        return fail_memory(error);
    if (status != Z_OK)
        return fail_at(error, NETLING_BAD_DATA, place, "the gzip data is cut short or damaged");
    z_off_t packed = input->unpacked > ALWAYS_UNPACKED ? gzoffset(input->file) : -1;
    if (packed >= 0 && input->unpacked / MOST_GROWTH > (size_t)packed)
        return fail_at(error, NETLING_BAD_DATA, place,
                       "it unpacks to over %d times its size, which is the limit; if it really is "
                       "a table, unpack it first",
                       MOST_GROWTH);
    return true;
}

/* The first bytes of a character that is cut off wait in `undecoded` for the rest. */
static bool decode(Input *input, Buffer *buffer, bool last, netling_error *error) {
    char *from = input->undecoded.bytes;
    size_t left = input->undecoded.size;
    size_t space = left * MOST_UTF8_PER_BYTE;
    char *to = buffer_room(buffer, space);
    if (!to)
        return fail_memory(error);
    bool stopped = iconv(input->decoder, &from, &left, &to, &space) == (size_t)-1;
    input->undecodable = stopped && (errno != EINVAL || last);
    if (last && !stopped)
        iconv(input->decoder, NULL, NULL, &to, &space);
    buffer->size = (size_t)(to - buffer->bytes);
    if (input->undecodable)
        buffer_add_byte(buffer, '\0');
    memmove(input->undecoded.bytes, from, left);
    input->undecoded.size = left;
    return buffer_ok(buffer, error);
}

bool input_read(Input *input, Buffer *buffer, size_t size, netling_error *error) {
    if (!input->decodes)
        return unpack(input, buffer, size, error);
    size_t goal = buffer->size + size;
    for (bool last = false; buffer->size < goal && !last && !input->undecodable;) {
        if (!unpack(input, &input->undecoded, DECODED_AT_ONCE, error))
            return false;
        last = gzeof(input->file);
        if (!decode(input, buffer, last, error))
            return false;
    }
    return true;
}

double input_fraction(const Input *input) {
    return (double)gzoffset(input->file) / input->file_size;
}

void input_close(Input *input) {
    if (!input)
        return;
    if (input->file)
        gzclose(input->file);
    if (input->decodes)
        iconv_close(input->decoder);
    buffer_free(&input->undecoded);
    free(input);
}
