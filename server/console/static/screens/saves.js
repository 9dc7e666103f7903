// A player's slots, below notices of a ban, open conflicts and refused writes.
import { getAll, getPage, nullIf } from "../lib/api.js";
import { h, userText } from "../lib/dom.js";
import { ago, count } from "../lib/format.js";
import { cover } from "../parts/cover.js";
import { playerLink, playerScreen } from "../parts/player.js";
import { table } from "../parts/table.js";
import { upload } from "../parts/upload.js";
import { deletion, deviceName, recoveryButton, slotPlace, versionFacts } from "../parts/versions.js";
import { anchor, badge, button, deferred, empty, facts, notice, section } from "../parts/widgets.js";

const REFUSALS_SHOWN = 3;

/**
 * @param {Player} player
 * @param {string} slot
 * @returns {Promise<Version[]>}
 */
async function newestVersions(player, slot) {
  return (await getPage("versions", `${slotPlace(player, slot).path}/versions`, { player: player.id }).catch(nullIf("slot_not_found")))?.items ?? [];
}

/**
 * Notices of the latest refused writes. One is left out if its device has since written to the slot.
 * @param {Player} player
 * @param {Device[]} devices
 * @param {Slot[]} slots
 */
async function refusals(player, devices, slots) {
  const latest = devices.flatMap(({ device, last_refused }) => (last_refused ? [{ device, ...last_refused }] : []))
    .sort((a, b) => b.at.localeCompare(a.at))
    .slice(0, REFUSALS_SHOWN);
  const hasSavedSince = await Promise.all(latest.map(async ({ device, at, slot }) => {
    const heads = slots.filter((head) => slot === null || head.slot === slot);
    const writes = slot !== null && heads.length > 0 ? [...heads, ...await newestVersions(player, slot)] : heads;
    return writes.some((write) => write.device === device && write.saved_at > at);
  }));
  return latest.filter((_, i) => !hasSavedSince[i])
    .map(({ device, at, slot, detail }) => notice("warn",
      [h("strong", {}, "A write", slot && [" to slot “", userText(slot), "”"], " from ", deviceName(device), " was refused ", ago(at), ". "), userText(detail)],
      anchor(playerLink(player, "devices"), "Devices")));
}

/**
 * @param {Player} player
 * @param {Slot[]} slots
 * @param {Child} [ifEmpty]
 */
function slotTable(player, slots, ifEmpty) {
  const summary = (/** @type {Slot} */ slot) => h("div", "covered", cover(slotPlace(player, slot.slot), slot),
    h("div", {},
      h("div", "titled", anchor(playerLink(player, "slots", slot.slot), slot.slot), slot.label && userText(slot.label),
        slot.conflicts > 0 && badge(count(slot.conflicts, "conflict"), "warn"), slot.permadeath && badge("Permadeath")),
      slot.deleted ? facts(deletion(slot)) : versionFacts(slot)));
  const control = (/** @type {Slot} */ slot) => slot.deleted
    ? deferred(newestVersions(player, slot.slot).then((versions) => recoveryButton(player, slot, versions)))
    : h("span", "serial", `v${slot.version}`);
  return table(slots, [["Slot", summary], ["", control, "controls"]], ifEmpty);
}

export const saves = playerScreen("Saves", async (player, { signal }) => {
  const options = { player: player.id, signal };
  /** @type {[Slot[], Device[]]} */
  const [slots, devices] = await Promise.all([
    getAll("slots", "/v1/slots", { ...options, query: { deleted: true } }),
    getAll("sessions", "/v1/sessions", options),
  ]);
  slots.sort((a, b) => Math.sign(b.conflicts) - Math.sign(a.conflicts) || b.saved_at.localeCompare(a.saved_at));
  const deleted = slots.filter((slot) => slot.deleted);
  const conflicted = slots.find((slot) => slot.conflicts > 0);

  return [
    player.banned && notice("bad", "This player is banned, so their devices can't save or load.", anchor(playerLink(player, "account"), "Account")),
    conflicted && notice("warn",
      [h("strong", {}, `${count(player.conflicts, "open conflict")}. `), "Two devices saved apart, and the server kept both saves."],
      anchor(playerLink(player, "slots", conflicted.slot), "Compare them")),
    await refusals(player, devices, slots),
    h("div", "headless",
      section("Slots", slotTable(player, slots.filter((slot) => !slot.deleted), deleted.length > 0
        ? empty("Every slot is deleted", "They are listed below.")
        : empty("No saves", ["This player joined ", ago(player.created_at), ". If they had saves before, those belong to an older player: find it, and issue a pairing code there."])),
      button("Upload a save", () => upload({ kind: "slot", placeOf: (name) => slotPlace(player, name) }))),
      deleted.length > 0 && section("Deleted slots", slotTable(player, deleted))),
  ];
});
