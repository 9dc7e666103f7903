#include "server/export/places.h"

#include <pthread.h>
#include <string.h>

enum {
    PLACE_COUNT = 32,
    PLACES_FOR_EACH_PLAYER = 2
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct export_place {
    bool is_taken;
    unsigned char player_id[UUID_BYTES];
} places[PLACE_COUNT];

struct export_place *export_place_take(const unsigned char player_id[UUID_BYTES])
{
    struct export_place *vacant = NULL;
    unsigned held = 0;
    pthread_mutex_lock(&lock);
    for (struct export_place *place = places; place < places + PLACE_COUNT; place++) {
        if (place->is_taken)
            held += memcmp(place->player_id, player_id, UUID_BYTES) == 0;
        else
            vacant = place;
    }
    if (held >= PLACES_FOR_EACH_PLAYER)
        vacant = NULL;
    if (vacant) {
        vacant->is_taken = true;
        memcpy(vacant->player_id, player_id, UUID_BYTES);
    }
    pthread_mutex_unlock(&lock);
    return vacant;
}

void export_place_leave(struct export_place *place)
{
    pthread_mutex_lock(&lock);
    if (place)
        place->is_taken = false;
    pthread_mutex_unlock(&lock);
}
