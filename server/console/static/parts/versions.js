// Describing and restoring versions, for slots and templates alike.
import { call, gamePath, path, playerPath } from "../lib/api.js";
import { h, userText } from "../lib/dom.js";
import { ago, bytes, duration, number } from "../lib/format.js";
import { change } from "./dialog.js";
import { button, facts } from "./widgets.js";

/**
 * @param {Player} player
 * @param {string} slot
 * @returns {Place}
 */
export const slotPlace = (player, slot) => ({ path: path`/v1/slots/${slot}`, player: player.id });

/**
 * @param {string} game
 * @param {string} name
 * @returns {Place}
 */
export const templatePlace = (game, name) => ({ path: gamePath(game) + path`/templates/${name}` });

/** @param {string | null} device */
export const deviceName = (device) => (device ? userText(device) : "an unnamed device");

/** @param {Summary} version */
export function versionFacts(version) {
  return facts(
    version.played_at && ["played ", ago(version.played_at)],
    [version.played_at && "uploaded ", ago(version.saved_at)],
    version.device && userText(version.device),
    version.build && ["build ", userText(version.build)],
    version.playtime !== null && `${duration(version.playtime)} played`,
    version.progress !== null && `progress ${number(version.progress)}`,
    bytes(version.size));
}

/**
 * If the head that a write was based on has become a conflict, so does the write.
 * @param {Summary} written
 */
export const writtenAs = ({ version, conflict }) =>
  `as version ${version}${conflict ? ", but a device saved meanwhile, so it is a conflict beside that save" : ""}`;

/** @param {Summary} tombstone */
export const deletion = (tombstone) => ["deleted ", ago(tombstone.saved_at), tombstone.device && [" on ", userText(tombstone.device)]];

/**
 * Writes a version again as the new head. If the slot has moved on since the operator saw `head`,
 * the server refuses.
 * @param {Place} place
 * @param {Summary} head
 * @param {string} rev
 * @param {string[]} [resolves]
 */
export function writeFrom(place, head, rev, resolves) {
  const body = { base: head.rev, from: { version: rev }, resolves };
  return call("POST", `${place.path}/versions`, { player: place.player, body });
}

/**
 * @param {Place} place
 * @param {Summary} head
 * @param {Version} version
 */
export function restore(place, head, version) {
  return change({
    title: `Restore version ${version.version}?`,
    body: [
      h("div", "quote", version.label && h("strong", {}, userText(version.label)), versionFacts(version)),
      h("p", {}, "A copy of it becomes the current version, and devices get it when they next sync. ",
        !head.deleted && `Version ${head.version} stays in the history.`),
    ],
    verb: "Restore",
    run: () => writeFrom(place, head, version.rev),
    done: (written) => (written.rev === head.rev
      ? `Nothing changed: the current version already holds the same as version ${version.version}.`
      : `Restored version ${version.version}, ${writtenAs(written)}.`),
  });
}

/**
 * @param {Place} place
 * @param {Summary} tombstone
 */
function undelete(place, tombstone) {
  return change({
    title: ["Undelete ", userText(tombstone.slot), "?"],
    body: h("p", {}, "The slot comes back as it was when it was ", deletion(tombstone), ". Devices get it when they next sync."),
    verb: "Undelete",
    run: () => writeFrom(place, tombstone, "head"),
    done: "The slot is back.",
  });
}

/**
 * @param {Player} player
 * @param {Version} last a dead run's last version
 */
export function revive(player, last) {
  return change({
    title: "Bring this run back?",
    body: [h("div", "quote", versionFacts(last)), h("p", {}, "It returns as it was at its last save. If the slot has a live run, the player gets both, as a conflict.")],
    verb: "Bring back",
    run: () => call("POST", playerPath(player) + path`/slots/${last.slot}/revive`, { query: { version: last.rev } }),
    done: (written) => (written.conflict ? "The run is back, as a conflict beside the live one." : "The run is back."),
  });
}

/**
 * The button that brings a deleted slot back, if its history still allows that.
 * @param {Player} player
 * @param {Summary} tombstone
 * @param {Version[]} versions the newest
 */
export function recoveryButton(player, tombstone, versions) {
  const about = tombstone.slot;
  const last = versions.find(({ rev, ended_at }) => (tombstone.permadeath ? ended_at : rev === tombstone.parent));
  if (!last) return h("span", "note", "No longer kept");
  return last.ended_at
    ? button("Bring back", () => revive(player, last), { about })
    : button("Undelete", () => undelete(slotPlace(player, about), tombstone), { about });
}
