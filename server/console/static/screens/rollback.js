// One rollback: its dry run, its progress, and what became of each slot.
import { call, gamePath, get, getPage, isOutage, path } from "../lib/api.js";
import { fill, h, userText } from "../lib/dom.js";
import { count, moment, number } from "../lib/format.js";
import { link, refresh, withQuery } from "../lib/router.js";
import { numberOf } from "../parts/branches.js";
import { change } from "../parts/dialog.js";
import { playerAnchor } from "../parts/player.js";
import { table } from "../parts/table.js";
import { anchor, badge, button, empty, heading, notice } from "../parts/widgets.js";

const POLL_MS = 1000;

/** @type {Record<Rollback["state"], Parameters<typeof badge>>} */
const STATES = {
  planning: ["Dry run under way", "warn"],
  planned: ["Dry run done", "plain"],
  applying: ["Restoring", "warn"],
  done: ["Done", "good"],
  cancelled: ["Stopped", "plain"],
};

/** @type {Record<Outcome, string>} */
const OUTCOMES = {
  planned: "To restore",
  restored: "Restored",
  moved_on: "Saved again since",
  no_earlier_version: "No earlier version",
  refused: "Refused",
};
const outcomes = /** @type {Outcome[]} */ (Object.keys(OUTCOMES));

/** @param {Rollback} rollback */
export const stateBadge = (rollback) => badge(...STATES[rollback.state]);

/** @param {Rollback} rollback */
export const subject = ({ build, since, until }) =>
  ["Saves", build && [" by build ", userText(build)], since && ` since ${moment(since)}`, until && ` until ${moment(until)}`];

/** @param {Rollback} rollback */
const isRunning = ({ state }) => state === "planning" || state === "applying";

/** @param {Rollback} rollback */
function meter({ state, players_seen, players_total, slots }) {
  const handled = slots.restored + slots.moved_on + slots.refused;
  const [value, max, what] = state === "planning" ? [players_seen, players_total, "players checked"] : [handled, handled + slots.planned, "slots handled"];
  return h("label", "card meter", `${number(value)} of ${number(max)} ${what}. This goes on if you close the page.`, h("progress", { value, max }));
}

/**
 * What the operator can do next.
 * @param {Rollback} rollback
 * @param {string} target
 */
function nextStep(rollback, target) {
  const planned = count(rollback.slots.planned, "slot");
  const apply = () => change({
    title: `Restore ${planned}?`,
    body: h("p", {}, "Each gets its last good version as a new one, which devices pick up when they next sync. The bad version stays in the history. A slot that was saved again since the dry run is skipped."),
    verb: `Restore ${planned}`,
    isDangerous: true,
    run: () => call("POST", `${target}/apply`),
    done: ({ state, slots }) => (state === "done" ? `The rollback has restored ${count(slots.restored, "slot")}.` : "The rollback has started."),
  });
  if (isRunning(rollback)) return null;
  if (rollback.state === "done") return notice("good", `Restored ${count(rollback.slots.restored, "slot")}.`);
  if (rollback.state === "cancelled" && rollback.players_seen < rollback.players_total && rollback.slots.restored === 0) {
    return notice("plain", "This dry run was stopped before it had checked every player. Start a new one.");
  }
  if (rollback.slots.planned === 0) return notice("plain", "There is nothing to restore. If you expected some slots, check the build's spelling and the times.");
  return rollback.state === "planned"
    ? notice("warn", `Nothing has changed yet. Applying this restores ${planned}.`, button("Apply", apply, { kind: "primary" }))
    : notice("warn", `Stopped with ${planned} still to restore.`, button("Resume", apply, { kind: "primary" }));
}

/** @param {Visit} visit */
export async function rollback({ game, names, query, signal }) {
  const target = gamePath(game) + path`/rollbacks/${names.rollback}`;
  /** @type {Rollback} */
  const first = await get(target, { signal });
  const outcome = outcomes.find((each) => each === query.get("outcome")) ?? outcomes.find((each) => first.slots[each] > 0) ?? "planned";
  /** @type {Page<RollbackSlot>} */
  const slots = await getPage("slots", `${target}/slots`, { query: { outcome }, signal });

  const progress = h("div");
  const figures = outcomes.map(() => h("strong"));
  const update = (/** @type {Rollback} */ latest) => {
    fill(progress, isRunning(latest) && meter(latest));
    figures.forEach((figure, i) => fill(figure, number(latest.slots[outcomes[i]])));
    if (isRunning(latest)) setTimeout(poll, POLL_MS);
  };
  const poll = async () => {
    const latest = await get(target, { signal }).catch((error) => error);
    if (signal.aborted) return;
    if (isOutage(latest)) {
      fill(progress, notice("warn", `${latest.message} The page keeps trying.`));
      setTimeout(poll, POLL_MS);
    } else if (latest.state === first.state) update(latest);
    else await refresh();
  };
  update(first);

  const stop = () => call("POST", `${target}/cancel`).then(refresh);
  return [
    heading([`Rollback #${first.id}`, stateBadge(first)], subject(first), isRunning(first) && button("Stop", stop)),
    progress,
    nextStep(first, target),
    h("nav", { class: "card figures", "aria-label": "Outcomes" }, outcomes.map((each, i) =>
      h("a", { href: withQuery(link(game, "rollbacks", first.id), { outcome: each }), "aria-current": each === outcome && "page" },
        h("span", {}, OUTCOMES[each]), " ", figures[i]))),
    h("div", "card", table(slots, [
      ["Slot", (item) => [anchor(link(game, "players", item.player_id, "slots", item.slot), item.slot), item.detail && h("p", "note", userText(item.detail))]],
      ["Player", (item) => item.player_name && playerAnchor(game, item.player_id, userText(item.player_name))],
      ["Bad version", (item) => `v${numberOf(item.bad_rev)}`, "number"],
      ["Good version", (item) => (item.good_rev ? `v${numberOf(item.good_rev)}` : "none"), "number"],
    ], empty("No slots", `None is counted under “${OUTCOMES[outcome]}”.`))),
  ];
}
