/*
 * Three devices on two nodes make random writes, conflicts, restores, deletes, purges and pins,
 * among template updates, thinning and packing; and in one more slot, they start, continue, choose
 * and end permadeath runs. A simple model says what each must answer and which versions must still
 * exist. MODEL_SEED=N tries another sequence.
 */
#include "tests/api/steps.h"

#include <stdlib.h>

enum {
    STEPS = 330,
    SLOTS = 2,
    DEVICES = 3,
    RECENT_VERSIONS = 3,
    LINKED = -1, /* in place of a content's number: the template's shared file */
};

struct version {
    const char *rev;
    int hero, map; /* the numbers of the contents of its two files */
    int playtime;
    bool deleted, conflict, pinned, shielded, purged;
    const char *run; /* its playthrough, in the slot of runs */
};

struct slot {
    const char *name;
    struct version versions[STEPS + 1]; /* by number */
    int last, head, previous;           /* 0 for none */
    int seen_by[DEVICES];
};

struct world {
    uint64_t random;
    struct caller devices[DEVICES];
    struct slot slots[SLOTS], runs;
    int revivable[STEPS], revivable_count; /* dead runs' last versions, in the order of death */
    int template_map;
};

static int pick(struct world *world, int bound)
{
    return (int)random_below(&world->random, (uint64_t)bound);
}

/* Few and alike, so that versions share content and the packer has work. */
static struct bytes content(int number)
{
    return random_edit((uint64_t)number, random_bytes(0, 4 * KIB), 3);
}

static bool is_live(const struct slot *slot)
{
    return slot->head && !slot->versions[slot->head].deleted;
}

static bool must_exist(const struct slot *slot, int number)
{
    const struct version *version = &slot->versions[number];
    int newer = 0;
    for (int i = number + 1; i <= slot->last; i++)
        newer += !slot->versions[i].deleted;
    return number && !version->deleted && !version->purged &&
           (number == slot->head || number == slot->previous || version->conflict ||
            version->pinned || version->shielded || newer < RECENT_VERSIONS);
}

static int add_version(struct slot *slot, struct version version, bool as_head)
{
    slot->versions[++slot->last] = version;
    if (as_head) {
        slot->previous = is_live(slot) ? slot->head : slot->previous;
        slot->head = slot->last;
    }
    return slot->last;
}

/* Settles every open conflict, and returns their numbers as a list. */
static const char *resolve_all(struct slot *slot)
{
    const char *list = "";
    for (int i = 1; i <= slot->last; i++) {
        if (!slot->versions[i].conflict)
            continue;
        slot->versions[i].conflict = false;
        slot->versions[i].shielded = true;
        list = textf("%s%s%d", list, *list ? "," : "", i);
    }
    return list;
}

/* Its label differs from every other's, so that it is always a new version. */
static struct reply send_version(struct caller device, const struct slot *slot, int base,
                                 const char *rest, const struct part *parts)
{
    const char *based = base ? textf("'base': '%s', ", slot->versions[base].rev) : "";
    return post_parts(device, slot->name,
                      textf("{%s'label': '%s', %s}", based, unique_name(), rest), parts);
}

