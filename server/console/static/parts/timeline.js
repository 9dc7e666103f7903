// The history of a slot or a template.
import { call, extended, path } from "../lib/api.js";
import { fill, h, userText } from "../lib/dom.js";
import { bytes, count, moment } from "../lib/format.js";
import { listFooter } from "../lib/position.js";
import { refresh } from "../lib/router.js";
import { branches, numberOf } from "./branches.js";
import { cover } from "./cover.js";
import { downloadFile, downloadVersion } from "./download.js";
import { table } from "./table.js";
import { toast } from "./toast.js";
import { restore, revive, versionFacts } from "./versions.js";
import { actions, badge, button, empty, facts, fold, jsonBlock, section } from "./widgets.js";

/**
 * @param {Place} place
 * @param {Version} version
 */
async function togglePin(place, { rev, version, pinned }) {
  await call("PATCH", place.path + path`/versions/${rev}`, { player: place.player, body: { pinned: !pinned } });
  toast(pinned ? `Unpinned version ${version}.` : `Pinned version ${version}. Thinning won't remove it.`);
  await refresh();
}

/**
 * @param {Place} place
 * @param {Version} version
 */
function details(place, version) {
  return [
    facts(moment(version.saved_at), ["rev ", h("code", {}, version.rev)],
      version.parent && `based on version ${numberOf(version.parent)}`, `format ${version.format}`,
      version.template && ["template ", userText(version.template)]),
    table(version.files, [
      ["File", (file) => [userText(file.path), " ", file.shared && badge("Shared")]],
      ["Size", (file) => bytes(file.size), "number"],
      ["SHA-256", (file) => h("code", { title: file.sha256 }, file.sha256.slice(0, 12)), "brief"],
      ["", (file) => button("Download", () => downloadFile(place, version, file), { about: file.path }), "controls"],
    ]),
    Object.keys(version.meta).length > 0 && jsonBlock(version.meta),
  ];
}

/**
 * @param {Place} place
 * @param {Summary} head
 * @param {Version} version
 * @param {Player} [player]
 */
function row(place, head, version, player) {
  const isHead = version.rev === head.rev;
  const about = `version ${version.version}`;
  const { files } = version;
  return h("li", { "aria-label": `Version ${version.version}`, tabindex: -1 },
    h("div", "lanes"),
    h("div", "version",
      cover(place, version),
      h("div", "about",
        h("h3", {}, h("span", "serial", `v${version.version}`), version.label && userText(version.label),
          isHead && badge("Current", "good"), version.conflict && badge("Conflict", "warn"), version.pinned && badge("Pinned"),
          version.ended_at && badge("Run ended", "bad")),
        versionFacts(version)),
      actions(
        player && version.ended_at
          ? button("Bring back", () => revive(player, version), { about })
          : !isHead && !version.conflict && button("Restore", () => restore(place, head, version), { about }),
        button("Download", () => downloadVersion(place, version), { kind: "quiet", about }),
        // A dead run's last version expires even if it is pinned.
        player && !version.ended_at && button(version.pinned ? "Unpin" : "Pin", () => togglePin(place, version), { kind: "quiet", about })),
      fold(`${count(files.length, "file")} and details`, version.rev, () => details(place, version))));
}

/**
 * @param {Place} place
 * @param {Summary} head
 * @param {Page<Version>} first
 * @param {Player} [player] none for a template
 */
export function timeline(place, head, first, player) {
  if (first.items.length === 0) {
    return section("History", empty("No version is left", "The slot was purged, or its history ran out after it was deleted. Only a backup can still hold it."));
  }
  const list = h("ol", "timeline");
  const footer = listFooter("Show older versions");
  const draw = (/** @type {Page<Version>} */ page) => {
    list.append(...page.items.slice(list.children.length).map((version) => row(place, head, version, player)));
    // Older versions can change the lines beside newer ones.
    const drawings = branches(page.items, head.deleted ? head.parent : head.rev);
    list.querySelectorAll(".lanes").forEach((lanes, i) => fill(lanes, drawings[i]));
    footer.offer(page.next && (async () => {
      draw(await extended(page));
      /** @type {HTMLElement | undefined} */ (list.children[page.items.length])?.focus();
    }));
  };
  draw(first);
  return section("History", [list, footer.element], list.querySelector(".gap") && h("span", "note", "Dotted lines skip versions that aren't kept"));
}
