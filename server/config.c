#include "server/config.h"

#include "server/base/text.h"
#include "server/db/shipping.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <limits.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool read_text(const char *text, void *value)
{
    return (*(char **)value = strdup(text)) != NULL;
}

static bool read_endpoint(const char *text, void *value)
{
    return endpoint_parse(text, value);
}

static bool read_networks(const char *text, void *value)
{
    return networks_parse(text, value);
}

/* pgBackRest speaks only HTTPS. */
static bool read_destination(const char *text, void *value)
{
    const struct destination *place = value;
    return destination_parse(text, value) && (place->has_tls || !*place->host);
}

/* A path of these characters is the same in a URL, in a signature and in a listing. */
static bool read_bucket(const char *text, void *value)
{
    const struct destination *place = value;
    bool is_valid = destination_parse(text, value) && *place->host && !strstr(place->path, "/.");
    for (const char *c = place->path; *c; c++)
        is_valid = is_valid && (isalnum((unsigned char)*c) || strchr("/._-", *c));
    return is_valid;
}

static bool read_switch(const char *text, void *value)
{
    *(bool *)value = strcasecmp(text, "on") == 0;
    return *(bool *)value || strcasecmp(text, "off") == 0;
}

static bool read_between(const char *text, unsigned *value, unsigned min, unsigned max)
{
    uint64_t count = 0;
    bool is_valid = text_to_count(text, &count) && count >= min && count <= max;
    *value = (unsigned)count;
    return is_valid;
}

static bool read_workers(const char *text, void *value)
{
    return read_between(text, value, 1, 256);
}

static bool read_connections(const char *text, void *value)
{
    return read_between(text, value, 16, 1000000);
}

static bool read_seconds(const char *text, void *value)
{
    return read_between(text, value, 0, 86400);
}

static bool read_milliseconds(const char *text, void *value)
{
    return read_between(text, value, 0, 10000);
}

static bool read_timeout(const char *text, void *value)
{
    return read_between(text, value, 1, 86400);
}

static bool read_hour(const char *text, void *value)
{
    return read_between(text, value, 0, 23);
}

static bool read_nights(const char *text, void *value)
{
    return read_between(text, value, 1, 100000);
}

static bool read_days(const char *text, void *value)
{
    return read_between(text, value, 0, 200000);
}

/* Such as 500M, 1.5 GiB or 2tb. Every unit is a power of 1024. */
static bool read_size(const char *text, void *value)
{
    static const char units[] = "KMGT";
    char *rest;
    double size = strtod(text, &rest);
    rest += strspn(rest, " ");
    const char *unit = *rest ? strchr(units, toupper((unsigned char)*rest)) : NULL;
    if (unit) {
        size *= (double)(1ULL << 10 * (unit - units + 1));
        rest += 1 + (toupper((unsigned char)rest[1]) == 'I');
    }
    bool is_valid = size >= 1 && size < 0x1p60 && (!*rest || strcasecmp(rest, "B") == 0);
    *(uint64_t *)value = is_valid ? (uint64_t)size : 0;
    return is_valid;
}

static bool read_request_log(const char *text, void *value)
{
    static const char *const names[] = {
        [LOG_NO_REQUESTS] = "off", [LOG_FAILED_REQUESTS] = "failed", [LOG_ALL_REQUESTS] = "all"};
    for (enum request_log log = LOG_NO_REQUESTS; log <= LOG_ALL_REQUESTS; log++) {
        *(enum request_log *)value = log;
        if (strcasecmp(text, names[log]) == 0)
            return true;
    }
    return false;
}

#define AT(member) offsetof(struct config, member)

