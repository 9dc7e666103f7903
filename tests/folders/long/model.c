#include "tests/folders/long/model.h"

const char *const file_names[FILE_COUNT] = {"hero", "video.ini", "world/map", "\x83\x5a.dat"};

static struct {
    saveslot_client *observer;
    int saves, versions_read;
    const char *hashes[MOST_SAVES];
    bool is_stored[MOST_SAVES]; /* the server has had it, and has not gone back since */
    bool went_back;
} model;

void model_begin(saveslot_client *observer)
{
    model.observer = observer;
}

void model_server_went_back(void)
{
    memset(model.is_stored, 0, sizeof model.is_stored);
    model.versions_read = 0;
    model.went_back = true;
}

const char *new_save(void)
{
    const char *text = textf("%-*d", SAVE_BYTES, ++model.saves);
    model.hashes[model.saves] = sha256_hex(bytes_of(text));
    return text;
}

static int save_with_hash(const char *sha256)
{
    for (int save = 1; save <= model.saves; save++)
        if (strcmp(model.hashes[save], sha256) == 0)
            return save;
    return DAMAGED;
}

int save_of(struct bytes content)
{
    return save_with_hash(sha256_hex(content));
}

const char *path_of(const struct folder *folder, int file)
{
    return path_in(folder->device, textf("game/%s", file_names[file]));
}

static struct files read_folder(struct folder *folder)
{
    struct files files = {{ABSENT}};
    for (int i = 0; i < FILE_COUNT; i++) {
        if (file_exists(path_of(folder, i)))
            files.saves[i] = save_of(file_read(path_of(folder, i)));
        if (files.saves[i] > 0)
            folder->has_seen[files.saves[i]] = true;
    }
    return files;
}

int file_at(const char *path)
{
    for (int i = 0; i < FILE_COUNT - 1; i++)
        if (strcmp(path, file_names[i]) == 0)
            return i;
    check(strstr(path, ".dat~"), "junk stays here", "'%s' was sent", path);
    return FILE_COUNT - 1;
}

static struct files read_version(const char *name)
{
    struct files files = {{ABSENT}};
    saveslot_version *version;
    if (saveslot_get_version(model.observer, "a", name, &version) != SAVESLOT_OK)
        return files;
    for (size_t i = 0; i < version->file_count; i++) {
        int save = save_with_hash(version->files[i].sha256);
        files.saves[file_at(version->files[i].path)] = save;
        if (save > 0)
            model.is_stored[save] = true;
    }
    saveslot_free(version);
    return files;
}

static bool has_files(struct files files)
{
    return memcmp(&files, &(struct files){{ABSENT}}, sizeof files) != 0;
}

static bool is_safe(const struct folder *folder, int save)
{
    return model.is_stored[save] ||
           run("grep", "-rqs", textf("^%d ", save), textf("%s/set-aside", folder->device.home))
                   .status == 0;
}

bool head_has_all_bits(void)
{
    saveslot_version *head;
    expect_ok(model.observer, saveslot_get_version(model.observer, "a", NULL, &head));
    bool has_all = true;
    for (size_t i = 0; i < head->file_count; i++)
        has_all &= head->files[i].attributes.modified_us != 0;
    saveslot_free(head);
    return has_all;
}

struct view look(struct folder *folder)
{
    while (has_files(read_version(textf("%d", model.versions_read + 1))))
        model.versions_read++;
    return (struct view){read_folder(folder), read_version(NULL)};
}

void check_sync(struct folder *folder, struct view before, bool overrules)
{
    struct view now = look(folder);
    for (int i = 0; i < FILE_COUNT; i++) {
        int was_here = before.here.saves[i], was_head = before.head.saves[i],
            head = now.head.saves[i];
        /* The answer stands, though the sync may have been killed before it could send. */
        if (overrules && was_head > 0)
            folder->has_seen[was_head] = true;
        if (now.here.saves[i] != was_here) {
            check(!folder->excludes[i], "filters hold", "the excluded file %d was touched", i);
            check(was_here <= 0 || is_safe(folder, was_here), "no save is lost", "save %d was lost",
                  was_here);
        }
        if (head == was_head)
            continue;
        check(!folder->excludes[i], "filters hold", "the excluded file %d changed on the server",
              i);
        /* After a restore, a folder sends again what had already been agreed. */
        if (overrules || was_head <= 0 || model.went_back)
            continue;
        check(head != DAMAGED, "damage is held back", "a damaged file %d became the head", i);
        check(head != ABSENT || folder->has_removed[i], "damage is held back",
              "file %d was removed unasked", i);
        check(folder->has_seen[was_head], "nothing is replaced unseen",
              "save %d was replaced by a folder that never had it", was_head);
    }
}
