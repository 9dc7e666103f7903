/* Devices for tests: a store, a handle, and a proxy of their own in front of the real server. */
#ifndef SAVESLOT_TESTS_SYNC_DEVICES_H
#define SAVESLOT_TESTS_SYNC_DEVICES_H

#include "tests/sync/local/kit.h"
#include "tests/sync/proxy.h"

struct device {
    saveslot_sync *sync; /* NULL while it is shut */
    saveslot_sync_options options;
    struct proxy *proxy;
    const struct server *server;
    struct device *next;
};

/* A fresh install, open, which syncs only when asked or when it has something to send. */
#define device_new(...) device_new_on(shared_server(), (saveslot_sync_options){__VA_ARGS__})
struct device *device_new_on(const struct server *server, saveslot_sync_options options);
/* Another fresh install of the same game, paired with the player of `first`, and not yet synced. */
struct device *device_beside(struct device *first, const char *name);

void device_open(struct device *device);
void device_shut(struct device *device);
void device_restart(struct device *device);
void go_offline(struct device *device);
void go_online(struct device *device);

#define sync_ok(device) ok((device)->sync, saveslot_sync_refresh((device)->sync, PATIENCE_MS))
#define flush_ok(device) ok((device)->sync, saveslot_sync_flush((device)->sync, PATIENCE_MS))
#define expect_flush(device, status) \
    expect_status((device)->sync, saveslot_sync_flush((device)->sync, PATIENCE_MS), status)
/* Continues the slot's save with this text, and syncs. */
void play(struct device *device, const char *slot, const char *text);

/* Puts the device's proxy in front of another server, as if its own had been restored. */
void move_to(struct device *device, const struct server *server);

/* An operator acting as the device's player, straight at the server. */
struct caller player_of(struct device *device);
const char *pairing_code_of(struct device *device);
/* The texts of the slot's versions on the server, newest first, joined by commas. */
const char *history(struct device *device, const char *slot);

/* Shifts the wall clock of every device in this process. */
void skew_clock(long long seconds);

/* Runs this program as a game, in a process of its own; see game.c. */
struct process game_start(const struct device *device, const char *script, const char *argument);
int device_program(char **arguments);

#endif
