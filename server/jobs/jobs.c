#include "server/jobs/jobs.h"

#include "server/base/background.h"
#include "server/base/clock.h"
#include "server/jobs/packer.h"

#include <stdlib.h>

enum {
    PACK_AFTER_IDLE_SECONDS = 600,
    JOB_TURN_MS = 1000,
    REST_FACTOR = 4
};

struct runner {
    struct db *db;
    const struct duty *duty;
    bool is_background;
    struct background background;
};

/*
 * Repeats an SQL function that does a little of its job, and returns whether there may be more. In
 * the background it rests after each step, which leaves most of the database's time to players.
 */
static bool run_steps(struct runner *runner, const char *function, struct db_value arguments,
                      int64_t end_ms)
{
    while (!runner->background.stopping && clock_ms() < end_ms) {
        int64_t start_ms = clock_ms();
        if (db_call(runner->db, function, arguments) != DB_OK)
            return false;
        if (!db_get_number(runner->db, function))
            break;
        if (runner->is_background)
            background_rest(&runner->background, REST_FACTOR * (clock_ms() - start_ms) + 1);
    }
    return true;
}

/*
 * What someone started and is waiting for. The jobs take turns until all have finished, so neither
 * a long one nor a failure holds up the others.
 */
static bool run_requested(struct runner *runner)
{
    struct db_value any_game = DB_ROW(db_text(NULL));
    const struct {
        const char *function;
        struct db_value arguments;
    } jobs[] = {{"rollback_step", any_game},
                {"deletion_step", any_game},
                {"discards_step", db_record(NULL, 0)},
                {"search_backlog_step", db_record(NULL, 0)},
                {"catch_up_step", any_game}};
    bool succeeded = true;
    for (bool has_more = true; has_more && succeeded;) {
        has_more = false;
        for (size_t i = 0; i < sizeof jobs / sizeof *jobs; i++) {
            int64_t end_ms = clock_ms() + JOB_TURN_MS;
            succeeded &= run_steps(runner, jobs[i].function, jobs[i].arguments, end_ms);
            has_more |= clock_ms() >= end_ms;
        }
    }
    return succeeded;
}

static bool run_upkeep(struct runner *runner)
{
    static const char *const functions[] = {"expire_upload", "expire_deleted_slot",
                                            "expire_dead_run", "expire_short_lived", "survey_step"};
    bool succeeded = true;
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++)
        succeeded &= run_steps(runner, functions[i], db_record(NULL, 0), INT64_MAX);
    struct codec *codec = codec_create();
    int idle_seconds = runner->is_background ? PACK_AFTER_IDLE_SECONDS : 0;
    succeeded &= codec && packer_run(runner->db, codec, idle_seconds, &runner->background.stopping);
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

static void run_rounds(void *context)
{
    struct runner *runner = context;
    while (background_rest(&runner->background, runner->duty->interval_ms)) {
        runner->duty->run(runner);
        db_forget(runner->db);
    }
}

struct jobs *jobs_start(const char *database_url)
{
    struct jobs *jobs = calloc(1, sizeof *jobs);
    for (; jobs && jobs->count < DUTY_COUNT; jobs->count++) {
        struct runner *runner = &jobs->runners[jobs->count];
        runner->db = db_create(database_url);
        runner->duty = &duties[jobs->count];
        runner->is_background = true;
        if (!runner->db || !background_start(&runner->background, run_rounds, runner)) {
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
        background_stop(&runner->background);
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
