// One slot of a player: its open conflicts and its history.
import { call, extended, getAll, getPage } from "../lib/api.js";
import { h, theirs } from "../lib/dom.js";
import { numberOf } from "../parts/branches.js";
import { cover } from "../parts/cover.js";
import { change } from "../parts/dialog.js";
import { playerLink, playerScreen } from "../parts/player.js";
import { timeline } from "../parts/timeline.js";
import { deletion, slotPlace, undelete, versionFacts, writeFrom } from "../parts/versions.js";
import { anchor, badge, button, facts, notice, section } from "../parts/widgets.js";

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
    body: h("p", {}, `Every device gets this choice when it next syncs. The history keeps ${losers.join(", ")} for a time: pin a version to keep it for good.`),
    verb: "Settle the conflict",
    run: () => winner.deleted
      ? call("DELETE", place.path, { player: place.player, query: { base: head.rev, resolves: resolves.join() } })
      : writeFrom(place, head, winner.rev, resolves),
    done: "The conflict is settled.",
  });
}

/**
 * The head and each open conflict, side by side.
 * @param {Place} place
 * @param {Slot} head
 * @param {Version[]} conflicts
 */
function choices(place, head, conflicts) {
  const choice = (/** @type {Summary} */ version) => h("div", "choice",
    cover(place, version),
    h("div", {},
      h("h3", {}, h("span", "serial", `v${version.version}`), version.label && theirs(version.label),
        version === head ? badge("Current", "good") : badge("Conflict", "warn")),
      version.deleted ? facts(deletion(version)) : versionFacts(version),
      button("Keep this one", () => settle(place, head, version, conflicts), { about: `(version ${version.version})` })));
  const fork = conflicts[0].ancestor;
  return section("Which save should stay?", h("div", "choices", [head, ...conflicts].map(choice)),
    fork && conflicts.length === 1 && h("span", "note", `They parted after version ${numberOf(fork)}`));
}

export const slot = playerScreen("Saves", async (player, { names, signal }) => {
  const place = slotPlace(player, names.slot);
  const options = { player: player.id, signal };
  // Only the list shows a deleted slot's head. Read first, it is never newer than the history.
  /** @type {Slot[]} */
  const slots = await getAll("slots", "/v1/slots", { ...options, query: { deleted: true } });
  /** @type {Page<Version>} */
  let versions = await getPage("versions", `${place.path}/versions`, options);
  const head = slots.find((each) => each.slot === names.slot);
  if (!head) throw new Error("The slot was created just now.");
  const conflicts = () => versions.items.filter((version) => version.conflict);
  while (versions.next && conflicts().length < head.conflicts) versions = await extended(versions);

  return [
    h("div", "crumbs", anchor(playerLink(player), "All slots"), h("h2", {}, theirs(head.slot)), head.permadeath && badge("Permadeath")),
    head.deleted && notice("bad", ["This slot was ", deletion(head), "."],
      versions.items.some(({ rev }) => rev === head.parent) && button("Undelete", () => undelete(place, head), { kind: "primary" })),
    conflicts().length > 0 && choices(place, head, conflicts()),
    timeline(place, head, versions),
  ];
});
