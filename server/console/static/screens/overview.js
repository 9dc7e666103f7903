import { gamePath, get } from "../lib/api.js";
import { h, userText } from "../lib/dom.js";
import { ago, bytes, number } from "../lib/format.js";
import { link } from "../lib/router.js";
import { chart } from "../parts/chart.js";
import { table } from "../parts/table.js";
import { anchor, copyable, heading, notice, section } from "../parts/widgets.js";

/** @param {Overview["days"]} days */
function charts(days) {
  const series = (/** @type {keyof Totals | "new_saves"} */ name) => days.map((each) => ({ day: each.day, value: each[name] }));
  return h("div", "charts",
    chart({ title: "Players", points: series("players"), format: number }),
    chart({ title: "New saves", points: series("new_saves"), format: number, asBars: true }),
    chart({ title: "Storage", points: series("stored_bytes"), format: bytes, base: 1024 }),
    chart({ title: "Open conflicts", points: series("conflicts"), format: number }));
}

/** @param {Overview["backups"]} backups */
function backupNotice({ backup_age_seconds: backupAge, log_age_seconds: logAge, log_shipping: shipping }) {
  const since = (/** @type {number} */ seconds) => ago(new Date(Date.now() - seconds * 1000).toISOString());
  const backup = backupAge === null ? "The server has made no backup yet. " : ["The last backup was made ", since(backupAge), ". "];
  const shipped = logAge === null ? "No change has been shipped yet. " : ["Changes were last shipped ", since(logAge), ". "];
  const strong = (/** @type {string} */ text) => h("strong", {}, text);
  if (shipping === "working") return notice("good", [strong("Log shipping works. "), shipped, backup]);
  if (shipping === "failing") return notice("bad", [strong("Log shipping is failing. "), shipped, backup, "The server's log says why."]);
  return notice("warn", [strong("The server sends no copy of the saves off this machine. "), backup,
    "Unless you copy them elsewhere, losing its disk loses every save. To have them sent, set up log shipping (docs/operations.md)."]);
}

/** @param {string} game */
function firstSave(game) {
  const api = new URL("../v1", document.baseURI);
  const body = JSON.stringify({ game, device_key: "'$(openssl rand -hex 24)'" });
  return section("Make the first save", h("div", "steps",
    h("p", {}, "No saves yet. To try one from a terminal, sign in as a new guest:"),
    copyable(`TOKEN=$(curl -s ${api}/sessions -d '${body}' | sed 's/.*"token": *"\\([^"]*\\)".*/\\1/')`),
    h("p", {}, "Then save to the slot “quick”, and load this page again:"),
    copyable(`curl -X PUT ${api}/slots/quick -H "Authorization: Bearer $TOKEN" -d 'level 1'`)));
}

/** @param {string} game */
function firstStat(game) {
  return h("div", "steps",
    h("p", {}, "No stats yet. A stat appears here once the game sends it. To give one rules, define it in the ", anchor(link(game, "document"), "game document"), ":"),
    copyable('"stats": {"kills": {"increment_only": true}}'));
}

/** @param {Visit} visit */
export async function overview({ game, signal }) {
  /** @type {[Overview, { stats: Record<string, { total: Exact, players: number }> }]} */
  const [totals, { stats }] = await Promise.all([get(`${gamePath(game)}/overview`, { signal }), get(`${gamePath(game)}/stats`, { signal })]);
  const title = [heading("Overview", totals.as_of && ["Counted ", ago(totals.as_of)]), backupNotice(totals.backups)];
  if (totals.players === 0) return [title, firstSave(game), section("Define the first stat", firstStat(game))];
  if (!totals.as_of) {
    return [title, notice("plain", `The game has ${number(totals.players)} players. The server is still making its first count of their saves.`)];
  }

  const figures = {
    "Players": number(totals.players),
    "Slots": number(totals.slots),
    "Saves written": number(totals.saves),
    "Stored": bytes(totals.stored_bytes),
    "Open conflicts": number(totals.conflicts),
  };
  return [
    title,
    totals.saves === 0 && firstSave(game),
    h("dl", "card figures", Object.entries(figures).map(([name, value]) => h("div", {}, h("dt", {}, name), h("dd", {}, value)))),
    charts(totals.days),
    section("Stats over all players", table(Object.entries(stats).sort(([, a], [, b]) => b.players - a.players), [
      ["Stat", ([name]) => userText(name)],
      ["Players", ([, stat]) => number(stat.players), "number"],
      ["Total", ([, stat]) => number(stat.total), "number"],
    ], firstStat(game))),
  ];
}
