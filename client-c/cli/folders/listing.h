/* The files of a save by their real names, whether they are on disk or in a version. */
#ifndef SAVESLOT_CLI_FOLDERS_LISTING_H
#define SAVESLOT_CLI_FOLDERS_LISTING_H

#include "client-c/cli/folders/place.h"
#include "saveslot.h"

#include <sys/stat.h>

enum bits {
    BIT_READ_ONLY = 1,
    BIT_EXECUTABLE = 2,
};

/* What shows that a file on disk has been touched. */
struct stamp {
    int64_t size, modified_ns, changed_ns;
};

struct entry {
    const char *name;   /* below the root */
    const char *sha256; /* on disk, NULL until entry_hash() */
    uint64_t size;
    int64_t modified_us; /* 0 if its writer gave neither a time nor bits */
    unsigned bits;
    unsigned disk_bits; /* the same, unless this disk could not store them, as FAT can't */

    const saveslot_file *file; /* in a version */

    const char *disk_path; /* on disk */
    struct stamp stamp;
};

/* Sorted. */
struct names {
    const char **items;
    size_t count;
};

struct listing {
    struct entry *files; /* sorted by name */
    size_t count;
    struct names folders; /* the empty ones */
};

struct entry entry_on_disk(const char *name, const char *disk_path, const struct stat *status);
bool stamps_are_equal(struct stamp first, struct stamp second);
/* Reads the file if need be. One that can't be read matches nothing, and sending it says why. */
const char *entry_hash(struct entry *entry);

enum likeness {
    SAME_BYTES,
    SAME_BYTES_AND_BITS,
};
/* NULL, for no such file, is like NULL alone. Times never count. */
bool entries_are_alike(struct entry *first, struct entry *second, enum likeness likeness);

/* Empty for NULL. At a place for one file, a version's only file takes that name. */
struct listing listing_of(const saveslot_version *version, const struct place *place);
void listing_sort(struct listing *listing);
struct entry *listing_find(const struct listing *listing, const char *name);
/* Whether any file or folder lies below this one. */
bool listing_has_below(const struct listing *listing, const char *folder);
uint64_t listing_bytes(const struct listing *listing);
/* 0 if no file has a later time. */
int64_t listing_newest_us(const struct listing *listing);
/* The files that were added, changed or removed. */
struct names listing_differences(const struct listing *first, const struct listing *second,
                                 enum likeness likeness);

/* Empty, with room for this many. */
struct names names_new(size_t room);
void names_sort(struct names *names);
bool names_have(const struct names *names, const char *name);
/* Such as "'a', 'b', 'c' and 4 more". */
const char *names_text(const struct names *names);

#endif
