import { call, playerPath } from "../lib/api.js";
import { h, theirs } from "../lib/dom.js";
import { count, moment, playerName } from "../lib/format.js";
import { link } from "../lib/router.js";
import { ask, change, tell } from "../parts/dialog.js";
import { download } from "../parts/download.js";
import { playerScreen } from "../parts/player.js";
import { toast } from "../parts/toast.js";
import { button, copyable, field, input, section } from "../parts/widgets.js";

/** @param {Player} player */
async function issuePairingCode(player) {
  const { pairing_code, expires_at } = await call("POST", `${playerPath(player)}/pairing-codes`);
  await tell("Pairing code", copyable(pairing_code),
    h("p", {}, `It works once, until ${moment(expires_at)}. Whoever enters it gets this player's saves, so be sure who you send it to.`));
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
    title: [banned ? "Ban " : "Lift the ban on ", theirs(playerName(player)), "?"],
    body: h("p", {}, banned ? "Their devices are refused at once. Their saves stay, and you can lift the ban." : "Their devices work again, and their scores return."),
    verb: banned ? "Ban" : "Lift the ban",
    isDangerous: banned,
    run: () => call("PATCH", playerPath(player), { body: { banned } }),
    done: banned ? "The player is banned." : "The ban is lifted.",
  });
}

/** @param {Player} player */
function erase(player) {
  const proof = player.id.slice(0, 8);
  const box = input({ required: true });
  return ask({
    title: ["Erase ", theirs(playerName(player)), "?"],
    body: [
      h("p", {}, `This removes the account, ${count(player.slots, "slot")} with all their history, and all progress. It can't be undone.`),
      field(`Type ${proof} to confirm`, box),
    ],
    verb: "Erase for good",
    isDangerous: true,
    async run() {
      if (box.value.trim().toLowerCase() !== proof) throw new Error(`Type ${proof}, the start of this player's id.`);
      await call("DELETE", "/v1/me", { player: player.id });
      toast("The player is erased.");
      location.replace(link(player.game, "players"));
    },
  });
}

/**
 * @param {string} title
 * @param {Child} text
 * @param {Child} control
 */
const task = (title, text, control) => h("div", "task", h("div", {}, h("h3", {}, title), h("p", "note", text)), control);

export const account = playerScreen("Account", async (player) => [
  section("Help the player", [
    task("Pairing code", "Lets a new or wiped device into this account, with no password.",
      button("Issue a code", () => issuePairingCode(player))),
    task("Export", "One zip with the saves as ordinary files, and the rest as JSON.",
      button("Export", () => download(`${player.game}-${player.id}.zip`, "/v1/me/export", player.id))),
    task("External id", player.external_id ? theirs(player.external_id) : "Not linked to an account in your own back end.",
      button("Edit", () => editExternalId(player), { about: "external id" })),
  ]),
  section("Restrict or remove", [
    task("Ban", "A banned player can't sign in, save or load, and leaves the leaderboards.",
      button(player.banned ? "Lift the ban" : "Ban", () => toggleBan(player), { kind: player.banned ? undefined : "danger" })),
    task("Erase", "Removes everything that the server holds about this player.", button("Erase", () => erase(player), { kind: "danger" })),
  ]),
]);