static void write_files(struct world *world, struct slot *slot, int device)
{
    static const char *const policies[] = {"reject", "keep", "overwrite", "playtime"};
    const char *policy = policies[pick(world, COUNT(policies))];
    int base = slot->seen_by[device];
    struct version *head = &slot->versions[slot->head];
    bool keeps_link =
        slot->versions[base].map == LINKED && must_exist(slot, base) && pick(world, 4);
    struct version next = {.hero = pick(world, 40), .playtime = 1 + pick(world, 4)};
    next.map = keeps_link ? LINKED : pick(world, 40);
    struct reply reply = send_version(
        world->devices[device], slot, base,
        textf("'on_conflict': '%s', 'playtime': %d, 'files': [{'path': 'hero', 'part': 'h'},"
              " {'path': 'map', %s}]",
              policy, next.playtime, keeps_link ? "'shared': true" : "'part': 'm'"),
        PARTS({"h", content(next.hero)}, {keeps_link ? NULL : "m", content(next.map)}));

    bool is_stale = base ? base != slot->head : is_live(slot);
    bool is_rejected = is_stale && strcmp(policy, "reject") == 0 && !slot->versions[base].conflict;
    if (slot->versions[base].purged || is_rejected) {
        expect(reply, slot->versions[base].purged ? 410 : base ? 412 : 428);
        slot->seen_by[device] = slot->head;
        return;
    }
    bool by_playtime = strcmp(policy, "playtime") == 0 && head->playtime;
    bool wins = !is_stale || strcmp(policy, "overwrite") == 0 ||
                (by_playtime && next.playtime > head->playtime);
    next.shielded = !wins && by_playtime && next.playtime < head->playtime;
    next.conflict = !wins && !next.shielded;
    next.rev = rev(expect_json(reply, wins ? 201 : 202,
                               textf("{'version': %d, 'conflict': %s}", slot->last + 1,
                                     next.conflict ? "true" : "false")));
    head->shielded |= wins && is_stale && by_playtime;
    slot->versions[base].conflict = false;
    slot->seen_by[device] = add_version(slot, next, wins);
}

static void replace_head(struct world *world, struct slot *slot, int device, struct version source,
                         const char *origin)
{
    const char *rest = textf("%s, 'resolves': [%s]", origin, resolve_all(slot));
    struct reply reply = send_version(world->devices[device], slot, slot->head, rest, NULL);
    struct version next = {rev(expect(reply, 201)), source.hero, source.map,
                           .playtime = source.playtime};
    slot->versions[slot->head].shielded = true;
    slot->seen_by[device] = add_version(slot, next, true);
}

static void restore_or_copy(struct world *world, struct slot *slot, int device)
{
    const struct slot *origin = &world->slots[pick(world, SLOTS)];
    int number = pick(world, origin->last + 1);
    if (must_exist(origin, number))
        replace_head(world, slot, device, origin->versions[number],
                     textf("'from': {'slot': '%s', 'version': %d}", origin->name, number));
}

static void start_from_template(struct world *world, struct slot *slot, int device)
{
    replace_head(world, slot, device, (struct version){.hero = 0, .map = LINKED},
                 "'template': 't'");
}

static void delete_or_purge(struct world *world, struct slot *slot, int device)
{
    if (!is_live(slot))
        return;
    bool purge = pick(world, 3) == 0;
    const char *resolves = resolve_all(slot);
    struct reply reply =
        call(world->devices[device],
             textf("DELETE /v1/slots/%s?base=%d&purge=%s%s%s", slot->name, slot->head,
                   purge ? "true" : "false", *resolves ? "&resolves=" : "", resolves));
    slot->versions[slot->head].shielded = true;
    for (int i = 1; i <= slot->last; i++)
        slot->versions[i].purged |= purge;
    struct version tombstone = {header(expect(reply, 204), "save-rev"), .deleted = true};
    slot->seen_by[device] = add_version(slot, tombstone, true);
}

static void toggle_pin(struct world *world, struct slot *slot, int device)
{
    int number = pick(world, slot->last + 1);
    if (!must_exist(slot, number))
        return;
    bool pinned = slot->versions[number].pinned ^= true;
    expect(call(world->devices[device], textf("PATCH /v1/slots/%s/versions/%d", slot->name, number),
                .json = pinned ? "{'pinned': true}" : "{'pinned': false}"),
           200);
}

static void catch_up(struct world *world, struct slot *slot, int device)
{
    struct reply head = describe(world->devices[device], slot->name, "head");
    ck_assert_pstr_eq(head.status == 404 ? NULL : rev(head),
                      is_live(slot) ? slot->versions[slot->head].rev : NULL);
    slot->seen_by[device] = slot->head;
}

static bool is_of(const struct version *version, const char *run)
{
    return version->run && strcmp(version->run, run) == 0;
}

