#include "tests/client/steps.h"

#include <fcntl.h>
#include <sys/stat.h>

saveslot_client *open_with(saveslot_options options)
{
    options.server = options.server ? options.server : shared_server()->url;
    saveslot_client *client;
    saveslot_status status = saveslot_open(&options, &client);
    expect_ok(client, status);
    return keep(client);
}

saveslot_client *guest_client(void)
{
    return open_client(.token = new_guest().token);
}

const saveslot_problem *expect_status_at(const char *file, int line, saveslot_client *client,
                                         saveslot_status got, saveslot_status wanted)
{
    const saveslot_problem *problem = saveslot_last_problem(client);
    if (got != wanted || problem->status != got)
        fail_at(file, line, "wanted %s, got %s (%s: %s)", saveslot_status_name(wanted),
                saveslot_status_name(got), problem->code, problem->detail);
    return problem;
}

saveslot_content content_of(struct bytes bytes)
{
    return (saveslot_content){.data = bytes.data, .size = bytes.size};
}

const saveslot_version *write_with(saveslot_client *client, const char *slot, saveslot_write write)
{
    saveslot_version *version;
    expect_ok(client, saveslot_write_version(client, slot, &write, &version));
    return keep(version);
}

const saveslot_version *save(saveslot_client *client, const char *slot, const char *base,
                             struct bytes bytes)
{
    saveslot_version *version;
    expect_ok(client, saveslot_save(client, slot, base, bytes.data, bytes.size, &version));
    return keep(version);
}

struct bytes load(saveslot_client *client, const char *slot)
{
    saveslot_loaded *loaded;
    expect_ok(client, saveslot_load(client, slot, &loaded));
    struct bytes bytes = bytes_copy(loaded->data, loaded->size);
    saveslot_free(loaded);
    return bytes;
}

saveslot_download *download_all(saveslot_client *client, const saveslot_version *version,
                                const saveslot_content *previous)
{
    saveslot_download *downloads = (void *)bytes_new(version->file_count * sizeof *downloads).data;
    for (size_t i = 0; i < version->file_count; i++) {
        downloads[i].file = &version->files[i];
        downloads[i].previous = previous ? previous[i] : downloads[i].previous;
    }
    expect_ok(client, saveslot_download_files(client, version, downloads, version->file_count));
    for (size_t i = 0; i < version->file_count; i++)
        ck_assert_str_eq(sha256_hex((struct bytes){downloads[i].data, version->files[i].size}),
                         version->files[i].sha256);
    return downloads;
}

saveslot_traffic traffic_since(saveslot_client *client)
{
    static saveslot_traffic last;
    saveslot_traffic now = saveslot_get_traffic(client), before = last;
    last = now;
    return (saveslot_traffic){now.requests - before.requests, now.sent_bytes - before.sent_bytes,
                              now.received_bytes - before.received_bytes};
}

struct device new_device(void)
{
    return (struct device){textf("%s/état", temp_folder()), temp_folder()};
}

struct device guest_device(const char *server, const char *game)
{
    struct device device = new_device();
    cli(device, 0, "login", "--server", server ? server : shared_server()->url, "--game",
        game ? game : "default");
    return device;
}

struct device paired_device(struct device first)
{
    struct device device = new_device();
    cli(device, 0, "login", "--server", shared_server()->url, "--game",
        json_text(cli(first, 0, "whoami", "--json"), "game"), "--code",
        json_text(cli(first, 0, "pair", "--json"), "pairing_code"));
    return device;
}

struct process cli_start(struct device device, const char *input, const char *const *words)
{
    struct command command = {
        .argv = {built("saveslot")},
        .env = {textf("SAVESLOT_HOME=%s", device.home), "SAVESLOT_ADMIN_TOKEN=" ADMIN_TOKEN},
        .folder = device.folder,
        .input = bytes_of(input),
    };
    for (size_t i = 0; words[i]; i++)
        command.argv[i + 1] = words[i];
    return process_start(&command);
}

const char *printed(struct outcome outcome)
{
    return bytes_join(outcome.out, outcome.err).data;
}

const char *json_text(const char *printed, const char *path)
{
    json_t *json = json_loads(printed, JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL, NULL);
    const char *text = json_string_value(json_at(json, path));
    require(text, "no string at %s in: %s", path, printed);
    text = textf("%s", text);
    json_decref(json);
    return text;
}

const char *path_in(struct device device, const char *path)
{
    return textf("%s/%s", device.folder, path);
}

void place_bytes(struct device device, const char *path, struct bytes content)
{
    char *full = textf("%s", file_write(path_in(device, path), content));
    for (; strlen(full) > strlen(device.folder); *strrchr(full, '/') = '\0')
        utimensat(AT_FDCWD, full, (struct timespec[2]){{.tv_sec = 1}, {.tv_sec = 1}}, 0);
}

void place(struct device device, const char *path, const char *text)
{
    place_bytes(device, path, bytes_of(text));
}

const char *tree(struct device device, const char *folder)
{
    static const char script[] =
        "find . -type f -printf '%P\\n' | LC_ALL=C sort | while read -r f; "
        "do printf ' %s=%s' \"$f\" \"$(cat \"$f\")\"; done";
    struct bytes listing =
        expect_exit(run_command(.argv = {"sh", "-c", script}, .folder = path_in(device, folder)), 0)
            .out;
    return listing.data + (listing.size > 0);
}
