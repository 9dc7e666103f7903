#include "server/jobs/jobs.h"

#include "server/base/clock.h"
#include "server/jobs/packer.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    PACK_AFTER_IDLE_SECONDS = 600,
    REST_FACTOR = 4
};

struct runner {
    struct db *db;
    const struct duty *duty;
    bool is_background;
    atomic_bool stopping;
    sem_t wake;
    pthread_t thread;
};

/* Sleeps, unless the runner is being stopped. */
static void rest(struct runner *runner, int64_t duration_ms)
{
    int64_t end_ms = clock_ms() + duration_ms;
    if (!runner->stopping)
        sem_clockwait(&runner->wake, CLOCK_MONOTONIC,
                      &(struct timespec){end_ms / 1000, end_ms % 1000 * 1000000});
}

/*
 * Repeats an SQL function that does a little of its job, and returns whether there may be more. In
 * the background it rests after each step, which leaves most of the database's time to players.
 */
static bool run_steps(struct runner *runner, const char *function, struct db_value arguments)
{
    while (!runner->stopping) {
        int64_t start_ms = clock_ms();
        if (db_call(runner->db, function, arguments) != DB_OK)
            return false;
        if (!db_get_number(runner->db, function))
            break;
        if (runner->is_background)
            rest(runner, REST_FACTOR * (clock_ms() - start_ms) + 1);
    }
    return true;
}

/* What an operator started and is waiting for. One job's failure doesn't hold up the others. */
static bool run_requested(struct runner *runner)
{
    struct db_value any_game = DB_ROW(db_text(NULL));
    bool succeeded = run_steps(runner, "rollback_step", any_game);
    return run_steps(runner, "catch_up_step", any_game) && succeeded;
}

static bool run_upkeep(struct runner *runner)
{
    static const char *const functions[] = {"expire_upload", "expire_deleted_slot",
                                            "expire_dead_run", "expire_short_lived", "survey_step"};
    bool succeeded = true;
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++)
        succeeded &= run_steps(runner, functions[i], db_record(NULL, 0));
    struct codec *codec = codec_create();
    int idle_seconds = runner->is_background ? PACK_AFTER_IDLE_SECONDS : 0;
    succeeded &= codec && packer_run(runner->db, codec, idle_seconds, &runner->stopping);
    codec_free(codec);
    return succeeded;
}

/* Each has a thread, so that a long pack never keeps an operator waiting. */
static const struct duty {
    bool (*run)(struct runner *runner);
    int interval_ms;
} duties[] = {{run_requested, 2000}, {run_upkeep, 30000}};
enum {
    DUTY_COUNT = sizeof duties / sizeof *duties
};

struct jobs {
    size_t count;
    struct runner runners[DUTY_COUNT];
};

static void *run_rounds(void *argument)
{
    struct runner *runner = argument;
    /* Players come first. On Linux a priority belongs to the thread. */
    setpriority(PRIO_PROCESS, (id_t)gettid(), 10);
    for (rest(runner, runner->duty->interval_ms); !runner->stopping;) {
        runner->duty->run(runner);
        db_forget(runner->db);
        rest(runner, runner->duty->interval_ms);
    }
    return NULL;
}

struct jobs *jobs_start(const char *database_url)
{
    struct jobs *jobs = calloc(1, sizeof *jobs);
    for (; jobs && jobs->count < DUTY_COUNT; jobs->count++) {
        struct runner *runner = &jobs->runners[jobs->count];
        runner->db = db_create(database_url);
        runner->duty = &duties[jobs->count];
        runner->is_background = true;
        sem_init(&runner->wake, 0, 0);
        if (!runner->db || pthread_create(&runner->thread, NULL, run_rounds, runner) != 0) {
            db_free(runner->db);
            jobs_stop(jobs);
            return NULL;
        }
    }
    return jobs;
}

void jobs_stop(struct jobs *jobs)
{
    for (size_t i = 0; jobs && i < jobs->count; i++) {
        struct runner *runner = &jobs->runners[i];
        runner->stopping = true;
        sem_post(&runner->wake);
        pthread_join(runner->thread, NULL);
        sem_destroy(&runner->wake);
        db_free(runner->db);
    }
    free(jobs);
}

bool jobs_run_now(const char *database_url)
{
    struct runner runner = {.db = db_create(database_url)};
    bool succeeded = runner.db != NULL;
    for (size_t i = 0; runner.db && i < DUTY_COUNT; i++)
        succeeded &= duties[i].run(&runner);
    db_free(runner.db);
    return succeeded;
}