static void expect_run(struct slot *slot, int device, struct reply reply, struct version next)
{
    next.rev = rev(expect_json(reply, next.conflict ? 202 : 201,
                               textf("{'version': %d, 'playthrough': '%s', 'permadeath': true}",
                                     slot->last + 1, next.run)));
    slot->seen_by[device] = add_version(slot, next, !next.conflict);
}

/* A device that continues a run names it only half of the time. */
static void play_run(struct world *world, struct slot *slot, int device)
{
    int base = pick(world, 6) ? slot->seen_by[device] : 0;
    const char *run = slot->versions[base].run;
    bool overwrites = pick(world, 4) == 0;
    struct version next = {.hero = pick(world, 40), .run = run ? run : unique_name()};
    const char *named = !run || pick(world, 2) ? textf("'playthrough': '%s', ", next.run) : "";
    struct reply reply = send_version(
        world->devices[device], slot, base,
        textf("%s'permadeath': true, 'on_conflict': '%s', 'files': [{'path': 'hero', 'part': 'h'}]",
              named, overwrites ? "overwrite" : "keep"),
        PARTS({"h", content(next.hero)}));
    if (slot->versions[base].purged) {
        expect_problem(reply, 410, "slot_purged");
        slot->seen_by[device] = 0;
        return;
    }
    bool is_stale = base ? base != slot->head : is_live(slot);
    struct version *head = &slot->versions[slot->head];
    head->conflict = is_stale && overwrites && is_live(slot) && !is_of(head, next.run);
    slot->versions[base].conflict = false;
    next.conflict = is_stale && !overwrites;
    expect_run(slot, device, reply, next);
}

static void choose_run(struct world *world, struct slot *slot, int device)
{
    int number = slot->last;
    while (number > 0 && !slot->versions[number].conflict)
        number--;
    if (number == 0)
        return;
    slot->versions[number].conflict = false;
    const char *rest = textf("'from': {'version': %d}, 'resolves': [%d]", number, number);
    expect_run(slot, device, send_version(world->devices[device], slot, slot->head, rest, NULL),
               slot->versions[number]);
}

static void add_tombstone(struct slot *slot, struct reply reply)
{
    add_version(slot, (struct version){header(reply, "save-rev"), .deleted = true}, true);
}

/* The device may die again in a run that is over already. */
static void end_run(struct world *world, struct slot *slot, int device)
{
    const struct version *played = &slot->versions[slot->seen_by[device]];
    if (!played->run)
        return;
    bool has_head = is_of(&slot->versions[slot->head], played->run);
    const char *query =
        has_head && pick(world, 2) ? textf("base=%s", played->rev) : textf("ends=%s", played->run);
    struct reply reply =
        expect(call(world->devices[device], textf("DELETE /v1/slots/r?%s", query)), 204);
    int last = 0, last_playable = 0;
    for (int i = 1; i <= slot->last; i++) {
        struct version *version = &slot->versions[i];
        if (!is_of(version, played->run) || version->purged)
            continue;
        last = i;
        last_playable = version->conflict || i == slot->head ? i : last_playable;
        version->purged = true;
        version->conflict = false;
    }
    if (last)
        world->revivable[world->revivable_count++] = last_playable ? last_playable : last;
    if (has_head)
        add_tombstone(slot, reply);
}

static void delete_ending_no_run(struct world *world, struct slot *slot, int device)
{
    if (!is_live(slot))
        return;
    const char *line =
        textf("DELETE /v1/slots/r?ends=none&base=%d&resolves=%s", slot->head, resolve_all(slot));
    add_tombstone(slot, expect(call(world->devices[device], line), 204));
}

static void revive_run(struct world *world, struct slot *slot, int device)
{
    struct caller player = world->devices[0];
    struct reply reply =
        manage(player.game, "POST", textf("/players/%s/slots/r/revive", player.id), NULL);
    if (world->revivable_count == 0) {
        expect_problem(reply, 404, "version_not_found");
        return;
    }
    const struct version *dead = &slot->versions[world->revivable[--world->revivable_count]];
    struct version next = {
        .hero = dead->hero, .conflict = is_live(slot), .run = field(reply, "playthrough")};
    ck_assert_str_ne(next.run, dead->run);
    expect_run(slot, device, reply, next);
}