static const struct setting {
    const char *flag;
    const char *form;
    const char *standard;
    bool (*read)(const char *text, void *value);
    size_t offset;
    bool is_secret;
    const char *help;
} settings[] = {
    {"listen", "HOST:PORT", "127.0.0.1:8080", read_endpoint, AT(listen), false,
     "Where to serve. Port 0 picks a free one."},
    {"data", "DIR", NULL, read_text, AT(data), false,
     "The private PostgreSQL's folder (~/.local/share/saveslot; /var/lib/saveslot for root)."},
    {"database", "URL", NULL, read_text, AT(database), true,
     "Your own PostgreSQL 15 or later, instead of the private one."},
    {"admin-token", "TOKEN", NULL, read_text, AT(admin_token), true,
     "The operator's token. Without it, the first start draws one and prints it."},
    {"jobs", "on|off", "on", read_switch, AT(jobs), false,
     "Background work, such as expiry and thinning. Turn it off to serve a backup as it was."},
    {"rate-limit", "on|off", "on", read_switch, AT(rate_limit), false,
     "Limits failed sign-ins, pairing guesses and sign-ups, by address."},
    {"trusted-proxy", "CIDR,...", NULL, read_networks, AT(trusted_proxies), false,
     "The proxies whose X-Forwarded-For is believed."},
    {"spool", "DIR", NULL, read_text, AT(spool), false,
     "A folder on disk for large bodies in transit (--data; /var/tmp with --database)."},
    {"workers", "1..256", NULL, read_workers, AT(limits.workers), false,
     "Threads for small requests, each with a database connection (one a core, from 2 to 4)."},
    {"quick-limit", "0..10000", "50", read_milliseconds, AT(quick_limit_ms), false,
     "Milliseconds of SQL before a small request moves in with the large ones. 0 for never."},
    {"max-connections", "16..1000000", NULL, read_connections, AT(limits.connections), false,
     "Past this many, stalled connections make way (4 for each MiB of memory, up to 50000)."},
    {"idle-timeout", "1..86400", "75", read_timeout, AT(limits.idle_timeout_seconds), false,
     "Seconds for a request to begin, for its headers, and for each 8 KiB of a body or a reply."},
    {"tls-cert", "FILE", NULL, read_text, AT(tls_cert), false,
     "Serves HTTPS with this certificate chain, in PEM."},
    {"tls-key", "FILE", NULL, read_text, AT(tls_key), false, "Its private key, in PEM."},
    {"database-disk", "DIR", NULL, read_text, AT(database_disk), false,
     "With --database, a folder on its disk, so that writes stop before that is full."},
    {"min-free", "SIZE", NULL, read_size, AT(min_free_bytes), false,
     "What writes must leave free on the database's disk (1G, or a quarter of a small disk)."},
    {"max-storage", "SIZE", NULL, read_size, AT(max_storage_bytes), false,
     "The most that all players together may store, such as 50G."},
    {"backup-folder", "DIR|off", NULL, read_text, AT(backup_folder), false,
     "Where the nightly backups go (backups, in --data; off with --database)."},
    {"backup-hour", "0..23", "3", read_hour, AT(backup_hour), false, "Their hour, in UTC."},
    {"backup-keep", "1..100000", "7", read_nights, AT(backup_keep), false,
     "How many of them are kept, while there is room."},
    {"ship-to", "DIR|https://KEY:SECRET@HOST/BUCKET/PATH?region=REGION", NULL, read_destination,
     AT(ship_to), true, "Keeps a continuous backup in an S3 bucket, or a folder on another disk."},
    {"ship-passphrase", "TEXT", NULL, read_text, AT(ship_passphrase), true,
     "Encrypts it. Keep a copy elsewhere: nothing can be recovered without it."},
    {"ship-backlog", "SIZE", "4G", read_size, AT(ship_backlog_bytes), false,
     "How much log may wait for it. Past that it is dropped, and a full backup follows."},
    {"cold-to", "http[s]://KEY:SECRET@HOST/BUCKET/PATH?region=REGION", NULL, read_bucket,
     AT(cold_to), true, "Moves old versions, and absent players' saves, to an S3 bucket."},
    {"cold-after", "DAYS", "14", read_days, AT(cold_after_days), false,
     "How old a version must be for that, or how long its player must have been away."},
    {"cold-keep", "DAYS", "35", read_days, AT(cold_keep_days), false,
     "How long the bucket keeps what only backups need. It must outlast them."},
    {"cold-ca", "FILE", NULL, read_text, AT(cold_ca), false,
     "The certificate of the bucket's authority, if the system doesn't trust that."},
    {"log-requests", "off|failed|all", "failed", read_request_log, AT(log_requests), false,
     "Which requests get a line in the log."},
    {"drain-delay", "SECONDS", "0", read_seconds, AT(drain_delay_seconds), false,
     "How long to go on serving after SIGTERM, with /readyz answering 503."},
    {"drain-timeout", "SECONDS", "8", read_seconds, AT(drain_timeout_seconds), false,
     "How long open requests then have to finish."},
};
enum {
    SETTING_COUNT = sizeof settings / sizeof *settings
};

