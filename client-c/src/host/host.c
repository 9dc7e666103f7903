#include "client-c/src/host/host.h"

#include "client-c/src/host/threads.h"

#include <sodium.h>

int64_t saveslot_host_monotonic_ms(const saveslot_host *host)
{
    return host->monotonic_ms ? host->monotonic_ms(host->user) : saveslot_clock_ms();
}

int64_t saveslot_host_wall_ms(const saveslot_host *host)
{
    return host->wall_ms ? host->wall_ms(host->user) : saveslot_wall_clock_ms();
}

void saveslot_host_sleep_ms(const saveslot_host *host, int64_t ms)
{
    if (host->sleep_ms)
        host->sleep_ms(host->user, ms);
    else
        saveslot_sleep_ms(ms);
}

void saveslot_host_random(const saveslot_host *host, void *bytes, size_t size)
{
    if (host->random)
        host->random(host->user, bytes, size);
    else
        randombytes_buf(bytes, size);
}

uint32_t saveslot_host_random_below(const saveslot_host *host, uint32_t limit)
{
    uint64_t number;
    saveslot_host_random(host, &number, sizeof number);
    return (uint32_t)(number % limit);
}

void saveslot_host_new_key(const saveslot_host *host, char key[SAVESLOT_KEY_BYTES])
{
    unsigned char secret[SAVESLOT_KEY_BYTES / 2];
    saveslot_host_random(host, secret, sizeof secret);
    sodium_bin2hex(key, SAVESLOT_KEY_BYTES, secret, sizeof secret);
}
