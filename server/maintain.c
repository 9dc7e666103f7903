/* The `maintain` command. */
#include "server/commands.h"
#include "server/db/cluster.h"
#include "server/jobs/jobs.h"

bool command_maintain(struct config *config)
{
    if (config->database)
        return jobs_run_now(config->database);
    struct cluster *cluster = cluster_open(config->data, true);
    bool succeeded = cluster && jobs_run_now(cluster_url(cluster));
    cluster_close(cluster);
    return succeeded;
}
