/*
 * One player's two synced folders and a device that uses the library, against the real server. A
 * step's `slot` is a file, and its `choices` pick an answer, a side or where to kill.
 */
#include "saveslot_sync.h"
#include "tests/folders/long/model.h"
#include "tests/released/tracer.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum operation {
    SAVE,        /* a game writes a file, outside `run` */
    PLAY_SAVE,   /* the same under `run` */
    PLAY_REMOVE, /* a game under `run` removes a file, and ends well */
    PLAY_CRASH,  /* a game under `run` crashes half way through a file */
    WRECK,       /* a file is emptied or zeroed */
    VANISH,
    FLIP_BIT,
    FLIP_FOLDER, /* an empty folder comes or goes */
    JUNK,
    SYNC,
    SYNC_KEEPING, /* with an answer to any question */
    SYNC_KILLED,  /* the same, killed at one of its changes to files */
    SYNC_OFFLINE,
    EXCLUDE,
    FORGET,
    LIBRARY_SAVE,
    LIBRARY_SYNC,
    LIBRARY_CHOOSE,
    BACK_UP,
    RESTORE, /* the server goes back to the backup */
    OPERATION_COUNT
};

enum {
    FOLDER_COUNT = 2,
    STEP_COUNT = 30,
    OPTION_MERGES = 1,
};

static const char *const operation_names[OPERATION_COUNT] = {
    "save",
    "play and save",
    "play and remove",
    "play and crash",
    "wreck",
    "vanish",
    "flip a bit",
    "flip a folder",
    "junk",
    "sync",
    "sync with an answer",
    "sync and kill",
    "sync offline",
    "exclude",
    "forget",
    "library saves",
    "library syncs",
    "library chooses",
    "back up",
    "restore",
};
static const char *const answers[] = {"local", "server", "both"};
static const struct {
    const char *words, *name;
} outcomes[] = {
    {"Conflict in", "a question"},   {"' has ", "damage held back"},  {"Joined", "a join"},
    {"gave way", "files set aside"}, {"is open", "an open conflict"},
};

static struct {
    struct world *world;
    struct relay *relay;
    struct folder folders[FOLDER_COUNT];
    saveslot_sync *library;
    bool merges;
} sim;

static struct command sync_command(const struct folder *folder, const char *option,
                                   const char *value)
{
    return (struct command){
        .argv = {built("saveslot"), "sync", "a", "game", sim.merges ? "--merge" : "--game=default",
                 option, value},
        .env = {textf("SAVESLOT_HOME=%s", folder->device.home)},
        .folder = folder->device.folder,
    };
}

static void sync_folder(struct folder *folder, const char *option, const char *value)
{
    struct view before = look(folder);
    struct command command = sync_command(folder, option, value);
    struct outcome outcome = process_wait(process_start(&command));
    bool has_answer = option && strcmp(option, "--keep") == 0;
    check(outcome.status == (sim.relay->cut_up_after ? 6 : 0) ||
              (outcome.status == 4 && !has_answer),
          "the tool works", "exit code %d: %s", outcome.status, printed(outcome));
    check_sync(folder, before, has_answer && strcmp(value, "local") == 0);
    struct view now = look(folder);
    check(outcome.status == 0 || memcmp(&before, &now, sizeof now) == 0,
          "a failed sync changes nothing", "a failed sync changed files");
    const char *said = printed(outcome);
    trace("    %d: %.300s", outcome.status, text_replace(said, "\n", " | "));
    for (size_t i = 0; i < COUNT(outcomes); i++)
        if (strstr(said, outcomes[i].words))
            tally(outcomes[i].name);
}

static void sync_killed(struct folder *folder, int number)
{
    struct view before = look(folder);
    struct command command = sync_command(folder, "--keep", answers[number % 3]);
    int errors = dup(STDERR_FILENO);
    dup2(fileno(keep(tmpfile())), STDERR_FILENO);
    if (run_until_change(&command, 1 + number / 3))
        tally("a kill in mid-sync");
    dup2(errors, STDERR_FILENO);
    close(errors);
    sleep_ms(20); /* for a request that was on its way */
    check_sync(folder, before, number % 3 == 0);
}

/* Offline, so that the session's own changes can be told from a sync's. */
static void play_offline(struct folder *folder, const char *script, int exit_code)
{
    sim.relay->cut_up_after = 1;
    const char *game =
        textf("mkdir -p game/world; %s; rmdir game/world; exit %d", script, exit_code);
    struct outcome outcome = process_wait(cli_start(
        folder->device, "", (const char *[]){"run", "a", "game", "sh", "-c", game, NULL}));
    check(outcome.status == exit_code || strstr(outcome.err.data, "half way"), "the tool works",
          "run gave %d: %s", outcome.status, printed(outcome));
    sim.relay->cut_up_after = 0;
}

