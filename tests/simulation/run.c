/*
 * Draws a plan from a seed, and runs it. To narrow a search, SIMULATION_WITH lists operations that
 * every plan may draw, or "guests", and SIMULATION_WITHOUT those that none may. Commas part them.
 */
#include "tests/simulation/devices.h"
#include "tests/simulation/network.h"
#include "tests/simulation/steps.h"

#include <stdlib.h>
#include <string.h>

struct run this_run;
const char *const slot_names[SLOTS] = {"quick", "auto"};

/* What an operation needs. */
enum kind {
    LOCAL,   /* the game can do it while one of its own requests waits */
    NETWORK, /* it can meet a fault */
    DEVICE,  /* no call of the device is under way */
    OPERATOR
};

/*
 * A plan has only some of the operations and faults, so that each combination of a few is tried in
 * depth: `percent` of the plans have an operation, and `weight` says how often those draw it.
 */
static const struct operation {
    const char *name;
    step_function *perform;
    enum kind kind;
    int percent, weight;
} operations[] = {
    {"refresh", step_refresh, NETWORK, 100, 22},
    {"flush", step_flush, NETWORK, 100, 8},
    {"save", step_save, LOCAL, 90, 14},
    {"keep both", step_keep_both, LOCAL, 50, 4},
    {"background round", step_background, NETWORK, 50, 6},
    {"fetch one slot", step_fetch, NETWORK, 35, 5},
    {"load", step_load, LOCAL, 90, 6},
    {"describe", step_look, LOCAL, 40, 3},
    {"queued save", step_save_queued, LOCAL, 40, 5},
    {"save with nothing loaded", step_save_unloaded, LOCAL, 30, 3},
    {"continue a side", step_continue_side, LOCAL, 20, 4},
    {"new game", step_new_game, LOCAL, 30, 3},
    {"replace", step_replace, LOCAL, 50, 4},
    {"replace its own", step_replace_own, DEVICE, 20, 4},
    {"restore an old version", step_restore_version, DEVICE, 25, 4},
    {"persist", step_persist, LOCAL, 15, 2},
    {"delete", step_delete, LOCAL, 75, 7},
    {"delete unseen", step_delete_unseen, DEVICE, 45, 4},
    {"choose", step_choose, LOCAL, 75, 9},
    {"merge", step_merge, LOCAL, 40, 6},
    {"start from a template", step_start, NETWORK, 25, 4},

    {"add", step_add, LOCAL, 65, 9},
    {"add under max_change", step_add_limited, LOCAL, 20, 6},
    {"max", step_max, LOCAL, 20, 3},
    {"min", step_min, LOCAL, 15, 3},
    {"set", step_set, LOCAL, 25, 5},
    {"setting", step_setting, LOCAL, 20, 4},
    {"unlock", step_unlock, LOCAL, 20, 3},
    {"journal", step_note, LOCAL, 15, 2},

    {"hours pass", step_wait, OPERATOR, 30, 2},
    {"restart", step_restart, DEVICE, 50, 3},
    {"kill", step_kill, DEVICE, 35, 3},
    {"change format", step_change_build, DEVICE, 20, 3},
    {"wrong clock", step_change_clock, LOCAL, 25, 3},
    {"copy a store", step_copy_store, DEVICE, 30, 3},
    {"lose a flushed store", step_reinstall, DEVICE, 15, 2},

    {"pair and merge", step_join, NETWORK, 90, 4},
    {"pair and keep the guest", step_join_keeping_guest, NETWORK, 20, 3},
    {"change player", step_visit_bob, NETWORK, 12, 2},
    {"sign out", step_sign_out, NETWORK, 12, 2},
    {"register", step_register, NETWORK, 60, 2},
    {"sign in again", step_sign_in_again, NETWORK, 90, 6},

    {"backup", step_back_up, OPERATOR, 80, 2},
    {"restore", step_restore, OPERATOR, 30, 2},
    {"quota", step_set_limit, OPERATOR, 20, 3},
    {"define an achievement", step_define_expansion, OPERATOR, 10, 1},
    {"update a template", step_update_template, OPERATOR, 40, 2},
    {"revoke a device", step_revoke_device, OPERATOR, 10, 1},
    {"roll a slot back", step_roll_back, OPERATOR, 15, 2},
    {"revive a run", step_revive, OPERATOR, 35, 4},
    {"purge", step_purge, OPERATOR, 15, 4},
    {"run the server's jobs", step_maintain, OPERATOR, 4, 1},
};

