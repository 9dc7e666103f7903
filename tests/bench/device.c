#include "tests/bench/device.h"

#include <curl/curl.h>
#include <stdlib.h>
#include <string.h>

#define SLOT "bench"
enum {
    TIMED_LOADS = 31
};

static void check(const saveslot_client *client, saveslot_status status)
{
    if (status != SAVESLOT_OK)
        die("%s", client ? saveslot_last_problem(client)->detail : saveslot_status_name(status));
}

static saveslot_client *open_client(saveslot_options options)
{
    saveslot_client *client;
    saveslot_status status = saveslot_open(&options, &client);
    check(client, status);
    return client;
}

void game_apply(const struct server *server, const char *game, const char *document)
{
    saveslot_client *admin =
        open_client((saveslot_options){.server = server->url, .token = server->admin_token});
    char *target = text_of("/v1/admin/games/%s", game);
    check(admin, saveslot_call(admin, "PUT", target, document, NULL, NULL));
    free(target);
    saveslot_close(admin);
}

struct device device_open(const struct server *server, const char *game)
{
    struct device device = {
        .client = open_client((saveslot_options){.server = server->url, .game = game}),
        .url = server->url,
    };
    char key[SAVESLOT_KEY_BYTES];
    check(NULL, saveslot_new_key(key));
    check(device.client, saveslot_sign_in(device.client, &(saveslot_credentials){.device_key = key},
                                          &device.account));
    return device;
}

void device_close(struct device *device)
{
    saveslot_free(device->account);
    saveslot_close(device->client);
}

static saveslot_content content_of(const struct corpus_file *file)
{
    return file ? (saveslot_content){.data = file->bytes, .size = file->size}
                : (saveslot_content){0};
}

saveslot_version *device_save(const struct device *device, const saveslot_version *base,
                              const struct corpus_save *save, const struct corpus_save *previous)
{
    saveslot_upload *uploads = allocate(save->count, sizeof *uploads);
    for (size_t i = 0; i < save->count; i++) {
        uploads[i].path = save->files[i].path;
        uploads[i].content = content_of(&save->files[i]);
        bool is_in_step = previous && i < previous->count &&
                          strcmp(previous->files[i].path, save->files[i].path) == 0;
        uploads[i].previous = content_of(
            is_in_step ? &previous->files[i] : corpus_find_file(previous, save->files[i].path));
    }
    saveslot_write write = {.files = uploads, .file_count = save->count};
    write.base = base ? base->rev : NULL;
    write.known = base;
    saveslot_version *version;
    check(device->client, saveslot_write_version(device->client, SLOT, &write, &version));
    free(uploads);
    return version;
}

static bool holds(const struct corpus_file *file, const void *bytes, size_t size)
{
    return file && file->size == size && memcmp(file->bytes, bytes, size) == 0;
}

static bool has_hash(const struct device *device, const saveslot_content *content, const char *hash)
{
    char sha256[SAVESLOT_KEY_BYTES];
    if (!content->data)
        return false;
    check(device->client, saveslot_hash(device->client, content, sha256));
    return strcmp(sha256, hash) == 0;
}

bool device_load(const struct device *device, const saveslot_version *known,
                 const struct corpus_save *expected, const struct corpus_save *previous)
{
    saveslot_version *version;
    check(device->client, saveslot_get_version(device->client, SLOT, known->rev, &version));
    bool right = version->file_count == expected->count;

    saveslot_download *downloads = allocate(version->file_count, sizeof *downloads);
    size_t count = 0;
    for (size_t i = 0; i < version->file_count; i++) {
        const saveslot_file *file = &version->files[i];
        saveslot_content held = content_of(corpus_find_file(previous, file->path));
        if (has_hash(device, &held, file->sha256))
            right &= holds(corpus_find_file(expected, file->path), held.data, held.size);
        else
            downloads[count++] = (saveslot_download){.file = file, .previous = held};
    }
    check(device->client, saveslot_download_files(device->client, version, downloads, count));
    for (size_t i = 0; i < count; i++) {
        const saveslot_file *file = downloads[i].file;
        right &= holds(corpus_find_file(expected, file->path), downloads[i].data, file->size);
        saveslot_free(downloads[i].data);
    }
    free(downloads);
    saveslot_free(version);
    return right;
}

static size_t count_bytes(const char *bytes, size_t size, size_t count, void *total)
{
    (void)bytes;
    *(size_t *)total += size * count;
    return size * count;
}

static void fetch_plain(CURL *curl, const struct device *device, const saveslot_version *version,
                        const saveslot_file *file)
{
    char *path = text_of("/v1/slots/" SLOT "/versions/%s/files/%s", version->rev, file->path);
    CURLU *url = curl_url();
    curl_url_set(url, CURLUPART_URL, device->url, 0);
    curl_url_set(url, CURLUPART_PATH, path, CURLU_URLENCODE);
    size_t received = 0;
    curl_easy_setopt(curl, CURLOPT_CURLU, url);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &received);
    if (curl_easy_perform(curl) != CURLE_OK || received != file->size)
        die("GET %s failed", path);
    curl_url_cleanup(url);
    free(path);
}

double device_plain_load_ms(const struct device *device, const saveslot_version *version)
{
    CURL *curl = curl_easy_init();
    curl_easy_setopt(curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
    curl_easy_setopt(curl, CURLOPT_XOAUTH2_BEARER, device->account->token);
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, count_bytes);
    double times_ms[TIMED_LOADS];
    for (size_t round = 0; round < TIMED_LOADS; round++) {
        double started_at = now_seconds();
        for (size_t i = 0; i < version->file_count; i++)
            fetch_plain(curl, device, version, &version->files[i]);
        times_ms[round] = (now_seconds() - started_at) * 1e3;
    }
    curl_easy_cleanup(curl);
    return percentile(times_ms, TIMED_LOADS, 0.5);
}