static void library_save(int file)
{
    saveslot_sync_loaded *save = NULL;
    if (saveslot_sync_load(sim.library, "a", &save) != SAVESLOT_OK)
        return;
    const char *path = save->files[(size_t)file % save->file_count].path;
    saveslot_sync_set_file(save, textf("%s", path), new_save(), SAVE_BYTES);
    saveslot_sync_draft draft = {.files = save->files, .file_count = save->file_count};
    check(saveslot_sync_write(sim.library, "a", &draft, NULL) == SAVESLOT_OK, "the library works",
          "the library can't save");
    saveslot_free(save);
}

static void library_sync(void)
{
    saveslot_sync_flush(sim.library, 10000);
    check(saveslot_sync_refresh(sim.library, 10000) == SAVESLOT_OK, "the library works",
          "the library can't refresh");
}

static void library_choose(int number)
{
    library_sync();
    saveslot_sync_infos *sides;
    if (saveslot_sync_sides(sim.library, "a", &sides) != SAVESLOT_OK)
        return;
    const saveslot_sync_info *side =
        sides->count ? &sides->items[(size_t)number % sides->count] : NULL;
    if (side && !side->ancestor)
        saveslot_sync_choose(sim.library, side->id);
    saveslot_free(sides);
    library_sync();
}

/* A new file excuses the loss of another, as a rename would. */
static void allow_for_renames(struct folder *folder, int file)
{
    for (int i = 0; i < FILE_COUNT && !file_exists(path_of(folder, file)); i++)
        folder->has_removed[i] = true;
}

static void change_files(struct folder *folder, struct step step)
{
    const char *path = path_of(folder, step.slot), *shots = path_in(folder->device, "game/shots");
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (step.operation == SAVE || step.operation == PLAY_SAVE)
        allow_for_renames(folder, step.slot);
    folder->has_removed[step.slot] |= step.operation == PLAY_REMOVE;

    if (step.operation == SAVE)
        file_write(path, bytes_of(new_save()));
    else if (step.operation == PLAY_SAVE)
        play_offline(folder, textf("printf '%s' > '%s'", new_save(), path), 0);
    else if (step.operation == PLAY_REMOVE)
        play_offline(folder, textf("rm -f '%s'", path), 0);
    else if (step.operation == PLAY_CRASH && exists && !folder->excludes[step.slot])
        play_offline(folder, textf("printf '%.*s' > '%s'", SAVE_BYTES / 2, new_save(), path), 139);
    else if (step.operation == WRECK && exists)
        file_write(path, bytes_new((int)step.choices % 2 ? SAVE_BYTES : 0));
    else if (step.operation == VANISH)
        unlink(path);
    else if (step.operation == FLIP_BIT && exists)
        chmod(path, (status.st_mode & 0777) ^ 0111);
    else if (step.operation == FLIP_FOLDER && rmdir(shots) != 0)
        mkdir(shots, 0777);
    else if (step.operation == JUNK)
        file_write(path_in(folder->device, "game/.DS_Store"), bytes_of(unique_name()));
}

static void take(struct step step)
{
    struct folder *folder = &sim.folders[step.device];
    trace("%c: %s (file %d, %s, %u)", 'A' + step.device, operation_names[step.operation], step.slot,
          answers[step.choices % 3], step.choices);
    tally(operation_names[step.operation]);
    sim.world->now_ms += 1000;
    world_tell_time(sim.world);
    if (step.operation >= SYNC && step.operation <= FORGET)
        change(folder->device, ":");
    switch (step.operation) {
    case SYNC_OFFLINE:
    case SYNC:
        sim.relay->cut_up_after = step.operation == SYNC_OFFLINE;
        sync_folder(folder, NULL, NULL);
        sim.relay->cut_up_after = 0;
        break;
    case SYNC_KEEPING:
        sync_folder(folder, "--keep", answers[(int)step.choices % 3]);
        break;
    case SYNC_KILLED:
        sync_killed(folder, (int)step.choices);
        break;
    case EXCLUDE:
        /* The tool judges no file that it leaves out, and half of one looks like any other. */
        if (look(folder).here.saves[1 + step.slot % 3] == DAMAGED)
            break;
        folder->excludes[1 + step.slot % 3] = true;
        sync_folder(folder, "--exclude", file_names[1 + step.slot % 3]);
        break;
    case FORGET:
        memset(folder->excludes, 0, sizeof folder->excludes);
        sync_folder(folder, "--forget", NULL);
        break;
    case LIBRARY_SAVE:
        library_save(step.slot);
        break;
    case LIBRARY_SYNC:
        library_sync();
        break;
    case LIBRARY_CHOOSE:
        library_choose((int)step.choices);
        break;
    case BACK_UP:
        world_back_up(sim.world);
        break;
    case RESTORE:
        world_restore(sim.world);
        model_server_went_back();
        break;
    default:
        change_files(folder, step);
    }
    look(folder);
}

