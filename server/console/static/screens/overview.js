import { gamePath, get } from "../lib/api.js";
import { h, theirs } from "../lib/dom.js";
import { ago, bytes, number } from "../lib/format.js";
import { chart } from "../parts/chart.js";
import { table } from "../parts/table.js";
import { copyable, empty, heading, notice, section } from "../parts/widgets.js";

/**
 * The server counts saves since the start. Erasing a player lowers that count, so a day stops at 0.
 * @param {Overview["days"]} days
 */
function savesEachDay(days) {
  return days.map(({ day, saves }, i) => ({ day, value: Math.max(0, saves - (days[i - 1]?.saves ?? 0)) }))
    .slice(days.length > 1 ? 1 : 0);
}

/** @param {Overview["days"]} days */
function charts(days) {
  const series = (/** @type {keyof Totals} */ name) => days.map((each) => ({ day: each.day, value: each[name] }));
  return h("div", "charts",
    chart({ title: "Players", points: series("players"), format: number }),
    chart({ title: days.length > 1 ? "New saves" : "Saves so far", points: savesEachDay(days), format: number, asBars: true }),
    chart({ title: "Storage", points: series("stored_bytes"), format: bytes, base: 1024 }),
    chart({ title: "Open conflicts", points: series("conflicts"), format: number }));
}

/** @param {string} game */
function firstSteps(game) {
  const body = JSON.stringify({ game, device_key: "'$(openssl rand -hex 24)'" });
  return h("div", "card", empty("No players yet", "A player appears when a game first signs in. To try that from a terminal:",
    copyable(`curl ${new URL("../v1/sessions", document.baseURI)} -d '${body}'`)));
}

/** @param {Visit} visit */
export async function overview({ game, signal }) {
  /** @type {[Overview, { stats: Record<string, { total: Exact, players: number }> }]} */
  const [totals, { stats }] = await Promise.all([get(`${gamePath(game)}/overview`, { signal }), get(`${gamePath(game)}/stats`, { signal })]);
  const title = heading("Overview", totals.as_of && ["Counted ", ago(totals.as_of)]);
  if (totals.players === 0) return [title, firstSteps(game)];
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
    h("dl", "card figures", Object.entries(figures).map(([name, value]) => h("div", {}, h("dt", {}, name), h("dd", {}, value)))),
    charts(totals.days),
    section("Stats over all players", table(Object.entries(stats).sort(([, a], [, b]) => b.players - a.players), [
      ["Stat", ([name]) => theirs(name)],
      ["Players", ([, stat]) => number(stat.players), "number"],
      ["Total", ([, stat]) => number(stat.total), "number"],
    ], empty("No stats yet", "Stats appear here once the game sends them."))),
  ];
}
