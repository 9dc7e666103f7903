// The audit log: of a game, of the whole server, or about one player.
import { gamePath, getPage } from "../lib/api.js";
import { h, theirs } from "../lib/dom.js";
import { ago } from "../lib/format.js";
import { link, withQuery } from "../lib/router.js";
import { playerScreen } from "../parts/player.js";
import { table } from "../parts/table.js";
import { anchor, empty, facts, heading, tabs } from "../parts/widgets.js";

const WHOLE_LOG = "/v1/admin/audit";

/** @type {import("../parts/table.js").Column<AuditEntry>} */
const GAME_COLUMN = ["Game", (entry) => entry.game];

/**
 * Actions in words, by method and the path with its prefix and parameters left out.
 * @type {Record<string, string>}
 */
const WORDS = {
  "PUT ": "Saved the game document",
  "POST keys": "Created a key",
  "DELETE keys": "Revoked a key",
  "POST sessions": "Signed a player in",
  "DELETE sessions": "Signed a device out",
  "PATCH players": "Changed an account",
  "DELETE me": "Erased a player",
  "POST players/pairing-codes": "Issued a pairing code",
  "PUT players/stats": "Set a stat",
  "DELETE players/stats": "Reset a stat",
  "PUT players/achievements": "Unlocked an achievement",
  "DELETE players/achievements": "Reset an achievement",
  "DELETE players/journals": "Reset a journal",
  "PUT slots": "Wrote a save",
  "POST slots/versions": "Wrote or restored a version",
  "PATCH slots/versions": "Pinned or unpinned a version",
  "DELETE slots": "Deleted a slot",
  "PUT templates": "Published a template",
  "POST templates/versions": "Published a template",
  "DELETE templates": "Deleted a template",
  "POST rollbacks": "Started a dry run",
  "POST rollbacks/apply": "Applied a rollback",
  "POST rollbacks/cancel": "Stopped a rollback",
};

/** @param {AuditEntry} entry */
function description({ action, target, detail }) {
  const words = WORDS[action.replaceAll(/\/\{\w+\}/g, "").replace(/\/v1(\/admin(\/games)?)?\/?/, "")];
  const segments = target?.split("/") ?? [];
  const named = action.split("/").flatMap((part, i) =>
    (/^\{(?!player|game)/.test(part) && segments[i] ? [[part.slice(1, -1), decodeURIComponent(segments[i])]] : []));
  const given = Object.entries(detail ?? {}).filter(([, value]) => value !== null);
  return [
    h("strong", { title: action }, words ?? action),
    facts(...[...named, ...given].map(([name, value]) => [`${name} `, h("code", {}, theirs(typeof value === "string" ? value : JSON.stringify(value)))])),
  ];
}

/**
 * @param {string} target
 * @param {import("../lib/api.js").Options} options
 */
async function entries(target, options) {
  /** @type {Page<AuditEntry>} */
  const page = await getPage("entries", target, options);
  return h("div", "card", table(page, [
    ["What", description],
    ["Player", ({ game, player_id }) => game && player_id && anchor(link(game, "players", player_id), h("code", {}, player_id.slice(0, 8))), "brief"],
    ...(target === WHOLE_LOG ? [GAME_COLUMN] : []),
    ["Key", (entry) => theirs(entry.key)],
    ["When", (entry) => ago(entry.at), "brief"],
  ], empty("Nothing yet", "Every change that an operator makes is recorded here.")));
}

/** @param {Visit} visit */
export async function audit({ game, query, isAdmin, signal }) {
  const isWhole = query.get("of") === "server";
  const address = link(game, "audit");
  return [
    heading("Audit log", "Every write by an operator, newest first"),
    isAdmin && tabs("Scope", [["This game", address, !isWhole], ["Whole server", withQuery(address, { of: "server" }), isWhole]]),
    await entries(isWhole ? WHOLE_LOG : `${gamePath(game)}/audit`, { signal }),
  ];
}

export const playerAudit = playerScreen("Audit", (player, { game, signal }) =>
  entries(`${gamePath(game)}/audit`, { query: { player: player.id }, signal }));