/* Once every question is answered and the filters are gone, all three hold the same. */
static void settle(void)
{
    library_choose(0);
    for (int i = 0; i < 4 * FOLDER_COUNT; i++) {
        if (i < FOLDER_COUNT)
            take((struct step){.operation = FORGET, .device = i});
        take((struct step){i < 3 * FOLDER_COUNT ? SYNC_KEEPING : SYNC, i % FOLDER_COUNT,
                           .choices = 1});
    }
    struct files head = look(sim.folders).head;
    const char *shapes[FOLDER_COUNT];
    for (int i = 0; i < FOLDER_COUNT; i++) {
        struct files here = look(&sim.folders[i]).here;
        check(memcmp(&here, &head, sizeof head) == 0, "all converge", "%c differs from the head",
              'A' + i);
        shapes[i] =
            shell(sim.folders[i].device,
                  textf("cd game; find . ! -name .DS_Store -printf '%%p %%%c\\n' | LC_ALL=C sort",
                        head_has_all_bits() ? 'M' : 'y'));
        const char *said = cli(sim.folders[i].device, 0, "status");
        check(strstr(said, ": synced") || strstr(said, "a conflict is"), "all converge",
              "status says: %s", said);
    }
    check(strcmp(shapes[0], shapes[1]) == 0, "all converge", "the folders differ:\n%s\n%s",
          shapes[0], shapes[1]);
    library_sync();
    saveslot_sync_loaded *save = NULL;
    check(saveslot_sync_load(sim.library, "a", &save) == SAVESLOT_OK, "all converge",
          "the library has no save");
    for (size_t i = 0; save && !save->info.conflict && i < save->file_count; i++) {
        const saveslot_sync_file *file = &save->files[i];
        check(save_of(bytes_copy(file->data, file->size)) == head.saves[file_at(file->path)],
              "all converge", "the library differs from the head in '%s'", file->path);
    }
    saveslot_free(save);
}

static saveslot_credentials pairing_with(struct device device)
{
    return (saveslot_credentials){.pairing_code =
                                      json_text(cli(device, 0, "pair", "--json"), "pairing_code")};
}

static void sign_in(const char *scratch)
{
    const char *url = sim.world->server->url;
    sim.relay = relay_start(sim.world->server);
    for (int i = 0; i < FOLDER_COUNT; i++) {
        struct device device = {textf("%s/home%d", scratch, i), textf("%s/%d", scratch, i)};
        mkdir(device.folder, 0777);
        cli(device, 0, "login", "--server", sim.relay->url, i ? "--code" : NULL,
            i ? pairing_with(sim.folders[0].device).pairing_code : NULL);
        sim.folders[i].device = device;
    }
    saveslot_client *observer = open_client(.server = url);
    saveslot_credentials code = pairing_with(sim.folders[0].device);
    code.device_key = unique_name();
    expect_ok(observer, saveslot_sign_in(observer, &code, NULL));
    model_begin(observer);

    saveslot_sync_options options = {
        .folder = textf("%s/store", scratch), .server = url, .no_threads = true};
    code = pairing_with(sim.folders[0].device);
    check(saveslot_sync_open(&options, &sim.library) == SAVESLOT_OK &&
              saveslot_sync_sign_in(sim.library, &code, SAVESLOT_GUEST_MERGE) == SAVESLOT_OK,
          "the library works", "it can't sign in");
}

static void perform(struct world *world, const struct plan *plan, const char *scratch)
{
    sim.world = world;
    sim.merges = plan->options & OPTION_MERGES;
    trace("%s --merge", sim.merges ? "With" : "Without");
    world_tell_time(world);
    sign_in(scratch);
    for (int i = 0; i < FILE_COUNT; i++)
        file_write(path_of(sim.folders, i), bytes_of(new_save()));
    for (int i = 0; i < FOLDER_COUNT; i++)
        take((struct step){.operation = SYNC, .device = i});
    library_sync();
    world_back_up(world);
    for (int i = 0; i < plan->step_count; i++)
        take(plan->steps[i]);
    trace("Settling");
    settle();
}

static void draw(struct plan *plan)
{
    static const int common[] = {SAVE, SAVE, SAVE, SYNC,         SYNC,
                                 SYNC, SYNC, SYNC, SYNC_KEEPING, SYNC_KILLED};
    uint64_t state = plan->seed;
    plan->options = plan->seed % 2;
    plan->step_count = STEP_COUNT;
    /* The model can check less once the server has gone back, so most runs are spared that. */
    uint64_t kinds = plan->seed % 3 == 0 ? OPERATION_COUNT : BACK_UP;
    for (struct step *step = plan->steps; step < plan->steps + STEP_COUNT; step++) {
        uint64_t pick = random_below(&state, kinds + COUNT(common));
        step->operation = pick < kinds ? (int)pick : common[pick - kinds];
        step->device = (int)random_below(&state, FOLDER_COUNT);
        step->slot = (int)random_below(&state, FILE_COUNT);
        step->choices = (uint32_t)random_below(&state, 150);
    }
}

static void prepare(struct world *world)
{
    (void)world;
    for (size_t i = 0; i < COUNT(operation_names); i++)
        tally_declare(operation_names[i]);
    for (size_t i = 0; i < COUNT(outcomes); i++)
        tally_declare(outcomes[i].name);
    tally_declare("a kill in mid-sync");
}

TEST(two_folders_and_a_library_device_lose_nothing_and_converge)
{
    search(&(struct simulation){prepare, draw, perform}, 12);
}
