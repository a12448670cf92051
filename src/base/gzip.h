/* Packing bytes as gzip. */
#pragma once

#include "base/buffer.h"

/* Replaces the content by a whole gzip member. Members in a row make one file (RFC 1952). */
void gzip_pack(Buffer *buffer);
