/*
 * A copy is one save, or one deletion, as this device holds it. Its files never change; what
 * changes is how it stands with the server. Any thread, inside a transaction.
 *
 *     unsent --(given a key)--> frozen --(acknowledged)--> stored: it has a rev
 *        '--(replaced by its successor before it was frozen)--> dropped: it never gets one
 */
#ifndef SAVESLOT_ENGINE_STORE_COPIES_H
#define SAVESLOT_ENGINE_STORE_COPIES_H

#include "client-c/src/engine/store/store.h"

/* Its part in a conflict, if it is not on this device's own line. */
enum side {
    SIDE_NONE,
    SIDE_HEAD,
    SIDE_BRANCH,
    SIDE_ANCESTOR,
    SIDE_ARRIVING /* downloaded, and shown once all the sides are */
};

/* What to leave out when sending it. */
enum caution {
    CAUTION_NO_POLICY = 1, /* keep both sides, whatever the game's policy is */
    CAUTION_NO_LINKS = 2
};

struct copy {
    int64_t id, slot;
    saveslot_version version; /* `files` is set by saveslot_copy_list() */
    const void **data;        /* of each file; set by saveslot_copy_read() */
    const char *manifest;     /* NULL once its files are let go, or if it fails its signature */

    bool unsent;
    int64_t parent;   /* the unsent copy that it continues, or else */
    const char *base; /* the rev that it continues, if any */
    const char *onto; /* a head that it replaces, leaving its own line */
    const char
        *resolves;   /* what it settles: "REV " for each side, or "#ID " while that is unsent */
    const char *key; /* it may have reached the server under this key, so it is frozen */
    const char *refusal;
    unsigned caution;
    int64_t made_at; /* in seconds; it decides only what is worth keeping */

    bool was_head;
    enum side side;
};

/* NULL if this account has none with that id. */
struct copy *saveslot_copy_find(struct task *task, int64_t id);
/* Whether it is a save whose files should be here. Accepts NULL. */
static inline bool has_files(const struct copy *copy)
{
    return copy && copy->manifest;
}

/* Whether it is a save of a permadeath run. Accepts NULL. */
static inline bool is_run(const struct copy *copy)
{
    return copy && copy->version.permadeath && !copy->version.deleted;
}

void saveslot_copy_list(struct task *task, struct copy *copy);
/* Lists and reads all its files. False if any is missing or damaged. */
bool saveslot_copy_read(struct task *task, struct copy *copy);
/* NULL if it has none at that path, or is NULL. The copy must have been listed. */
const saveslot_file *saveslot_copy_file(const struct copy *copy, const char *path);
/* The form in which a version's files are kept, and compared. */
const char *saveslot_copy_manifest(struct task *task, const saveslot_version *version);

/* Stores it, with `data` for each file, and sets its id. */
void saveslot_copy_insert(struct task *task, struct copy *copy);
/* Puts a copy that the server has lost back in line, after `parent` or `base` if either is set. */
void saveslot_copy_resend(struct task *task, int64_t id, int64_t parent, const char *base);
/* Lets go of its files, and keeps its place in the slot's line. */
void saveslot_copy_strip(struct task *task, int64_t id);

/* A file's bytes and a NUL; NULL if they are missing or damaged. */
const void *saveslot_content_read(struct task *task, const saveslot_file *file);
/* What a file held in an earlier, listed copy: its hash, and its bytes if a delta could use them.
 */
saveslot_content saveslot_content_before(struct task *task, const saveslot_file *file,
                                         const struct copy *earlier);
/* Notes again which copies use each content, from their manifests. */
void saveslot_copies_recount(struct task *task);
/* Seals everything that passes its checks under the old seal. */
void saveslot_copies_reseal(struct task *task, const struct seal *old);

#endif
