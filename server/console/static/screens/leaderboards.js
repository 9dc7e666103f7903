import { gamePath, get, getPage, path } from "../lib/api.js";
import { h, userText } from "../lib/dom.js";
import { day, number, playerName } from "../lib/format.js";
import { link, withQuery } from "../lib/router.js";
import { playerAnchor } from "../parts/player.js";
import { table } from "../parts/table.js";
import { anchor, deferred, empty, facts, heading, notice, section, tabs } from "../parts/widgets.js";

const DAY_MS = 86_400_000;
const PAST_PERIODS_KEPT = 11;

/**
 * A moment in the oldest period that the server keeps.
 * @param {string} reset
 */
function oldestKept(reset) {
  const now = new Date();
  return reset === "monthly"
    ? Date.UTC(now.getUTCFullYear(), now.getUTCMonth() - PAST_PERIODS_KEPT)
    : now.getTime() - PAST_PERIODS_KEPT * (reset === "weekly" ? 7 : 1) * DAY_MS;
}

/**
 * @param {string} address the board's
 * @param {string} reset
 * @param {{ start: string, end: string }} period
 */
function periodChooser(address, reset, period) {
  const [start, end] = [Date.parse(period.start), Date.parse(period.end)];
  const at = (/** @type {number} */ time) => withQuery(address, { period: new Date(time).toISOString().slice(0, 10) });
  return [
    h("span", "note", [...new Set([day(start), day(end - DAY_MS)])].join(" to "), " (UTC)"),
    start > oldestKept(reset) && anchor(at(start - DAY_MS), "Earlier"),
    end <= Date.now() && anchor(at(end), "Later"),
  ];
}

/** @param {Visit} visit */
export async function leaderboards({ game, names, query, signal }) {
  /** @type {Record<string, { name?: string, stat: string, scope?: string, order?: string, reset?: string }>} */
  const boards = Object.fromEntries(Object.entries((await get(gamePath(game), { signal })).leaderboards ?? {})
    .map(([key, board]) => [key.trim(), board]));
  const id = names.board ?? Object.keys(boards)[0];
  if (id === undefined) {
    return [heading("Leaderboards", null), h("div", "card",
      empty("No leaderboards", "A leaderboard ranks players by a stat.", anchor(link(game, "document"), "Add one to the game document")))];
  }

  const page = await getPage("entries", gamePath(game) + path`/leaderboards/${id}`, { query: { period: query.get("period") }, signal });
  const { name, stat, scope } = boards[id];
  // The document is stored as it was typed, so these may have capitals and outer spaces.
  const [order, reset] = [boards[id].order, boards[id].reset ?? "never"].map((word) => word?.trim().toLowerCase() ?? "");
  // A board calls a player with no display name "Player 3adfed1a". Their username needs another request.
  const nameOf = (/** @type {Entry["player"]} */ player) => playerAnchor(game, player.id,
    player.display_name === playerName({ id: player.id, display_name: null })
      ? deferred(get(gamePath(game) + path`/players/${player.id}`, { signal }).then(playerName).then(userText), player.display_name)
      : userText(playerName(player)));
  /** @type {import("../parts/table.js").Column<Entry>[]} */
  const columns = [
    ["Player", ({ rank, estimated, player }) => [h("span", "rank", estimated && "~", number(rank)), nameOf(player)]],
    ["Value", ({ value }) => number(value), "number"],
  ];
  return [
    heading("Leaderboards", facts(["By ", userText(stat), scope && ` (${scope})`], order === "asc" ? "lowest first" : "highest first", reset !== "never" && `resets ${reset}`)),
    tabs("Leaderboards", Object.entries(boards).map(([each, board]) => [board.name ?? each, link(game, "leaderboards", each), each === id])),
    !page.reply.complete && notice("plain", "This board is new, and the server is still adding existing players to it."),
    section(name ?? id, table(page, columns, empty("No scores", "No player has a score here.")),
      page.reply.period && periodChooser(link(game, "leaderboards", id), reset, page.reply.period)),
  ];
}
