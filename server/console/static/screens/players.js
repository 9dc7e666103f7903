import { gamePath, getPage } from "../lib/api.js";
import { h, userText } from "../lib/dom.js";
import { ago, bytes, count, number, playerName } from "../lib/format.js";
import { redirect } from "../lib/router.js";
import { playerBadges, playerLink } from "../parts/player.js";
import { table } from "../parts/table.js";
import { badge, empty, facts, heading } from "../parts/widgets.js";

/** @param {Visit} visit */
export async function players({ game, query, signal }) {
  const q = query.get("q")?.trim();
  /** @type {Page<Player>} */
  const found = await getPage("players", `${gamePath(game)}/players`, { query: { q }, signal });
  if (q && found.items.length === 1) return redirect(playerLink(found.items[0]), signal);

  const name = (/** @type {Player} */ player) => [
    h("div", "titled", h("a", { href: playerLink(player), "data-first": Boolean(q) }, userText(playerName(player))),
      playerBadges(player), player.conflicts > 0 && badge(count(player.conflicts, "conflict"), "warn")),
    facts(h("code", {}, player.id.slice(0, 8)), [player.username, player.external_id, player.identities[0]?.subject].map((text) => text && userText(text)).find(Boolean)),
  ];
  return [
    heading("Players", q ? ["Matching “", userText(q), "”"] : "Newest first"),
    h("div", "card", table(found, [
      ["Player", name],
      ["Slots", (player) => number(player.slots), "number"],
      ["Stored", (player) => bytes(player.stored_bytes), "number"],
      ["Last seen", (player) => ago(player.last_seen), "brief"],
      ["Joined", (player) => ago(player.created_at), "brief"],
    ], q
      ? empty("No player matches", "Search by any word of a name, address, external id or identity, or by the start of a player's id (4 or more characters). Check the game too.")
      : empty("No players yet", "A player appears when a game first signs in."))),
  ];
}
