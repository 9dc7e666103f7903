/*
 * A copy is one version of a slot, a save or a deletion, as this device knows it. One that was made
 * here has a rev once the server has taken it. One that the server has listed has files once they
 * are downloaded. Any thread, inside a transaction.
 */
#ifndef SAVESLOT_ENGINE_STORE_COPIES_H
#define SAVESLOT_ENGINE_STORE_COPIES_H

#include "client-c/src/engine/store/store.h"

/* Its part in a conflict with the slot's current copy. */
enum side {
    SIDE_NONE,
    SIDE_RIVAL,
    SIDE_ANCESTOR,
    SIDE_PENDING /* kept out of sight, until the server has shown what the sides are */
};

struct copy {
    int64_t id, slot;
    saveslot_version version; /* `files` is set by saveslot_copy_list() */
    const void **data;        /* of each file; set by saveslot_copy_read() */
    const char *manifest;     /* NULL if its files are not here, or if it fails its signature */

    struct moment made; /* zeros if it was made elsewhere */
    bool was_head;
    enum side side;

    /* Until the server has it; see changes.h. */
    int64_t parent; /* the copy that it continues, replaces or deletes; or 0 */
    bool settles;   /* it is a choice or a merge of a conflict's sides */
    bool is_unsent, is_frozen;
    const char *refusal;
};

/* Each of these accepts NULL. */

static inline bool has_files(const struct copy *copy)
{
    return copy && copy->manifest;
}

static inline bool is_deletion(const struct copy *copy)
{
    return copy && copy->version.deleted;
}

static inline bool is_save(const struct copy *copy)
{
    return copy && !copy->version.deleted;
}

static inline bool is_run(const struct copy *copy)
{
    return is_save(copy) && copy->version.permadeath;
}

static inline bool is_death(const struct copy *copy)
{
    return is_deletion(copy) && copy->version.permadeath && !copy->settles;
}

static inline int64_t id_of(const struct copy *copy)
{
    return copy ? copy->id : 0;
}

static inline const char *rev_of(const struct copy *copy)
{
    return copy ? copy->version.rev : NULL;
}

static inline const saveslot_version *version_of(const struct copy *copy)
{
    return copy ? &copy->version : NULL;
}

/*
 * Store 1 had no playthroughs. Its copies have ids that start with '?', until the server gives the
 * real ones. Returns the id to tell the server, or NULL.
 */
static inline const char *known_playthrough(const struct copy *copy)
{
    const char *id = copy->version.playthrough;
    return id && *id != '?' ? id : NULL;
}

/* NULL if this account has none with that id. */
struct copy *saveslot_copy_find(struct task *task, int64_t id);

void saveslot_copy_list(struct task *task, struct copy *copy);
/* Lists and reads all its files. False if any is missing or damaged. */
bool saveslot_copy_read(struct task *task, struct copy *copy);
/* NULL if it has none at that path, or is NULL. The copy must have been listed. */
const saveslot_file *saveslot_copy_file(const struct copy *copy, const char *path);
/* The form in which a version's files are kept, and compared. */
const char *saveslot_copy_manifest(struct task *task, const saveslot_version *version);
/* What a file held in an earlier, listed copy: its hash, and if it differs, its bytes. */
saveslot_content saveslot_content_before(struct task *task, const saveslot_file *file,
                                         const struct copy *earlier);

/* Stores it, with its files if `data` is set, and sets its id. */
void saveslot_copy_insert(struct task *task, struct copy *copy);
/* Gives a copy the files that have been downloaded for it. */
void saveslot_copy_fill(struct task *task, struct copy *copy, const saveslot_version *version,
                        const void **data);
/* Lets go of its files. */
void saveslot_copy_strip(struct task *task, int64_t id);
/* Gives every copy of its playthrough the id that the server knows that by, if there is one. */
void saveslot_copy_rename_playthrough(struct task *task, const struct copy *copy, const char *id);

/* Notes again which copies use each content, from their manifests. */
void saveslot_copies_recount(struct task *task);
/* Seals everything that passes its checks under the old seal. */
void saveslot_copies_reseal(struct task *task, const struct seal *old);

#endif
