/*
 * What writing and reading a table of fields share. Members are moved with memcpy(), as a struct
 * may be packed. Any thread.
 */
#ifndef SAVESLOT_FIELDS_WALK_H
#define SAVESLOT_FIELDS_WALK_H

#include "client-c/src/base/json.h"
#include "client-c/src/base/text.h"
#include "saveslot_fields.h"

struct walk {
    saveslot_status status; /* the first fault, which ends the walk */
    saveslot_fields_problem problem;
    void *user;
    bool checking;
};

/* Where the walk is: at a field, or at an item if there is no name. */
struct place {
    struct walk *walk;
    const struct place *outer;
    const char *name;
    size_t index;
    int depth;
};

struct saveslot_records {
    const struct place *place;
    json_t *array;
};

union integer {
    uint8_t u8;
    uint16_t u16;
    uint32_t u32;
    uint64_t u64;
};

static inline uint64_t all_bits(size_t size)
{
    return size < sizeof(uint64_t) ? (UINT64_C(1) << 8 * size) - 1 : UINT64_MAX;
}

static inline struct place inside(const struct place *outer, const char *name, size_t index)
{
    return (struct place){outer->walk, outer, name, index, outer->depth + 1};
}

/* Both record the walk's fault, unless it has one, and return false. */
SAVESLOT_PRINTF(3)
bool saveslot_walk_fault(const struct place *place, saveslot_status status, const char *format,
                         ...);
bool saveslot_walk_no_memory(const struct place *place);

/* Whether the row is usable, at this depth. */
bool saveslot_walk_check_row(const struct place *place, const saveslot_field *field);
/* Takes `json`. `problem` may be NULL. */
saveslot_status saveslot_walk_finish(const struct walk *walk, json_t *json,
                                     saveslot_fields_problem *problem);

#endif
