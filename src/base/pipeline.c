/* Work that arrives in order, is done on all threads, and leaves in the same order. */
#include "base/pipeline.h"

#include <stdlib.h>

typedef struct {
    const Pipeline *pipeline;
    netling_error *error;
    atomic_bool failed;

    pthread_mutex_t taking;
    size_t taken;
    bool drained;

    pthread_mutex_t delivering;
    pthread_cond_t turn_passed;
    size_t delivered;
    size_t spares;
    size_t *spare_turns; /* of the piece that each worker has set aside; 0 for none */
} Run;

typedef struct {
    size_t turn;
    bool sound;
    netling_error error;
} Piece;

/* A piece that could not be taken still gets a turn, at which to report that. */
static bool take_piece(Run *run, size_t worker, Piece *piece) {
    bool got = false;
    pthread_mutex_lock(&run->taking);
    if (!run->drained && !run->failed) {
        piece->sound = run->pipeline->take(run->pipeline->context, worker, &got, &piece->error);
        piece->turn = run->taken++;
        run->drained = !got || !piece->sound;
        got |= !piece->sound;
    }
    pthread_mutex_unlock(&run->taking);
    return got;
}

/* Only the holder of the turn is ever here, so it needs no lock. */
static void hand_over(Run *run, size_t place, Piece *piece) {
    pthread_mutex_unlock(&run->delivering);
    if (!run->failed && piece->sound && run->pipeline->deliver)
        piece->sound = run->pipeline->deliver(run->pipeline->context, place, &piece->error);
    if (!run->failed && !piece->sound) {
        run->failed = true;
        if (run->error)
            *run->error = piece->error;
    }
    pthread_mutex_lock(&run->delivering);
    run->delivered++;
    pthread_cond_broadcast(&run->turn_passed);
}

static bool deliver_one_spare(Run *run) {
    for (size_t spare = 0; spare < run->spares; spare++) {
        if (run->spare_turns[spare] == run->delivered) {
            hand_over(run, run->spares + spare, &(Piece){.sound = true});
            run->spare_turns[spare] = 0;
            return true;
        }
    }
    return false;
}

static bool can_set_aside(const Run *run, size_t worker, const Piece *piece) {
    return run->spares && piece->sound && !run->spare_turns[worker];
}

static void deliver_piece(Run *run, size_t worker, Piece *piece) {
    pthread_mutex_lock(&run->delivering);
    while (run->delivered != piece->turn && !can_set_aside(run, worker, piece))
        pthread_cond_wait(&run->turn_passed, &run->delivering);
    if (run->delivered == piece->turn) {
        hand_over(run, worker, piece);
        while (deliver_one_spare(run))
            continue;
    } else {
        run->pipeline->set_aside(run->pipeline->context, worker);
        run->spare_turns[worker] = piece->turn;
    }
    pthread_mutex_unlock(&run->delivering);
}

static void work_until_drained(void *context, size_t index, size_t worker) {
    (void)index;
    Run *run = context;
    for (Piece piece; take_piece(run, worker, &piece);) {
        if (piece.sound)
            piece.sound = run->pipeline->work(run->pipeline->context, worker, &piece.error);
        deliver_piece(run, worker, &piece);
        if (run->pipeline->prepare)
            run->pipeline->prepare(run->pipeline->context, worker);
    }
}

bool pipeline_run(const Pipeline *pipeline, Pool *pool, netling_error *error) {
    Run run = {.pipeline = pipeline,
               .error = error,
               .taking = PTHREAD_MUTEX_INITIALIZER,
               .delivering = PTHREAD_MUTEX_INITIALIZER,
               .turn_passed = PTHREAD_COND_INITIALIZER};
    run.spare_turns = pipeline->set_aside ? calloc(pool_size(pool), sizeof(size_t)) : NULL;
    run.spares = run.spare_turns ? pool_size(pool) : 0;
    pool_run(pool, pool_size(pool), work_until_drained, &run);
    free(run.spare_turns);
    pthread_cond_destroy(&run.turn_passed);
    pthread_mutex_destroy(&run.delivering);
    pthread_mutex_destroy(&run.taking);
    return !run.failed;
}
