// One slot of a player: its open conflicts and its history.
import { call, extended, getAll, getPage } from "../lib/api.js";
import { h, userText } from "../lib/dom.js";
import { ago, count } from "../lib/format.js";
import { numberOf } from "../parts/branches.js";
import { cover } from "../parts/cover.js";
import { change } from "../parts/dialog.js";
import { differences } from "../parts/files.js";
import { playerLink, playerScreen } from "../parts/player.js";
import { timeline } from "../parts/timeline.js";
import { upload } from "../parts/upload.js";
import { deletion, recoveryButton, slotPlace, versionFacts, writeFrom } from "../parts/versions.js";
import { anchor, badge, button, facts, notice, section } from "../parts/widgets.js";

const PATHS_SHOWN = 8;

/**
 * A slot's head, from the list of slots. No other call shows the head of a deleted slot.
 * @param {string} name
 * @param {import("../lib/api.js").Options} options
 * @returns {Promise<Slot | undefined>}
 */
const listed = async (name, options) => (await getAll("slots", "/v1/slots", { ...options, query: { deleted: true } })).find(({ slot }) => slot === name);

/**
 * @param {Place} place
 * @param {Slot} head
 * @param {Summary} winner the head, or one of the conflicts
 * @param {Version[]} conflicts
 */
function settle(place, head, winner, conflicts) {
  const resolves = conflicts.map(({ rev }) => rev);
  const losers = [head, ...conflicts].filter((each) => each !== winner && !each.deleted).map(({ version }) => `v${version}`);
  return change({
    title: winner.deleted ? "Keep the slot deleted?" : `Keep version ${winner.version}?`,
    body: h("p", {}, "Every device gets this choice when it next syncs. ",
      losers.length > 0 && `The history keeps ${losers.join(", ")} for a time: pin a version to keep it for good.`),
    verb: "Settle the conflict",
    async run() {
      await (winner.deleted
        ? call("DELETE", place.path, { player: place.player, query: { base: head.rev, resolves: resolves.join() } })
        : writeFrom(place, head, winner.rev, resolves));
      // The choice is stored, even if this check for new conflicts fails.
      return listed(head.slot, { player: place.player }).catch(() => undefined);
    },
    done: (now) => (now?.conflicts === 0 ? "The conflict is settled."
      : `Your choice is saved${now ? ", but a device saved again meanwhile, so a conflict is still open" : ""}.`),
  });
}

/**
 * How a conflict's files differ from the head's.
 * @param {Version} head
 * @param {Version} side
 */
function fileChanges(head, side) {
  const words = { Changed: "differs", Added: "is only here", Removed: "is missing here" };
  const changed = differences(head.files, side.files).filter(({ change }) => change !== "Same");
  return h("ul", "changes note",
    changed.length === 0 && h("li", {}, `The same files as v${head.version}`),
    changed.slice(0, PATHS_SHOWN).map(({ file, change }) => h("li", {}, h("code", {}, userText(file.path)), " ", words[/** @type {keyof words} */ (change)])),
    changed.length > PATHS_SHOWN && h("li", {}, `and ${count(changed.length - PATHS_SHOWN, "more file")}`));
}

/**
 * The head and each open conflict, side by side.
 * @param {Place} place
 * @param {Slot} head
 * @param {Version[]} conflicts
 * @param {Version} [current] the head with its files
 */
function choices(place, head, conflicts, current) {
  const choice = (/** @type {Slot | Version} */ version) => h("div", "choice",
    cover(place, version),
    h("div", {},
      h("h3", {}, h("span", "serial", `v${version.version}`), version.label && userText(version.label),
        version === head ? badge("Current", "good") : badge("Conflict", "warn")),
      version.deleted ? facts(deletion(version)) : versionFacts(version),
      current && "files" in version && fileChanges(current, version),
      button("Keep this one", () => settle(place, head, version, conflicts), { about: `(version ${version.version})` })));
  const fork = conflicts[0].ancestor;
  return section("Which save should stay?", h("div", "choices", [head, ...conflicts].map(choice)),
    fork && conflicts.length === 1 && h("span", "note", `They parted after version ${numberOf(fork)}`));
}

export const slot = playerScreen("Saves", async (player, { names, signal }) => {
  const place = slotPlace(player, names.slot);
  const options = { player: player.id, signal };
  // The head is read before the history, so that the history includes it.
  const head = await listed(names.slot, options);
  /** @type {Page<Version>} */
  let versions = await getPage("versions", `${place.path}/versions`, options);
  if (!head) throw new Error("The slot was created while this page loaded.");
  const conflicts = () => versions.items.filter((version) => version.conflict);
  const current = () => versions.items.find(({ rev }) => rev === head.rev);
  while (versions.next && (conflicts().length < head.conflicts || !head.deleted && !current())) versions = await extended(versions);

  return [
    h("div", "crumbs", anchor(playerLink(player), "All slots"), h("h2", {}, userText(head.slot)), head.permadeath && badge("Permadeath"),
      button("Upload a version", () => upload({ kind: "slot", placeOf: () => place, name: head.slot }))),
    head.deleted && notice("bad", head.permadeath ? ["This run ended ", ago(head.saved_at), "."] : ["This slot was ", deletion(head), "."],
      recoveryButton(player, head, versions.items)),
    conflicts().length > 0 && choices(place, head, conflicts(), current()),
    timeline(place, head, versions, player),
  ];
});