static const char *from_environment(const struct setting *setting, const char *suffix)
{
    char name[64];
    snprintf(name, sizeof name, "SAVESLOT_%s%s", setting->flag, suffix);
    for (char *c = name; *c; c++)
        *c = (char)(*c == '-' ? '_' : toupper((unsigned char)*c));
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static bool read_secret_file(const struct setting *setting, const char *path, char *text,
                             size_t size)
{
    FILE *file = fopen(path, "re");
    size_t length = file ? fread(text, 1, size - 1, file) : 0;
    if (length == 0)
        fprintf(stderr, "saveslotd: cannot read --%s from %s: %s\n", setting->flag, path,
                file ? "it is empty" : strerror(errno));
    if (file)
        fclose(file);
    const char *start = text_after_bom(text, &length);
    memmove(text, start, length);
    text[length] = '\0';
    return length > 0;
}

/* A flag wins over the environment. An empty variable counts as unset. */
static bool apply(struct config *config, const struct setting *setting, const char *given)
{
    char text[PATH_MAX] = "";
    const char *path = setting->is_secret ? from_environment(setting, "_FILE") : NULL;
    if (!given)
        given = from_environment(setting, "");
    if (!given && !path)
        given = setting->standard;
    if (!given && !path)
        return true;
    if (given)
        snprintf(text, sizeof text, "%s", given);
    else if (!read_secret_file(setting, path, text, sizeof text))
        return false;

    const char *value = text_trim(text);
    if (*value && setting->read(value, (char *)config + setting->offset))
        return true;
    fprintf(stderr, "saveslotd: --%s takes %s, not \"%s\"\n", setting->flag, setting->form,
            setting->is_secret ? "..." : value);
    return false;
}

/* What getopt_long() returns. */
enum {
    FOUND_WORD = 1,
    FOUND_VERSION = 256,
    FOUND_SETTING /* plus its index */
};

static bool take_word(struct config *config, const char *word)
{
    if (config->file) {
        fprintf(stderr, "saveslotd: unexpected argument %s; see --help\n", word);
        return false;
    }
    *(config->command ? &config->file : &config->command) = word;
    return true;
}

/* getopt_long() has just refused `word`. Returns false. */
static bool refuse_option(const char *word)
{
    if (optopt >= FOUND_SETTING)
        fprintf(stderr, "saveslotd: %s needs a value: %s\n", word,
                settings[optopt - FOUND_SETTING].form);
    else /* What follows = may be a secret. */
        fprintf(stderr, "saveslotd: unknown option %.*s; see --help\n", (int)strcspn(word, "="),
                word);
    return false;
}

static bool read_arguments(struct config *config, int count, char **arguments, const char **given)
{
    struct option options[2 + SETTING_COUNT + 1] = {{"help", no_argument, NULL, 'h'},
                                                    {"version", no_argument, NULL, FOUND_VERSION}};
    for (int i = 0; i < SETTING_COUNT; i++)
        options[2 + i] =
            (struct option){settings[i].flag, required_argument, NULL, FOUND_SETTING + i};

    /* "-" keeps the words in their order, and ":" leaves the messages to us. */
    for (int next = 1, found; (found = getopt_long(count, arguments, "-:h", options, NULL)) != -1;
         next = optind) {
        if (found == 'h' || found == FOUND_VERSION) {
            config->command = found == 'h' ? "help" : "version";
            return true;
        }
        if (found >= FOUND_SETTING)
            given[found - FOUND_SETTING] = optarg;
        else if (!(found == FOUND_WORD ? take_word(config, optarg)
                                       : refuse_option(arguments[next])))
            return false;
    }
    while (optind < count)
        if (!take_word(config, arguments[optind++]))
            return false;
    return true;
}

/* Outside the checkout, so that no cleaning of it can delete saves. */
static char *standard_data_folder(void)
{
    const char *share = getenv("XDG_DATA_HOME");
    const char *home = getenv("HOME");
    const struct passwd *account = home ? NULL : getpwuid(geteuid());
    char *path = NULL;
    if (geteuid() == 0)
        return strdup("/var/lib/saveslot");
    if (share && *share == '/')
        return asprintf(&path, "%s/saveslot", share) < 0 ? NULL : path;
    if (!home && account)
        home = account->pw_dir;
    return !home || asprintf(&path, "%s/.local/share/saveslot", home) < 0 ? NULL : path;
}

static bool choose_backup_folder(struct config *config)
{
    char **folder = &config->backup_folder;
    if (*folder && strcasecmp(*folder, "off") == 0) {
        free(*folder);
        *folder = NULL;
    } else if (!*folder && config->data && asprintf(folder, "%s/backups", config->data) < 0) {
        *folder = NULL;
        return false;
    }
    return true;
}

/* pgBackRest keeps a weekly backup until the next one is as old as its retention. */
static bool cold_outlasts_backups(const struct config *config)
{
    const char *retention = getenv("PGBACKREST_REPO1_RETENTION_FULL");
    const char *type = getenv("PGBACKREST_REPO1_RETENTION_FULL_TYPE");
    uint64_t shipped = SHIPPING_KEPT_DAYS;
    if (retention && text_to_count(retention, &shipped) && type && strcmp(type, "count") == 0)
        shipped *= 7;
    uint64_t least = 7 + (shipped + 7 > config->backup_keep ? shipped + 7 : config->backup_keep);
    if (config->cold_keep_days < least)
        fprintf(stderr,
                "saveslotd: --cold-keep must be at least %" PRIu64 ", to outlast the backups\n",
                least);
    return config->cold_keep_days >= least;
}

bool config_read(struct config *config, int count, char **arguments)
{
    *config = (struct config){0};
    const char *given[SETTING_COUNT] = {0};
    if (!read_arguments(config, count, arguments, given))
        return false;
    for (size_t i = 0; i < SETTING_COUNT; i++)
        if (!apply(config, &settings[i], given[i]))
            return false;

    if (config->data && config->database) {
        fprintf(stderr,
                "saveslotd: give --data or --database, not both (the environment counts)\n");
        return false;
    }
    if (config->database_disk && !config->database) {
        fprintf(stderr, "saveslotd: --database-disk needs --database\n");
        return false;
    }
    if (config->min_free_bytes && config->database && !config->database_disk) {
        fprintf(stderr, "saveslotd: with --database, --min-free needs --database-disk\n");
        return false;
    }
    if (*config->ship_to.path && !config->ship_passphrase) {
        fprintf(stderr, "saveslotd: --ship-to needs --ship-passphrase\n");
        return false;
    }
    if (*config->cold_to.path && !cold_outlasts_backups(config))
        return false;
    if (!config->tls_cert != !config->tls_key) {
        fprintf(stderr, "saveslotd: give both --tls-cert and --tls-key, or neither\n");
        return false;
    }
    config->listen.has_tls = config->tls_cert != NULL;
    if (!config->database && !config->data && !(config->data = standard_data_folder())) {
        fprintf(stderr, "saveslotd: this user has no home folder; give --data DIR\n");
        return false;
    }
    return (!config->data || read_text(config->data, &config->database_disk)) &&
           (config->spool || read_text(config->data ? config->data : "/var/tmp", &config->spool)) &&
           choose_backup_folder(config);
}

void config_free(struct config *config)
{
    for (size_t i = 0; i < SETTING_COUNT; i++)
        if (settings[i].read == read_text)
            free(*(char **)(void *)((char *)config + settings[i].offset));
}

void config_describe(FILE *output)
{
    for (const struct setting *setting = settings; setting < settings + SETTING_COUNT; setting++) {
        fprintf(output, "  --%s %s", setting->flag, setting->form);
        if (setting->standard)
            fprintf(output, " (default %s)", setting->standard);
        fprintf(output, "%s\n      %s\n", setting->is_secret ? " (secret)" : "", setting->help);
    }
    fprintf(output, "\nEach option is also a variable, such as SAVESLOT_RATE_LIMIT. A secret can "
                    "come from\na file, such as SAVESLOT_ADMIN_TOKEN_FILE names.\n");
}
