/* The thread pool's promises. The counts here are not atomic, so that the thread sanitizer sees
 * any lapse in the order between a job, its tasks and the next job. */
#include "base/pipeline.h"

#include "testing.h"

#include <sched.h>
#include <time.h>

enum { THREADS = 4, MOST_TASKS = 23, JOBS = 2000 };

typedef struct {
    size_t job;
    size_t sums[MOST_TASKS];
    size_t done_by[THREADS];
} Ledger;

static void enter(void *context, size_t index, size_t worker) {
    Ledger *ledger = context;
    ledger->sums[index] += ledger->job;
    ledger->done_by[worker]++;
}

static void check_jobs(Pool *pool) {
    Ledger ledger = {0};
    size_t expected[MOST_TASKS] = {0}, tasks = 0;
    for (ledger.job = 1; ledger.job <= JOBS; ledger.job++) {
        const size_t count = ledger.job % (MOST_TASKS + 1);
        pool_run(pool, count, enter, &ledger);
        for (size_t index = 0; index < count; index++, tasks++)
            expected[index] += ledger.job;
        assert_memory_equal(ledger.sums, expected, sizeof expected);
    }
    for (size_t worker = 0; worker < pool_size(pool); worker++)
        tasks -= ledger.done_by[worker];
    assert_int_equal(tasks, 0);
    pool_free(pool);
}

static void each_task_runs_once_and_on_a_worker_of_its_own(void **state) {
    (void)state;
    for (size_t threads = 1; threads <= THREADS; threads++)
        check_jobs(pool_new(threads, NULL));
}

typedef struct {
    atomic_size_t arrived;
    pthread_t threads[THREADS];
} Meeting;

/* No task can end until all have begun. */
static void meet(void *context, size_t index, size_t worker) {
    (void)index;
    Meeting *meeting = context;
    meeting->threads[worker] = pthread_self();
    meeting->arrived++;
    while (meeting->arrived < THREADS)
        sched_yield();
}

static void all_workers_run_at_once_even_after_sleeping(void **state) {
    (void)state;
    Pool *pool = pool_new(THREADS, NULL);
    for (size_t job = 0; job < 3; job++) {
        Meeting meeting = {0};
        pool_run(pool, THREADS, meet, &meeting);
        for (size_t worker = 0; worker < THREADS; worker++)
            assert_int_equal(pthread_equal(meeting.threads[worker], pthread_self()) != 0,
                             worker == 0);
        nanosleep(&(struct timespec){.tv_nsec = 30000000}, NULL);
    }
    pool_free(pool);
}

typedef struct {
    size_t taken, delivered, failing;
    size_t places[2 * THREADS];
    atomic_size_t set_aside;
    bool out_of_order;
} Belt;

static bool take_number(void *context, size_t worker, bool *got, netling_error *error) {
    (void)error;
    Belt *belt = context;
    belt->places[worker] = belt->taken;
    *got = belt->taken++ < JOBS;
    return true;
}

/* The first piece cannot end until another has been set aside. */
static bool dawdle(void *context, size_t worker, netling_error *error) {
    Belt *belt = context;
    while (belt->places[worker] == 0 && !belt->set_aside)
        sched_yield();
    return belt->places[worker] < belt->failing ||
           fail_at(error, NETLING_BAD_DATA, (Place){0}, "%zu", belt->places[worker]);
}

static void set_number_aside(void *context, size_t worker) {
    Belt *belt = context;
    belt->places[THREADS + worker] = belt->places[worker];
    belt->set_aside++;
}

static bool deliver_number(void *context, size_t place, netling_error *error) {
    (void)error;
    Belt *belt = context;
    belt->out_of_order |= belt->places[place] != belt->delivered++;
    return true;
}

static void pieces_set_aside_still_leave_in_order_up_to_the_first_failure(void **state) {
    (void)state;
    Pool *pool = pool_new(THREADS, NULL);
    for (size_t failing = 7; failing <= JOBS; failing += JOBS - 7) {
        Belt belt = {.failing = failing};
        netling_error error = {0};
        const Pipeline pipeline = {take_number, dawdle, deliver_number, &belt,
                                   .set_aside = set_number_aside};
        assert_int_equal(pipeline_run(&pipeline, pool, &error), failing == JOBS);
        assert_string_equal(error.message, failing == JOBS ? "" : "7");
        assert_int_equal(belt.delivered, failing);
        assert_false(belt.out_of_order);
    }
    pool_free(pool);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_task_runs_once_and_on_a_worker_of_its_own),
        cmocka_unit_test(all_workers_run_at_once_even_after_sleeping),
        cmocka_unit_test(pieces_set_aside_still_leave_in_order_up_to_the_first_failure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
