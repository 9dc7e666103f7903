// What a player's screens share: who this is, and the tabs between them.
import { gamePath, get, path } from "../lib/api.js";
import { h, userText } from "../lib/dom.js";
import { ago, bytes, playerName } from "../lib/format.js";
import { link } from "../lib/router.js";
import { anchor, badge, facts, heading, tabs } from "./widgets.js";

const TABS = { Saves: [], Progress: ["progress"], Devices: ["devices"], Account: ["account"], Audit: ["audit"] };

/**
 * @param {Player} player
 * @param {string[]} rest
 */
export const playerLink = (player, ...rest) => link(player.game, "players", player.id, ...rest);

/** @param {Player} player */
export const playerBadges = (player) => [player.guest && badge("Guest"), player.banned && badge("Banned", "bad"),
  player.hidden && badge("Hidden from boards", "warn")];

/**
 * A link to a player whom a list names.
 * @param {string} game
 * @param {string} id
 * @param {Child} name
 */
export const playerAnchor = (game, id, name) => anchor(link(game, "players", id), name);

/**
 * Makes a screen from one tab's content.
 * @param {keyof typeof TABS} tab
 * @param {(player: Player, visit: Visit) => Promise<Child>} content
 * @returns {import("../lib/router.js").Screen}
 */
export function playerScreen(tab, content) {
  return async (visit) => {
    /** @type {Player} */
    const player = await get(gamePath(visit.game) + path`/players/${visit.names.player}`, { signal: visit.signal });
    return [
      heading([userText(playerName(player)), playerBadges(player)], facts(
        player.username && userText(player.username), h("code", "whole", player.id),
        ["last seen ", ago(player.last_seen)], `${bytes(player.stored_bytes)} stored`)),
      tabs("Player", Object.entries(TABS).map(([name, rest]) => [name, playerLink(player, ...rest), name === tab])),
      await content(player, visit),
    ];
  };
}
