/* Work that arrives in order, is done on all threads, and leaves in the same order. */
#include "base/pipeline.h"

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

static void deliver_piece(Run *run, size_t worker, Piece *piece) {
    pthread_mutex_lock(&run->delivering);
    while (run->delivered != piece->turn)
        pthread_cond_wait(&run->turn_passed, &run->delivering);
    if (!run->failed && piece->sound && run->pipeline->deliver)
        piece->sound = run->pipeline->deliver(run->pipeline->context, worker, &piece->error);
    if (!run->failed && !piece->sound) {
        run->failed = true;
        if (run->error)
            *run->error = piece->error;
    }
    run->delivered++;
    pthread_cond_broadcast(&run->turn_passed);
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
    pool_run(pool, pool_size(pool), work_until_drained, &run);
    pthread_cond_destroy(&run.turn_passed);
    pthread_mutex_destroy(&run.delivering);
    pthread_mutex_destroy(&run.taking);
    return !run.failed;
}
