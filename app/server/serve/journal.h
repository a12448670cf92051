/* The labelled rows that were acknowledged: a file with a line of JSON for each message. */
#pragma once

#include "store.h"

#include <jansson.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

typedef struct {
    FILE *file; /* read through this, and written through its descriptor */
    Path path;
    size_t most_bytes;
    pthread_mutex_t lock; /* over writing */
    json_t *digests;      /* of the rows of each Idempotency-Key */
    bool is_broken;       /* a failed write could not be taken back */
    atomic_size_t bytes, rows;
    size_t bytes_read;
} Journal;

typedef struct {
    const char *key;  /* or NULL */
    const char *rows; /* a JSON list */
    size_t count;
    bool is_taught; /* it was learnt at once, with its own settings */
} Entry;

typedef enum {
    ENTRY_STORED,
    ENTRY_REPEATED,
    ENTRY_KEY_REUSED,
    ENTRY_NO_ROOM,
    ENTRY_FAILED
} Outcome;

/* Drops a last line that a crash left unfinished. Without a folder the file is a temporary one. */
bool journal_open(Journal *journal, const Store *store, size_t most_bytes, netling_error *error);
void journal_close(Journal *journal);

/* ENTRY_STORED and ENTRY_REPEATED mean that the rows are on disk. Other outcomes fill in `error`.
 */
Outcome journal_add(Journal *journal, const Entry *entry, netling_error *error);

/* For one reader: the next line, with its "rows" and "taught". NULL once all have been read. */
json_t *journal_next(Journal *journal);
