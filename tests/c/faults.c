/* Preloaded into the program, this makes one allocation or one write fail.
 *
 * FAULT_KIND is "allocation" or "write", and FAULT_AT counts such calls from 1. That call's stack
 * goes to standard error. The file FAULT_LOG gets the number of blocks in use at the end, then a
 * hash of each call's stack, in 8 bytes each. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): glibc's own */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);
void *__libc_memalign(size_t alignment, size_t size);
void __libc_free(void *block);
void __libc_freeres(void);
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

enum { MOST_CALLS = 1 << 20, FRAMES = 12, FIRST_DOUBLING = 32 };
enum { PAGE = 4096 }; /* a place within one is the same in every run */

static bool started, of_writes, parsing;
static size_t failing_call, calls;
static uint64_t record[1 + MOST_CALLS];
static uint64_t *const blocks = record;

__attribute__((constructor)) static void start(void) {
    const char *kind = getenv("FAULT_KIND");
    const char *at = getenv("FAULT_AT");
    void *frame;
    backtrace(&frame, 1); /* its first call allocates */
    of_writes = kind && strcmp(kind, "write") == 0;
    failing_call = at ? strtoul(at, NULL, 10) : 0;
    started = true;
}

__attribute__((destructor)) static void finish(void) {
    const char *path = getenv("FAULT_LOG");
    const int log = path ? open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600) : -1;
    __libc_freeres(); /* its caches are no leak */
    syscall(SYS_write, log, record, (1 + (failing_call ? 0 : calls)) * sizeof *record);
}

/* Jansson 2.14 does not notice when it cannot double its buffer for a token, and that cannot be
 * mended from outside. So those allocations are spared. */
json_t *json_loadb(const char *buffer, size_t buflen, size_t flags, json_error_t *error) {
    json_t *(*parse)(const char *, size_t, size_t, json_error_t *);
    *(void **)&parse = dlsym(RTLD_NEXT, "json_loadb");
    parsing = true;
    json_t *json = parse(buffer, buflen, flags, error);
    parsing = false;
    return json;
}

json_t *json_loads(const char *input, size_t flags, json_error_t *error) {
    return json_loadb(input, strlen(input), flags, error);
}

static bool is_spared(size_t size) {
    return parsing && size >= FIRST_DOUBLING && !(size & (size - 1));
}

static bool fails(bool is_write) {
    if (!started || is_write != of_writes || calls == MOST_CALLS)
        return false;
    void *frames[FRAMES];
    calls++;
    for (int depth = failing_call ? 0 : backtrace(frames, FRAMES); depth > 0; depth--)
        record[calls] = record[calls] * 1000003 + (uintptr_t)frames[depth - 1] % PAGE;
    if (calls != failing_call)
        return false;
    backtrace_symbols_fd(frames, backtrace(frames, FRAMES), STDERR_FILENO);
    errno = is_write ? ENOSPC : ENOMEM;
    return true;
}

static void *counted(void *block) {
    *blocks += block != NULL;
    return block;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
void *malloc(size_t size) {
    return !is_spared(size) && fails(false) ? NULL : counted(__libc_malloc(size));
}

void *calloc(size_t count, size_t size) {
    return fails(false) ? NULL : counted(__libc_calloc(count, size));
}

void *aligned_alloc(size_t alignment, size_t size) {
    return fails(false) ? NULL : counted(__libc_memalign(alignment, size));
}

void *realloc(void *block, size_t size) {
    return !block ? malloc(size) : fails(false) ? NULL : __libc_realloc(block, size);
}

void free(void *block) {
    *blocks -= block != NULL;
    __libc_free(block);
}

ssize_t write(int descriptor, const void *bytes, size_t size) {
    return fails(true) ? -1 : syscall(SYS_write, descriptor, bytes, size);
}

ssize_t pwrite(int descriptor, const void *bytes, size_t size, off_t offset) {
    return fails(true) ? -1 : syscall(SYS_pwrite64, descriptor, bytes, size, offset);
}

int fsync(int descriptor) {
    return fails(true) ? -1 : (int)syscall(SYS_fsync, descriptor);
}

int fdatasync(int descriptor) {
    return fails(true) ? -1 : (int)syscall(SYS_fdatasync, descriptor);
}

int rename(const char *from, const char *to) {
    return fails(true) ? -1 : renameat(AT_FDCWD, from, AT_FDCWD, to);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
