#include "server/jobs/jobs.h"

#include "server/jobs/packer.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    ROUND_INTERVAL_SECONDS = 30,
    PACK_AFTER_IDLE_SECONDS = 600
};

/* SQL functions that do a little of their job, and return whether there may be more. */
static const char *const stepwise_jobs[] = {
    "expire_upload",
    "expire_deleted_slot",
    "expire_short_lived",
};

struct jobs {
    const char *database_url;
    pthread_t thread;
    atomic_bool stopping;
    sem_t wake;
};

static bool run_steps(struct db *db, const char *function, const atomic_bool *stopping)
{
    do {
        if (db_call(db, function, db_record(NULL, 0)) != DB_OK)
            return false;
    } while (db_get_number(db, function) && !*stopping);
    return true;
}

static bool run_round(const char *database_url, int idle_seconds, const atomic_bool *stopping)
{
    struct db *db = db_create(database_url);
    struct codec *codec = codec_create();
    bool succeeded = db && codec;
    if (succeeded) {
        /* One job's failure doesn't hold up the others. */
        for (size_t i = 0; i < sizeof stepwise_jobs / sizeof *stepwise_jobs; i++)
            succeeded &= run_steps(db, stepwise_jobs[i], stopping);
        succeeded &= packer_run(db, codec, idle_seconds, stopping);
    }
    codec_free(codec);
    db_free(db);
    return succeeded;
}

static void *run_rounds(void *argument)
{
    struct jobs *jobs = argument;
    /* Players come first. On Linux a priority belongs to the thread. */
    setpriority(PRIO_PROCESS, (id_t)gettid(), 10);
    for (;;) {
        struct timespec next_round;
        clock_gettime(CLOCK_MONOTONIC, &next_round);
        next_round.tv_sec += ROUND_INTERVAL_SECONDS;
        sem_clockwait(&jobs->wake, CLOCK_MONOTONIC, &next_round);
        if (jobs->stopping)
            return NULL;
        run_round(jobs->database_url, PACK_AFTER_IDLE_SECONDS, &jobs->stopping);
    }
}

struct jobs *jobs_start(const char *database_url)
{
    struct jobs *jobs = calloc(1, sizeof *jobs);
    if (!jobs)
        return NULL;
    jobs->database_url = database_url;
    sem_init(&jobs->wake, 0, 0);
    if (pthread_create(&jobs->thread, NULL, run_rounds, jobs) == 0)
        return jobs;
    free(jobs);
    return NULL;
}

void jobs_stop(struct jobs *jobs)
{
    if (!jobs)
        return;
    jobs->stopping = true;
    sem_post(&jobs->wake);
    pthread_join(jobs->thread, NULL);
    sem_destroy(&jobs->wake);
    free(jobs);
}

bool jobs_run_now(const char *database_url)
{
    static const atomic_bool never = false;
    return run_round(database_url, 0, &never);
}