/* The first rows of that table. */
enum {
    REFRESH,
    FLUSH,
    SAVE,
    KEEP_BOTH
};

int pick(struct turn *turn, int bound)
{
    int choice = (int)(turn->choices % (uint32_t)bound);
    turn->choices /= (uint32_t)bound;
    return choice;
}

bool has_option(enum option option)
{
    return this_run.plan->options & option;
}

saveslot_policy policy(void)
{
    return SAVESLOT_KEEP_BOTH + (this_run.plan->options & OPTION_POLICY);
}

struct drawing {
    struct plan *plan;
    uint64_t random;
    int weights[COUNT(operations)], total_weight;
    int slots, fault_percent;
    uint32_t faults; /* a bit for each that the plan has */
};

static int below(struct drawing *drawing, int bound)
{
    return (int)random_below(&drawing->random, (uint64_t)bound);
}

static bool chance(struct drawing *drawing, int percent)
{
    return below(drawing, 100) < percent;
}

static bool is_listed(const char *variable, const char *name)
{
    const char *list = getenv(variable);
    return list && strstr(textf(",%s,", list), textf(",%s,", name));
}

static void add_step(struct drawing *drawing, int operation, int device, int slot)
{
    struct step step = {operation, device, slot, .choices = (uint32_t)below(drawing, INT32_MAX)};
    int fault = 1 + below(drawing, FAULTS - 1);
    if (operations[operation].kind == NETWORK && drawing->faults >> fault & 1 &&
        chance(drawing, drawing->fault_percent)) {
        step.fault = fault;
        step.fault_at = below(drawing, 1 + below(drawing, fault == FAULT_KILL_AT_COMMIT ? 9 : 5));
    }
    struct plan *plan = drawing->plan;
    if (plan->step_count < PLAN_STEPS &&
        !is_listed("SIMULATION_WITHOUT", operations[operation].name))
        plan->steps[plan->step_count++] = step;
}

/* Left to chance, too few steps would find a conflict that both of its devices know of. */
static void add_conflict(struct drawing *drawing, int device, int slot)
{
    int other = (device + 1 + below(drawing, FIRST_DEVICES - 1)) % FIRST_DEVICES;
    add_step(drawing, SAVE, device, slot);
    add_step(drawing, chance(drawing, 30) ? KEEP_BOTH : SAVE, other, slot);
    add_step(drawing, FLUSH, device, slot);
    add_step(drawing, REFRESH, other, slot);
    add_step(drawing, REFRESH, device, slot);
}

static void draw_options(struct drawing *drawing)
{
    static const struct {
        enum option option;
        int percent;
    } options[] = {{OPTION_RUNS, 55},         {OPTION_SEALED, 15},     {OPTION_GUESTS, 25},
                   {OPTION_UNREGISTERED, 25}, {OPTION_NEW_BUILDS, 10}, {OPTION_NO_SIDES, 25},
                   {OPTION_NO_WAITING, 30}};
    drawing->plan->options = chance(drawing, 30) ? 1 + (uint32_t)below(drawing, 3) : 0;
    for (size_t i = 0; i < COUNT(options); i++)
        drawing->plan->options |= chance(drawing, options[i].percent) ? options[i].option : 0;
    if (is_listed("SIMULATION_WITH", "guests"))
        drawing->plan->options |= OPTION_GUESTS;

    for (size_t i = 0; i < COUNT(operations); i++) {
        bool is_in = chance(drawing, operations[i].percent) ||
                     is_listed("SIMULATION_WITH", operations[i].name);
        drawing->weights[i] = is_in ? operations[i].weight : 0;
        drawing->total_weight += drawing->weights[i];
    }
    drawing->slots = chance(drawing, 50) ? 1 : SLOTS;
    for (int i = 0; i < 2; i++) /* so that each is in three plans of four */
        drawing->faults |= (uint32_t)below(drawing, 1 << FAULTS);
    drawing->fault_percent = 25 * below(drawing, 4);
}

static void draw(struct plan *plan)
{
    struct drawing drawing = {.plan = plan, .random = plan->seed};
    draw_options(&drawing);
    for (int device = 0; plan->step_count < PLAN_STEPS;) {
        device = chance(&drawing, 55) ? device : below(&drawing, FIRST_DEVICES * MOST_DEVICES * 4);
        int slot = below(&drawing, drawing.slots), operation = 0;
        for (int rest = below(&drawing, drawing.total_weight); rest >= drawing.weights[operation];)
            rest -= drawing.weights[operation++];
        if (chance(&drawing, 4))
            add_conflict(&drawing, device %= FIRST_DEVICES, slot);
        else
            add_step(&drawing, operation, device, slot);
    }
}

