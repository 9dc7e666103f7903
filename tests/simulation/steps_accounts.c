/* Pairing, and changing accounts. */
#include "tests/simulation/devices.h"
#include "tests/simulation/model.h"
#include "tests/simulation/steps.h"

#include <string.h>

bool is_signed_in_as(const struct device *device, enum person person)
{
    return strcmp(state_of(device).player_id, this_run.player_ids[person]) == 0;
}

static saveslot_status note_result(struct device *device, saveslot_status status)
{
    if (status != SAVESLOT_OK && !device->remains)
        trace("    that fails%s", result_text(device, status));
    /* Even where the player's id stays the same, the game has now loaded and seen nothing. */
    device->player_id = "?";
    return status;
}

static saveslot_status sign_in(struct device *device, saveslot_credentials credentials,
                               saveslot_guest_data guest_data)
{
    saveslot_sync_call call = {SAVESLOT_CALL_SIGN_IN, .credentials = credentials,
                               .guest_data = guest_data};
    bool waits = !has_option(OPTION_NO_WAITING) || !device->is_busy;
    return note_result(device, checked(device, waits ? saveslot_sync_sign_in(
                                                           device->sync, &credentials, guest_data)
                                                     : device_call(device, &call)));
}

saveslot_status sign_in_as(struct device *device, enum person person,
                           saveslot_guest_data guest_data)
{
    return sign_in(device, (saveslot_credentials){.pairing_code = operator_pairing_code(person)},
                   guest_data);
}

/* From another of Ann's devices if one can give it, and else from the operator. */
static const char *pairing_code_for_ann(void)
{
    const char *code = NULL;
    for (struct device *other = this_run.devices; !code && other < this_run.devices + FIRST_DEVICES;
         other++) {
        if (other->is_busy || !is_signed_in_as(other, ANN))
            continue;
        saveslot_client *client;
        saveslot_pairing *pairing;
        other->requests = 0;
        if (saveslot_sync_client(other->sync, &client) == SAVESLOT_OK &&
            is_signed_in_as(other, ANN) &&
            saveslot_new_pairing_code(client, &pairing) == SAVESLOT_OK)
            code = ((saveslot_pairing *)keep(pairing))->code;
        saveslot_close(client);
        device_notice_account(other);
    }
    return code ? code : operator_pairing_code(ANN);
}

bool step_join(struct turn *turn)
{
    struct device *device = turn->device;
    if (is_signed_in_as(device, ANN))
        return false;
    bool asks = pick(turn, 4) == 3;
    trace("%s joins Ann, %s", device->name,
          asks ? "if its guest has nothing" : "merging any guest");
    const char *code = pick(turn, 2) ? pairing_code_for_ann() : operator_pairing_code(ANN);
    sign_in(device, (saveslot_credentials){.pairing_code = code},
            asks ? SAVESLOT_GUEST_ASK : SAVESLOT_GUEST_MERGE);
    return true;
}

bool step_join_keeping_guest(struct turn *turn)
{
    struct device *device = turn->device;
    if (is_signed_in_as(device, ANN))
        return false;
    trace("%s joins Ann, keeping any guest apart", device->name);
    device->has_left_account = true;
    sign_in_as(device, ANN, SAVESLOT_GUEST_KEEP);
    return true;
}

bool step_visit_bob(struct turn *turn)
{
    struct device *device = turn->device;
    if (is_signed_in_as(device, BOB))
        return false;
    trace("%s signs in as Bob", device->name);
    device->has_left_account = true;
    if (pick(turn, 8) == 7)
        sign_in(device, (saveslot_credentials){.username = "bob", .password = PASSWORD},
                SAVESLOT_GUEST_KEEP);
    else
        sign_in_as(device, BOB, SAVESLOT_GUEST_KEEP);
    return true;
}

bool step_sign_out(struct turn *turn)
{
    struct device *device = turn->device;
    if (!*state_of(device).username)
        return false;
    trace("%s signs out", device->name);
    device->has_left_account = this_run.had_guests = true;
    note_result(device, checked(device, saveslot_sync_sign_out(device->sync)));
    return true;
}

bool step_register(struct turn *turn)
{
    struct device *device = turn->device;
    if (!is_signed_in_as(device, ANN) || *state_of(device).username)
        return false;
    trace("%s registers Ann", device->name);
    note_result(device,
                checked(device, saveslot_sync_register(device->sync, "annie", PASSWORD, NULL)));
    return true;
}

/* What a player does when the game asks them to sign in. */
bool step_sign_in_again(struct turn *turn)
{
    struct device *device = turn->device;
    if (!state_of(device).sign_in_needed)
        return false;
    enum person person = person_at(device);
    if (is_signed_in_as(device, person)) {
        trace("%s signs in again", device->name);
        sign_in_as(device, person, SAVESLOT_GUEST_MERGE);
    } else {
        trace("%s starts afresh", device->name);
        sign_in(device, (saveslot_credentials){0}, SAVESLOT_GUEST_ASK);
        tally("a lost guest starts afresh");
    }
    return true;
}
