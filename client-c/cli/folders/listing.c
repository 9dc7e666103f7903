#include "client-c/cli/folders/listing.h"

#include "client-c/cli/base/memory.h"
#include "client-c/cli/base/output.h"
#include "client-c/cli/folders/names.h"
#include "client-c/src/base/hash.h"
#include "common/names.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    NAMES_SHOWN = 5
};

/* Times after the year 2262 wrap, which is enough to compare them. */
static int64_t to_ns(struct timespec time)
{
    return (int64_t)((uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec);
}

/* Within what the server takes, and never 0, which stands for no time. */
static int64_t to_us(struct timespec time)
{
    const int64_t most_seconds = ((int64_t)1 << 53) / 1000000 - 1;
    int64_t seconds = time.tv_sec > most_seconds    ? most_seconds
                      : time.tv_sec < -most_seconds ? -most_seconds
                                                    : time.tv_sec;
    int64_t time_us = seconds * 1000000 + time.tv_nsec / 1000;
    return time_us ? time_us : 1;
}

struct entry entry_on_disk(const char *name, const char *disk_path, const struct stat *status)
{
    unsigned bits = (status->st_mode & S_IWUSR ? 0U : BIT_READ_ONLY) |
                    (status->st_mode & S_IXUSR ? BIT_EXECUTABLE : 0U);
    return (struct entry){
        .name = name,
        .size = (uint64_t)status->st_size,
        .modified_us = to_us(status->st_mtim),
        .bits = bits,
        .disk_path = disk_path,
        .stamp = {status->st_size, to_ns(status->st_mtim), to_ns(status->st_ctim)},
        .disk_bits = bits,
    };
}

bool stamps_are_equal(struct stamp first, struct stamp second)
{
    return first.size == second.size && first.modified_ns == second.modified_ns &&
           first.changed_ns == second.changed_ns;
}

const char *entry_hash(struct entry *entry)
{
    static unsigned char chunk[256 << 10];
    if (entry->sha256)
        return entry->sha256;
    int file = open(entry->disk_path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file < 0)
        return "";
    struct saveslot_hasher hasher;
    saveslot_hash_start(&hasher);
    ssize_t size;
    while ((size = read(file, chunk, sizeof chunk)) > 0) {
        saveslot_hash_add(&hasher, chunk, (size_t)size);
        fail_if_interrupted();
    }
    close(file);
    if (size < 0)
        return "";
    char *sha256 = new_array(SAVESLOT_HASH_BYTES, 1);
    saveslot_hash_finish(&hasher, sha256);
    return entry->sha256 = sha256;
}

bool entries_are_alike(struct entry *first, struct entry *second, enum likeness likeness)
{
    if (!first || !second)
        return first == second;
    bool bits_count = likeness == SAME_BYTES_AND_BITS && first->modified_us && second->modified_us;
    return first->size == second->size && (!bits_count || first->bits == second->bits) &&
           strcmp(entry_hash(first), entry_hash(second)) == 0;
}

struct listing listing_of(const saveslot_version *version, const struct place *place)
{
    size_t count = version ? version->file_count : 0;
    size_t folder_count = version && !place->name ? version->empty_folder_count : 0;
    struct listing listing = {new_array(count, sizeof *listing.files), count,
                              names_new(folder_count)};
    for (size_t i = 0; i < count; i++) {
        const saveslot_file *file = &version->files[i];
        listing.files[i] = (struct entry){
            .name = place->name && count == 1 ? place->name : name_of_file(file),
            .sha256 = file->sha256,
            .size = file->size,
            .modified_us = file->attributes.modified_us,
            .bits = (file->attributes.read_only ? BIT_READ_ONLY : 0U) |
                    (file->attributes.executable ? BIT_EXECUTABLE : 0U),
            .file = file,
        };
        listing.files[i].disk_bits = listing.files[i].bits;
    }
    for (size_t i = 0; i < folder_count; i++) {
        const char *name = name_decode_inside(version->empty_folders[i]);
        if (name)
            listing.folders.items[listing.folders.count++] = name;
    }
    listing_sort(&listing);
    return listing;
}

void listing_sort(struct listing *listing)
{
    qsort(listing->files, listing->count, sizeof *listing->files, saveslot_path_order);
    names_sort(&listing->folders);
}

struct entry *listing_find(const struct listing *listing, const char *name)
{
    return listing->count == 0 ? NULL
                               : bsearch(&name, listing->files, listing->count,
                                         sizeof *listing->files, saveslot_path_order);
}

static int compare_start(const void *start, const void *item)
{
    return strncmp(start, *(const char *const *)item, strlen(start));
}

bool listing_has_below(const struct listing *listing, const char *folder)
{
    const char *start = textf("%s/", folder);
    const struct names *folders = &listing->folders;
    return (listing->count > 0 && bsearch(start, listing->files, listing->count,
                                          sizeof *listing->files, compare_start)) ||
           (folders->count > 0 &&
            bsearch(start, folders->items, folders->count, sizeof *folders->items, compare_start));
}

uint64_t listing_bytes(const struct listing *listing)
{
    uint64_t total = 0;
    for (size_t i = 0; i < listing->count; i++)
        total += listing->files[i].size;
    return total;
}

int64_t listing_newest_us(const struct listing *listing)
{
    int64_t newest_us = 0;
    for (size_t i = 0; i < listing->count; i++)
        if (listing->files[i].modified_us > newest_us)
            newest_us = listing->files[i].modified_us;
    return newest_us;
}

struct names listing_differences(const struct listing *first, const struct listing *second,
                                 enum likeness likeness)
{
    struct names names = names_new(first->count + second->count);
    for (size_t i = 0, k = 0; i < first->count || k < second->count;) {
        int order = i == first->count    ? 1
                    : k == second->count ? -1
                                         : strcmp(first->files[i].name, second->files[k].name);
        if (order != 0 || !entries_are_alike(&first->files[i], &second->files[k], likeness))
            names.items[names.count++] = order <= 0 ? first->files[i].name : second->files[k].name;
        i += order <= 0;
        k += order >= 0;
    }
    return names;
}

struct names names_new(size_t room)
{
    return (struct names){new_array(room, sizeof(char *)), 0};
}

void names_sort(struct names *names)
{
    qsort(names->items, names->count, sizeof *names->items, saveslot_path_order);
}

bool names_have(const struct names *names, const char *name)
{
    return names->count > 0 &&
           bsearch(&name, names->items, names->count, sizeof *names->items, saveslot_path_order);
}

const char *names_text(const struct names *names)
{
    const char *text = "";
    for (size_t i = 0; i < names->count && i < NAMES_SHOWN; i++)
        text = textf("%s%s'%s'", text, i ? ", " : "", names->items[i]);
    return names->count > NAMES_SHOWN ? textf("%s and %zu more", text, names->count - NAMES_SHOWN)
                                      : text;
}
