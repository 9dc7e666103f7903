// A player's slots, under whatever may explain "my save is gone".
import { getAll } from "../lib/api.js";
import { h, theirs } from "../lib/dom.js";
import { ago, count } from "../lib/format.js";
import { cover } from "../parts/cover.js";
import { playerLink, playerScreen } from "../parts/player.js";
import { table } from "../parts/table.js";
import { deletion, deviceName, slotPlace, undelete, versionFacts } from "../parts/versions.js";
import { anchor, badge, button, empty, facts, notice, section } from "../parts/widgets.js";

const REFUSALS_SHOWN = 3;

/**
 * @param {Player} player
 * @param {Device[]} devices
 */
function refusals(player, devices) {
  return devices.flatMap(({ device, last_refused }) => (last_refused ? [{ device, ...last_refused }] : []))
    .sort((a, b) => b.at.localeCompare(a.at))
    .slice(0, REFUSALS_SHOWN)
    .map(({ device, at, slot, detail }) => notice("warn",
      [h("strong", {}, "A write", slot && [" to slot “", theirs(slot), "”"], " from ", deviceName(device), " was refused ", ago(at), ". "), theirs(detail)],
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
      h("div", "titled", anchor(playerLink(player, "slots", slot.slot), slot.slot), slot.label && theirs(slot.label),
        slot.conflicts > 0 && badge(count(slot.conflicts, "conflict"), "warn"), slot.permadeath && badge("Permadeath")),
      slot.deleted ? facts(deletion(slot)) : versionFacts(slot)));
  const control = (/** @type {Slot} */ slot) => slot.deleted && !slot.permadeath
    ? button("Undelete", () => undelete(slotPlace(player, slot.slot), slot), { about: slot.slot })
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
    refusals(player, devices),
    h("div", "headless",
      section("Slots", slotTable(player, slots.filter((slot) => !slot.deleted), deleted.length > 0
        ? empty("Every slot is deleted", "They are listed below.")
        : empty("No saves", ["This player joined ", ago(player.created_at), ". If they had saves before, those belong to an older player: find it, and issue a pairing code there."]))),
      deleted.length > 0 && section("Deleted slots", slotTable(player, deleted))),
  ];
});
