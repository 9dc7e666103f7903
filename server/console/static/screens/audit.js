// The audit log: of a game, of the whole server, or about one player.
import { gamePath, getPage } from "../lib/api.js";
import { h, userText } from "../lib/dom.js";
import { ago } from "../lib/format.js";
import { link, withQuery } from "../lib/router.js";
import { playerAnchor, playerScreen } from "../parts/player.js";
import { table } from "../parts/table.js";
import { empty, facts, heading, tabs } from "../parts/widgets.js";

const WHOLE_LOG = "/v1/admin/audit";

/** @type {import("../parts/table.js").Column<AuditEntry>} */
const GAME_COLUMN = ["Game", (entry) => entry.game];

/** @param {AuditEntry} entry */
function description({ action, summary, target, detail }) {
  const segments = target?.split("/") ?? [];
  const named = action.split("/").flatMap((part, i) =>
    (/^\{(?!player|game)/.test(part) && segments[i] ? [[part.slice(1, -1), decodeURIComponent(segments[i])]] : []));
  const given = Object.entries(detail ?? {}).filter(([, value]) => value !== null);
  return [
    h("strong", { title: action }, summary),
    facts(...[...named, ...given].map(([name, value]) => [`${name} `, h("code", {}, userText(value && typeof value === "string" ? value : JSON.stringify(value)))])),
  ];
}

/**
 * @param {string} target
 * @param {import("../lib/api.js").Options & { signal: AbortSignal }} options
 */
async function entries(target, options) {
  /** @type {Page<AuditEntry>} */
  const page = await getPage("entries", target, options);
  return h("div", "card", table(page, [
    ["What", description],
    ["Player", ({ game, player_id, player_name }) => game && player_id && player_name && playerAnchor(game, player_id, userText(player_name))],
    ...(target === WHOLE_LOG ? [GAME_COLUMN] : []),
    ["Key", (entry) => [userText(entry.key), " ", entry.key_id && h("code", "note", entry.key_id.slice(0, 8))]],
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
