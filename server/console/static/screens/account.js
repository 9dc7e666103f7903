import { call, path, playerPath } from "../lib/api.js";
import { h, userText } from "../lib/dom.js";
import { ago, count, moment, playerName } from "../lib/format.js";
import { link } from "../lib/router.js";
import { ask, change, tell, typedConfirmation } from "../parts/dialog.js";
import { download } from "../parts/download.js";
import { playerScreen } from "../parts/player.js";
import { toast } from "../parts/toast.js";
import { button, copyable, field, input, section, task } from "../parts/widgets.js";

/** @param {Player} player */
async function issuePairingCode(player) {
  const { pairing_code, expires_at } = await call("POST", `${playerPath(player)}/pairing-codes`);
  await tell("Pairing code", copyable(pairing_code),
    h("p", {}, `It works once, until ${moment(expires_at)}. Whoever enters it gets this player's saves, so be sure who you send it to.`),
    h("p", {}, "Signing any device out cancels it, so sign a lost device out first."));
}

/** @param {Player} player */
function editExternalId(player) {
  const box = input({ value: player.external_id });
  return change({
    title: "External id",
    body: field("External id", box, "Your back end signs the player in by this id. Leave it empty to unlink."),
    verb: "Save",
    run: () => call("PATCH", playerPath(player), { body: { external_id: box.value.trim() || null } }),
    done: "The external id is saved.",
  });
}

/** @param {Player} player */
function toggleBan(player) {
  const banned = !player.banned;
  return change({
    title: [banned ? "Ban " : "Lift the ban on ", userText(playerName(player)), "?"],
    body: h("p", {}, banned ? "Their devices are refused at once. Their saves stay, and you can lift the ban." : "Their devices work again, and their scores return."),
    verb: banned ? "Ban" : "Lift the ban",
    isDangerous: banned,
    run: () => call("PATCH", playerPath(player), { body: { banned } }),
    done: banned ? "The player is banned." : "The ban is lifted.",
  });
}

/** @param {Player} player */
function rename(player) {
  const box = input({ value: player.display_name });
  const lock = h("input", { type: "checkbox", checked: player.name_locked });
  return change({
    title: "Display name",
    body: [field("Display name", box, "Leaderboards show it. Leave it empty for none."), h("label", {}, lock, " Only an operator may change it")],
    verb: "Save",
    run: () => call("PATCH", playerPath(player), { body: {
      display_name: box.value === (player.display_name ?? "") ? undefined : box.value.trim() || null,
      name_locked: lock.checked === player.name_locked ? undefined : lock.checked,
    } }),
    done: ({ display_name, name_locked }) => `${display_name ? `The name is “${display_name}”` : "There is no name"}, and the player ${name_locked ? "can't" : "can"} change it.`,
  });
}

/** @param {Player} player */
function toggleHiding(player) {
  const hidden = !player.hidden;
  return change({
    title: [hidden ? "Hide " : "Show ", userText(playerName(player)), hidden ? " from the leaderboards?" : " on the leaderboards?"],
    body: h("p", {}, hidden ? "Others no longer see their scores. Nothing else changes for the player." : "Others see their scores again."),
    verb: hidden ? "Hide" : "Show",
    run: () => call("PATCH", playerPath(player), { body: { hidden } }),
    done: hidden ? "The player is hidden." : "The player is no longer hidden.",
  });
}

/**
 * @param {Player} player
 * @param {string} provider
 */
function unlink(player, provider) {
  return change({
    title: `Unlink ${provider}?`,
    body: h("p", {}, "Devices stay signed in. On a new device, that account no longer leads to these saves."),
    verb: "Unlink",
    isDangerous: true,
    run: () => call("DELETE", path`/v1/me/identities/${provider}`, { player: player.id }),
    done: "The identity is unlinked.",
  });
}

/** @param {Player} player */
function erase(player) {
  const confirmation = typedConfirmation(player.id.slice(0, 8), "the start of this player's id");
  return ask({
    title: ["Erase ", userText(playerName(player)), "?"],
    body: [
      h("p", {}, `This removes the account, ${count(player.slots, "slot")} with all their history, and all progress. It can't be undone.`),
      confirmation.element,
    ],
    verb: "Erase for good",
    isDangerous: true,
    async run() {
      confirmation.check();
      await call("DELETE", "/v1/me", { player: player.id });
      toast("The player is erased.");
      location.replace(link(player.game, "players"));
    },
  });
}

export const account = playerScreen("Account", async (player) => [
  section("Help the player", [
    task("Pairing code", "Lets a new or wiped device into this account, with no password.",
      button("Issue a code", () => issuePairingCode(player))),
    task("Export", "One zip with the saves as ordinary files, and the rest as JSON.",
      button("Export", () => download(`${player.game}-${player.id}.zip`, "/v1/me/export", player.id))),
  ]),
  section("Names and identities", [
    task("Display name", [player.display_name ? userText(player.display_name) : "None", player.name_locked && " (locked)"],
      button("Edit", () => rename(player), { about: "display name" })),
    player.identities.map(({ provider, subject, linked_at }) => task(`Signs in with ${provider}`, [userText(subject), ", linked ", ago(linked_at)],
      button("Unlink", () => unlink(player, provider), { about: provider }))),
    task("External id", player.external_id ? userText(player.external_id) : "Not linked to an account in your own back end.",
      button("Edit", () => editExternalId(player), { about: "external id" })),
  ]),
  section("Restrict or remove", [
    task("Hide from leaderboards", "The player plays and saves as before, and others don't see their scores.",
      button(player.hidden ? "Show" : "Hide", () => toggleHiding(player))),
    task("Ban", "A banned player can't sign in, save or load, and leaves the leaderboards.",
      button(player.banned ? "Lift the ban" : "Ban", () => toggleBan(player), { kind: player.banned ? undefined : "danger" })),
    task("Erase", "Removes everything that the server holds about this player.", button("Erase", () => erase(player), { kind: "danger" })),
  ]),
]);