/* The player can load the head and the open conflicts, and nothing else. */
static void check_runs(const struct world *world, const struct slot *slot)
{
    for (int number = 1; number <= slot->last; number++) {
        const struct version *version = &slot->versions[number];
        struct reply found = load_file(world->devices[0], slot->name, version->rev, "hero");
        if (version->purged)
            expect_json(found, 410, "{'ended': true}");
        else if (version->conflict || (number == slot->head && !version->deleted))
            expect_body(found, 200, content(version->hero));
        else if (found.status != 403)
            assert_lacks(expect(found, 410).body.data, "\"ended\"");
    }
}

static void update_template(struct world *world)
{
    expect(publish(world->devices[0].game, "t",
                   "{'on_conflict': 'overwrite', 'files': [{'path': 'hero', 'part': 'h'},"
                   " {'path': 'map', 'part': 'm', 'shared': true}]}",
                   PARTS({"h", content(0)}, {"m", content(++world->template_map)})),
           201);
}

static void check_slot(const struct world *world, const struct slot *slot)
{
    struct caller device = world->devices[0];
    for (int number = 1; number <= slot->last; number++) {
        const struct version *version = &slot->versions[number];
        struct reply found = describe(device, slot->name, version->rev);
        if (version->purged || version->deleted ||
            (found.status != 200 && !must_exist(slot, number))) {
            expect(found, 410);
            continue;
        }
        expect_json(found, 200,
                    textf("{'conflict': %s, 'pinned': %s}", version->conflict ? "true" : "false",
                          version->pinned ? "true" : "false"));
        expect_body(load_file(device, slot->name, version->rev, "hero"), 200,
                    content(version->hero));
        expect_body(load_file(device, slot->name, version->rev, "map"), 200,
                    content(version->map == LINKED ? world->template_map : version->map));
    }
}

static void (*const actions[])(struct world *, struct slot *, int) = {
    write_files,     write_files,     write_files,     write_files,
    write_files,     write_files,     write_files,     write_files,
    catch_up,        catch_up,        catch_up,        catch_up,
    toggle_pin,      restore_or_copy, restore_or_copy, start_from_template,
    delete_or_purge,
};

static void (*const run_actions[])(struct world *, struct slot *, int) = {
    play_run, play_run,   play_run, play_run, play_run,   play_run,
    catch_up, choose_run, end_run,  end_run,  revive_run, delete_ending_no_run,
};

static const uint64_t seeds[] = {1, 2, 3};

TEST_EACH(the_server_agrees_with_the_model, seeds)
{
    use_own_database();
    const char *offset = getenv("MODEL_SEED");
    struct world *world = keep(calloc(1, sizeof *world));
    world->random = seeds[row] + COUNT(seeds) * (offset ? strtoull(offset, NULL, 10) : 0);
    world->slots[0].name = "a";
    world->slots[1].name = "b";
    world->runs.name = "r";
    world->devices[0] =
        guest_under(textf("{'history': {'versions': %d, 'hours': 0, 'days': 0, 'displaced': %d}}",
                          RECENT_VERSIONS, STEPS));
    world->devices[1] = pair_device(world->devices[0], "Deck");
    world->devices[2] = via(server_start_node(), pair_device(world->devices[0], "Phone"));
    update_template(world);

    for (int step = 1; step <= STEPS; step++) {
        struct slot *slot = &world->slots[pick(world, SLOTS)];
        int device = pick(world, DEVICES);
        if (pick(world, 3))
            actions[pick(world, COUNT(actions))](world, slot, device);
        else
            run_actions[pick(world, COUNT(run_actions))](world, &world->runs, device);
        if (pick(world, 20) == 0)
            update_template(world);
        if (step % 55)
            continue;
        server_maintain(shared_server());
        for (int i = 0; i < SLOTS; i++)
            check_slot(world, &world->slots[i]);
        check_runs(world, &world->runs);
        audit_storage(shared_server());
    }
}
