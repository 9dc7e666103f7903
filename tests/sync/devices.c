#include "tests/sync/devices.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

static struct device *devices;
static atomic_llong skew_seconds;

static int64_t skewed_wall_ms(void *user)
{
    (void)user;
    return (time(NULL) + skew_seconds) * 1000;
}

void skew_clock(long long seconds)
{
    skew_seconds = seconds;
}

static void shut_all(void)
{
    for (; devices; devices = devices->next)
        device_shut(devices);
}

struct device *device_new_on(const struct server *server, saveslot_sync_options options)
{
    struct device *device = (struct device *)bytes_new(sizeof *device).data;
    device->server = server;
    device->proxy = proxy_start(server->port);
    device->options = options;
    device->options.host.wall_ms = skewed_wall_ms;
    device->options.folder = temp_folder();
    device->options.server = proxy_url(device->proxy);
    if (!options.refresh_interval_ms)
        device->options.refresh_interval_ms = -1;
    device_open(device);
    if (!devices)
        atexit(shut_all);
    device->next = devices;
    return devices = device;
}

const char *pairing_code_of(struct device *device)
{
    return field(expect(call(player_of(device), "POST /v1/pairing-codes"), 201), "pairing_code");
}

struct device *device_beside(struct device *first, const char *name)
{
    saveslot_credentials credentials = {.pairing_code = pairing_code_of(first)};
    saveslot_sync_options options = first->options;
    options.device = name;
    struct device *device = device_new_on(first->server, options);
    proxy_set(device->proxy, .mishap = LOSE_REQUEST, .only = "/v1/slots");
    ok(device->sync, saveslot_sync_sign_in(device->sync, &credentials, SAVESLOT_GUEST_ASK));
    device_restart(device);
    go_online(device);
    return device;
}

void device_open(struct device *device)
{
    device->sync = open_store_with(device->options);
}

void device_shut(struct device *device)
{
    saveslot_sync_close(device->sync);
    device->sync = NULL;
}

void device_restart(struct device *device)
{
    device_shut(device);
    device_open(device);
}

void go_offline(struct device *device)
{
    proxy_set(device->proxy, .mishap = LOSE_REQUEST);
    expect_status(device->sync, saveslot_sync_refresh(device->sync, PATIENCE_MS), SAVESLOT_OFFLINE);
}

void go_online(struct device *device)
{
    proxy_set(device->proxy, PASS);
}

void play(struct device *device, const char *slot, const char *text)
{
    sync_ok(device);
    load(device->sync, slot);
    save(device->sync, slot, text);
    flush_ok(device);
}

void move_to(struct device *device, const struct server *server)
{
    device->server = server;
    proxy_set_server(device->proxy, server->port);
}

struct caller player_of(struct device *device)
{
    if (!*state_of(device->sync).player_id)
        sync_ok(device);
    struct caller caller = admin(device->server);
    caller.header = textf("Save-Player: %s", state_of(device->sync).player_id);
    return caller;
}

const char *history(struct device *device, const char *slot)
{
    struct caller player = player_of(device);
    const char *versions = textf("GET /v1/slots/%s/versions", escaped(slot));
    struct reply list = expect(call(player, textf("%s?limit=1000", versions)), 200);
    const char *texts = "";
    for (size_t i = 0; i < json_array_size(json_at(list.json, "versions")); i++) {
        const char *rev = field(list, textf("versions.%zu.rev", i));
        struct reply file = expect(call(player, textf("%s/%s/files/save", versions, rev)), 200);
        texts = textf("%s%s%s", texts, i ? "," : "", file.body.data);
    }
    return texts;
}
