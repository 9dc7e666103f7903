import { call, getAll, path } from "../lib/api.js";
import { h, userText } from "../lib/dom.js";
import { ago } from "../lib/format.js";
import { change } from "../parts/dialog.js";
import { playerScreen } from "../parts/player.js";
import { table } from "../parts/table.js";
import { deviceName } from "../parts/versions.js";
import { badge, button, empty, facts, notice } from "../parts/widgets.js";

/**
 * @param {Player} player
 * @param {Device} device
 * @param {boolean} isOnlyWayIn
 */
function signOut(player, device, isOnlyWayIn) {
  return change({
    title: ["Sign out ", deviceName(device.device), "?"],
    body: [
      h("p", {}, "It can't save or load until the player signs in on it again. The saves on the server stay."),
      h("p", {}, "This also cancels any pairing code that the player hasn't used yet. Issue a new one afterwards."),
      isOnlyWayIn && notice("warn", "This is a guest's only device. They will need a pairing code from you to reach their saves."),
    ],
    verb: "Sign out",
    isDangerous: true,
    run: () => call("DELETE", path`/v1/sessions/${device.id}`, { player: player.id, query: { abandon: isOnlyWayIn } }),
    done: "The device is signed out.",
  });
}

/** @param {Device} device */
function lastRefusal({ last_refused: refused }) {
  if (!refused) return h("span", "note", "Nothing");
  return [
    h("div", "titled", badge(refused.code, "warn"), facts(ago(refused.at), refused.slot && ["slot ", userText(refused.slot)])),
    userText(refused.detail),
  ];
}

export const devices = playerScreen("Devices", async (player, { signal }) => {
  /** @type {Device[]} */
  const all = await getAll("sessions", "/v1/sessions", { player: player.id, signal });
  const isOnlyWayIn = player.guest && all.length === 1;
  return h("div", "card", table(all, [
    ["Device", (device) => h("strong", {}, userText(device.device || "Unnamed"))],
    ["Added", (device) => ago(device.created_at), "brief"],
    ["Last seen", (device) => ago(device.last_seen), "brief"],
    ["Last refused", lastRefusal],
    ["", (device) => button("Sign out", () => signOut(player, device, isOnlyWayIn), { kind: "danger", about: device.device || "unnamed device" }), "controls"],
  ], empty("No device is signed in", "A pairing code, from the Account tab, lets the player back in.")));
});
