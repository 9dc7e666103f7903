/* The command `recover`. */
#include "server/base/log.h"
#include "server/commands.h"
#include "server/db/cluster.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

struct moment {
    char text[48];
};

/* From RFC 3339, to what both pgBackRest and PostgreSQL read. A time with no zone could be hours
 * off. */
static bool read_moment(const char *given, struct moment *moment)
{
    struct tm fields = {0};
    const char *rest = strptime(given, "%Y-%m-%d", &fields);
    rest =
        rest ? strptime(rest + (toupper((unsigned char)*rest) == 'T'), " %H:%M:%S", &fields) : NULL;
    if (!rest)
        return false;
    const char *fraction = rest;
    size_t fraction_length = *rest == '.' ? 1 + strspn(rest + 1, "0123456789") : 0;
    rest += fraction_length;
    rest = strptime(strcasecmp(rest, "z") == 0 ? "Z" : rest, " %z", &fields);
    if (!rest || rest[strspn(rest, " \r\n")])
        return false;
    int day = fields.tm_mday;
    long offset = fields.tm_gmtoff;
    time_t seconds = timegm(&fields) - offset;
    if (fields.tm_mday != day)
        return false;
    size_t length =
        strftime(moment->text, sizeof moment->text, "%F %T", gmtime_r(&seconds, &fields));
    snprintf(moment->text + length, sizeof moment->text - length, "%.*s+00",
             fraction_length > 7 ? 7 : (int)fraction_length, fraction);
    return true;
}

bool command_recover(struct config *config)
{
    struct moment moment;
    bool is_latest = strcasecmp(config->file, "latest") == 0;
    if (!is_latest && !read_moment(config->file, &moment)) {
        log_line("recover takes `latest`, or a time with its zone, such as 2027-01-31T14:05:00Z");
        return false;
    }
    if (!*config->ship_to.path || !config->database_disk) {
        log_line("recover needs --ship-to and --ship-passphrase, and is not for a PostgreSQL of "
                 "your own");
        return false;
    }
    if (!shipping_is_possible())
        return false;
    const char *until = is_latest ? NULL : moment.text;
    bool is_recovered = config->data
                            ? cluster_recover(config->data, shipping_of(config), until)
                            : cluster_recover_in_place(config->database_disk, shipping_of(config),
                                                       until, getenv("PGPASSWORD"));
    if (is_recovered)
        puts("The saves are recovered. Start the server.");
    else
        log_line("nothing was recovered%s",
                 until ? ". The time must lie between a kept backup and the last shipped write"
                       : "");
    return is_recovered;
}
