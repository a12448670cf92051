/* The labelled rows that were acknowledged. Each line is on disk before the next is begun, so only
 * the last can be unfinished. */
#include "journal.h"

#include "../fault.h"
#include "answer.h"
#include "hash.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define NAME "journal.jsonl"

/* NULL unless the line at `bytes_read` is whole; `is_last` says if nothing follows it. */
static json_t *read_line(Journal *journal, bool *is_last) {
    char *line = NULL;
    size_t room = 0;
    /* Flushing forgets bytes that were read ahead, which a failed write may have taken back. */
    fflush(journal->file);
    ssize_t size = fseeko(journal->file, (off_t)journal->bytes_read, SEEK_SET) == 0
                       ? getline(&line, &room, journal->file)
                       : -1;
    json_t *entry =
        size > 0 && line[size - 1] == '\n' ? json_loadb(line, (size_t)size, 0, NULL) : NULL;
    free(line);
    *is_last = !ferror(journal->file) && fgetc(journal->file) == EOF;
    if (json_array_size(json_object_get(entry, "rows"))) {
        journal->bytes_read += (size_t)size;
        return entry;
    }
    json_decref(entry);
    return NULL;
}

json_t *journal_next(Journal *journal) {
    return journal->bytes_read < journal->bytes ? read_line(journal, &(bool){0}) : NULL;
}

static bool recover(Journal *journal, netling_error *error) {
    bool is_last = false, ok = true;
    size_t lines = 0;
    for (json_t *entry; ok && (entry = read_line(journal, &is_last)); lines++) {
        const char *key = json_string_value(json_object_get(entry, "key"));
        json_t *digest = json_object_get(entry, "digest");
        ok = !key || !json_is_string(digest) || json_object_set(journal->digests, key, digest) == 0;
        journal->rows += json_array_size(json_object_get(entry, "rows"));
        json_decref(entry);
    }
    if (!ok)
        return fault_memory(error);
    if (!is_last)
        return fault(error, NETLING_BAD_DATA,
                     "%s, line %zu: it is damaged; correct or delete that line", journal->path.text,
                     lines + 1);
    journal->bytes = journal->bytes_read;
    journal->bytes_read = 0;
    const int descriptor = fileno(journal->file);
    return (ftruncate(descriptor, (off_t)journal->bytes) == 0 && fsync(descriptor) == 0) ||
           fault_system(error, "write", journal->path.text);
}

bool journal_open(Journal *journal, const Store *store, size_t most_bytes, netling_error *error) {
    *journal =
        (Journal){.path = store->path ? store_path(store, NAME) : (Path){"a temporary journal"},
                  .most_bytes = most_bytes,
                  .lock = PTHREAD_MUTEX_INITIALIZER,
                  .digests = json_object()};
    journal->file = store->path ? fopen(journal->path.text, "a+e") : tmpfile();
    if (!journal->file || fcntl(fileno(journal->file), F_SETFL, O_APPEND) != 0 ||
        (store->path && fsync(store->descriptor) != 0))
        return fault_system(error, "open", journal->path.text);
    return recover(journal, error);
}

void journal_close(Journal *journal) {
    if (journal->file)
        fclose(journal->file);
    json_decref(journal->digests);
}

static Outcome refuse_entry(Outcome outcome, netling_error *error, const char *reason) {
    fault(error, NETLING_SYSTEM, "%s", reason);
    return outcome;
}

static Outcome append(Journal *journal, const Entry *entry, const char *digest, const Bytes *line,
                      netling_error *error) {
    const int descriptor = fileno(journal->file);
    const json_t *known = entry->key ? json_object_get(journal->digests, entry->key) : NULL;
    if (known && strcmp(json_string_value(known), digest) == 0)
        return ENTRY_REPEATED;
    if (known)
        return refuse_entry(ENTRY_KEY_REUSED, error,
                            "this Idempotency-Key was used for other rows");
    if (journal->bytes + line->size > journal->most_bytes)
        return refuse_entry(ENTRY_NO_ROOM, error,
                            "the journal is full; restart with a larger --max-journal");
    if (journal->is_broken)
        return refuse_entry(ENTRY_FAILED, error,
                            "the journal cannot be written; restart the server");
    if (line->failed ||
        (entry->key && json_object_set_new(journal->digests, entry->key, json_string(digest)) != 0))
        return refuse_entry(ENTRY_FAILED, error, "out of memory");
    if (!write_fully(descriptor, line->start, line->size) || fdatasync(descriptor) != 0) {
        const Outcome outcome = errno == ENOSPC || errno == EFBIG ? ENTRY_NO_ROOM : ENTRY_FAILED;
        fault_system(error, "write", "the journal");
        journal->is_broken = ftruncate(descriptor, (off_t)journal->bytes) != 0;
        if (entry->key)
            json_object_del(journal->digests, entry->key);
        return outcome;
    }
    journal->rows += entry->count;
    journal->bytes += line->size;
    return ENTRY_STORED;
}

Outcome journal_add(Journal *journal, const Entry *entry, netling_error *error) {
    char digest[17];
    snprintf(digest, sizeof digest, "%016" PRIx64, hash_bytes(entry->rows, strlen(entry->rows)));
    Bytes line = {0};
    bytes_text(&line, entry->is_taught ? "{\"taught\":true," : "{");
    if (entry->key) {
        bytes_text(&line, "\"key\":");
        write_json_string(&line, entry->key);
        bytes_format(&line, ",\"digest\":\"%s\",", digest);
    }
    bytes_format(&line, "\"rows\":%s}\n", entry->rows);
    pthread_mutex_lock(&journal->lock);
    const Outcome outcome = append(journal, entry, digest, &line, error);
    pthread_mutex_unlock(&journal->lock);
    free(line.start);
    return outcome;
}
