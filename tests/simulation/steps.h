/*
 * What a step can do. Each returns whether it did, since a step may not apply when its turn comes.
 */
#ifndef SAVESLOT_TESTS_SIMULATION_STEPS_H
#define SAVESLOT_TESTS_SIMULATION_STEPS_H

#include "tests/simulation/run.h"

typedef bool step_function(struct turn *turn);

/* steps_saves.c */
step_function step_load, step_look, step_save, step_save_queued, step_save_unloaded,
    step_continue_side, step_new_game, step_keep_both, step_replace, step_delete,
    step_delete_unseen, step_choose, step_merge, step_start, step_replace_own, step_restore_version;
/* Loads the slot and peeks at its sides. Returns the saves that the player could play. */
save_set playable_saves(struct device *device, const char *slot);

/* steps_progress.c */
step_function step_add, step_add_limited, step_max, step_min, step_set, step_setting, step_unlock,
    step_note;

/* steps_devices.c */
step_function step_refresh, step_flush, step_fetch, step_persist, step_background, step_wait,
    step_restart, step_kill, step_change_build, step_change_clock, step_copy_store, step_reinstall;

/* steps_accounts.c */
step_function step_join, step_join_keeping_guest, step_visit_bob, step_sign_out, step_register,
    step_sign_in_again;
/* With a pairing code from the operator. */
saveslot_status sign_in_as(struct device *device, enum person person,
                           saveslot_guest_data guest_data);
bool is_signed_in_as(const struct device *device, enum person person);

/* steps_operator.c */
step_function step_back_up, step_restore, step_set_limit, step_define_expansion,
    step_update_template, step_revoke_device, step_roll_back, step_revive, step_purge,
    step_maintain;
/* The operator's client, acting as the person; or for PEOPLE, as nobody. */
saveslot_client *operator_for(enum person person);
/* Fails the run unless a call of that client succeeded. */
void operator_check(saveslot_client *client, saveslot_status status);
/*
 * An earlier version of Ann's slot that may be restored, or NULL. It counts the head as given up.
 */
const saveslot_version *operator_pick_old_version(struct turn *turn);
const char *operator_pairing_code(enum person person);
void operator_prepare(struct world *world);
/* Publishes the game with no tight limit, and with every achievement. */
void operator_relent(void);
struct save;
void operator_publish_template(const struct save *save);
extern const char *registered_ids[PEOPLE];

/* ending.c: mends the network, lets every device sync, and checks where they end. */
void end_run(void);

#define PASSWORD "correct horse"

#endif