/* A step's number is spread evenly over the devices that there are by then. */
static struct device *device_numbered(int number)
{
    int count = FIRST_DEVICES;
    while (count < MOST_DEVICES && this_run.devices[count].sync)
        count++;
    return &this_run.devices[number % count];
}

void run_next_step(void)
{
    static int depth;
    if (this_run.next_step == this_run.plan->step_count || depth == 2)
        return;
    const struct step *step = &this_run.plan->steps[this_run.next_step];
    const struct operation *operation = &operations[step->operation];
    struct turn turn = {device_numbered(step->device), step->slot, step->choices};
    bool is_inside_own_call = turn.device->is_busy;
    if (is_inside_own_call && operation->kind != LOCAL && operation->kind != OPERATOR)
        return;

    this_run.next_step++;
    this_run.world->now_ms += 3000;
    depth++;
    if (is_inside_own_call)
        device_notice_account(turn.device);
    else
        device_begin_step(turn.device, (enum fault)step->fault, step->fault_at);
    if (operation->perform(&turn))
        tally(operation->name);
    if (!is_inside_own_call)
        device_end_step(turn.device);
    if (--depth > 0)
        trace("    the overtaken call goes on");
    else
        deliver_late_request(false);
}

static const char *const policy_names[] = {"policy: keep both", "policy: overwrite",
                                           "policy: playtime", "policy: progress"};

static void set_up(void)
{
    const char *policy_name = policy_names[this_run.plan->options & OPTION_POLICY];
    tally(policy_name);
    trace("%s; Ann is %s; B and C %s; format %d%s", policy_name,
          has_option(OPTION_UNREGISTERED) ? "A's guest" : "registered, on A",
          has_option(OPTION_GUESTS) ? "are new guests" : "are hers too",
          has_option(OPTION_NEW_BUILDS) ? 2 : 1,
          textf("%s%s", has_option(OPTION_SEALED) ? "; sealed" : "",
                has_option(OPTION_NO_WAITING) ? "; calls don't wait" : ""));
    memcpy(this_run.player_ids, registered_ids, sizeof this_run.player_ids);
    for (struct device *device = this_run.devices; device < this_run.devices + FIRST_DEVICES;
         device++) {
        device_install(device, NULL);
        if (device == this_run.devices && has_option(OPTION_UNREGISTERED)) {
            saveslot_sync_refresh(device->sync, PATIENCE_MS);
            this_run.player_ids[ANN] = textf("%s", state_of(device).player_id);
        } else if (device == this_run.devices || !has_option(OPTION_GUESTS)) {
            sign_in_as(device, ANN, SAVESLOT_GUEST_MERGE);
        }
        device_notice_account(device);
        for (int slot = 0; slot < SLOTS; slot++)
            device->slots[slot].is_untouched = true;
    }
    this_run.had_guests = has_option(OPTION_GUESTS);
    world_back_up(this_run.world);
}

static void run_plan(struct world *world, const struct plan *plan, const char *folder)
{
    this_run = (struct run){.world = world, .plan = plan, .folder = folder, .random = ~plan->seed};
    for (int i = 0; i < plan->step_count; i++)
        this_run.will_restore |= operations[plan->steps[i].operation].perform == step_restore;
    set_up();
    while (this_run.next_step < plan->step_count)
        run_next_step();
    end_run();
}

static void prepare(struct world *world)
{
    operator_prepare(world);
    devices_prepare();
    for (size_t i = 0; i < COUNT(operations); i++)
        tally_declare(operations[i].name);
    tally_declare("a batch of writes");
    tally_declare("a batch of reads");
    tally_declare("a fault strikes a batch");
    tally_declare("a run dies");
    tally_declare("a lost guest starts afresh");
    for (size_t i = 0; i < COUNT(policy_names); i++)
        tally_declare(policy_names[i]);
    for (int fault = FAULT_NONE + 1; fault < FAULTS; fault++)
        tally_declare(fault_names[fault]);
}

static const struct simulation syncing = {prepare, draw, run_plan};

TEST(devices_converge_and_lose_nothing)
{
    search(&syncing, 6);
}

TEST(a_seed_replays_its_run)
{
    const uint64_t seed = setting("SIMULATION_SEED", 1);
    const char *first = replay(&syncing, seed);
    ck_assert_ptr_nonnull(strstr(first, "every device syncs"));
    require(strcmp(first, replay(&syncing, seed)) == 0, "the second run differs");
}
