// A player's stats, achievements, journals and settings.
import { call, gamePath, get, path, playerPath } from "../lib/api.js";
import { h, userText } from "../lib/dom.js";
import { ago, approximate, digits, number } from "../lib/format.js";
import { typedNumber } from "../lib/json.js";
import { change } from "../parts/dialog.js";
import { playerScreen } from "../parts/player.js";
import { table } from "../parts/table.js";
import { actions, badge, button, empty, facts, field, fold, input, jsonBlock, section } from "../parts/widgets.js";

/**
 * One scope of a stat, or its total. The total of several scopes isn't stored, so it can't be set.
 * @typedef {{ name: string, scope?: string, value: Exact, isTotal?: boolean }} StatRow
 */

/**
 * @param {Player} player
 * @param {StatRow} [row] none for a new stat
 */
function setStat(player, row) {
  const name = input({ required: true, value: row?.name });
  const scope = input({ value: row?.scope });
  const value = input({ required: true, value: row && digits(row.value), onfocus: () => value.select() });
  return change({
    title: row ? ["Edit ", statName(row)] : "Set a stat",
    body: [
      !row && [field("Stat", name), field("Scope", scope, "Optional: a character, a mode or a level.")],
      field("Value", value, "The stat's rules don't apply. Leaderboards and achievements follow."),
    ],
    verb: "Save",
    run: () => call("PUT", playerPath(player) + path`/stats/${name.value.trim()}`,
      { query: { scope: scope.value }, body: { value: typedNumber(value.value) } }),
    done: "The stat is saved.",
  });
}

/** @param {StatRow} row */
const statName = ({ name, scope }) => userText(scope ? `${name} (${scope})` : name);

/**
 * @param {Player} player
 * @param {Child} name
 * @param {string} loss what goes
 * @param {string} target under the player's path
 * @param {string} [scope]
 */
function reset(player, name, loss, target, scope) {
  return change({
    title: ["Reset ", name, "?"],
    body: h("p", {}, loss),
    verb: "Reset",
    isDangerous: true,
    run: () => call("DELETE", playerPath(player) + target, { query: { scope } }),
    done: "It is reset.",
  });
}

/**
 * @param {Player} player
 * @param {Record<string, Stat>} stats
 */
function statSection(player, stats) {
  /** @type {StatRow[]} */
  const rows = Object.entries(stats).flatMap(([name, { total, scopes }]) => {
    const parts = Object.entries(scopes).map(([scope, value]) => ({ name, scope, value }));
    return [{ name, value: total, isTotal: parts.length > 0 }, ...parts];
  });
  const controls = (/** @type {StatRow} */ row) => {
    const about = statName(row).textContent;
    const loss = `The value ${number(row.value)} is removed${row.isTotal ? ", with every scope" : ""}. Unlocked achievements stay.`;
    return actions(
      !row.isTotal && button("Edit", () => setStat(player, row), { kind: "quiet", about }),
      button("Reset", () => reset(player, statName(row), loss, path`/stats/${row.name}`, row.scope), { kind: "quiet", about }));
  };
  return section("Stats", table(rows, [
    ["Stat", (row) => (row.scope ? h("span", "scope", userText(row.scope)) : h("strong", {}, userText(row.name)))],
    ["Value", (row) => number(row.value), "number"],
    ["", controls, "controls"],
  ], empty("No stats", "The game has sent none for this player.")), button("Set a stat", () => setStat(player)));
}

/**
 * @param {Player} player
 * @param {Achievement[]} achievements
 * @param {Record<string, { name?: string, description?: string }>} defined from the game document, since the player's own list hides a secret achievement's name
 */
function achievementSection(player, achievements, defined) {
  const nameOf = (/** @type {Achievement} */ { id, name }) => name ?? defined[id]?.name ?? id;
  const state = (/** @type {Achievement} */ { unlocked_at, progress }) => {
    if (unlocked_at) return [badge("Unlocked", "good"), " ", ago(unlocked_at)];
    if (!progress) return h("span", "note", "Locked");
    return [h("progress", { value: approximate(progress.value), max: approximate(progress.target) }),
      ` ${number(progress.value)} of ${number(progress.target)}`];
  };
  const control = (/** @type {Achievement} */ achievement) => {
    const about = nameOf(achievement);
    const target = () => path`/achievements/${achievement.id}`;
    const unlock = () => change({
      title: ["Unlock ", userText(about), "?"],
      body: h("p", {}, "The player gets it whether or not its conditions hold."),
      verb: "Unlock",
      run: () => call("PUT", playerPath(player) + target()),
      done: "The achievement is unlocked.",
    });
    const lock = () => reset(player, userText(about), "The achievement is locked again, and its date is lost.", target());
    return achievement.unlocked_at ? button("Reset", lock, { kind: "quiet", about }) : button("Unlock", unlock, { kind: "quiet", about });
  };
  return section("Achievements", table(achievements, [
    ["Achievement", (each) => [h("div", "titled", h("strong", {}, userText(nameOf(each))), each.hidden && badge("Hidden")),
      facts(h("code", {}, userText(each.id)), defined[each.id]?.description)]],
    ["State", state, "brief"],
    ["", control, "controls"],
  ], empty("No achievements", "The game document defines none.")));
}

/**
 * @param {Player} player
 * @param {[string, Record<string, string>][]} journals
 */
function journalSection(player, journals) {
  const resetJournal = (/** @type {string} */ name) => reset(player, userText(name), "Every entry of this journal is removed.", path`/journals/${name}`);
  return journals.length > 0 && section("Journals", table(journals, [
    ["Journal", ([name, entries]) => [h("strong", {}, userText(name)), fold("Entries", name, () => jsonBlock(entries))]],
    ["Entries", ([, entries]) => number(Object.keys(entries).length), "number"],
    ["", ([name]) => button("Reset", () => resetJournal(name), { kind: "quiet", about: name }), "controls"],
  ]));
}

export const progress = playerScreen("Progress", async (player, { game, signal }) => {
  const [{ stats }, { achievements }, { journals }, { settings }, document] = await Promise.all([
    ...["stats", "achievements", "journals", "settings"].map((name) => get(`/v1/${name}`, { player: player.id, signal })),
    get(gamePath(game), { signal }),
  ]);
  return [
    statSection(player, stats),
    achievementSection(player, achievements, document.achievements ?? {}),
    journalSection(player, Object.entries(journals)),
    Object.keys(settings).length > 0 && section("Settings", jsonBlock(settings)),
  ];
});
