// Choosing the files of a new version, with a preview of how they differ from the current one's.
import { fill, h, theirs } from "../lib/dom.js";
import { bytes } from "../lib/format.js";
import { unzip } from "../lib/zip.js";
import { badge, button, input } from "./widgets.js";

const MAX_COMPARED_BYTES = 256 << 20;

/**
 * A file that was just chosen, which has `content`, or one that the current version holds.
 * @typedef {{ path: string, size: number, shared?: boolean, sha256?: string, content?: Blob }} Draft
 * @typedef {import("../lib/zip.js").Entry} Entry
 */

/** @type {Record<string, Parameters<typeof badge>[1]>} */
const TONES = { Added: "good", Changed: "warn", Replaced: "warn", Removed: "bad", Same: "plain" };

/**
 * What became of each path. A file whose hash isn't known is "Replaced", as it may be the same.
 * @param {Draft[]} before
 * @param {Draft[]} after
 * @returns {{ file: Draft, change: string }[]} those that are the same come last
 */
export function differences(before, after) {
  const old = new Map(before.map((file) => [file.path, file]));
  const kept = new Set(after.map((file) => file.path));
  const changeOf = (/** @type {Draft} */ { path, size, sha256 }) => {
    const was = old.get(path);
    if (!was) return "Added";
    if (was.size === size && !sha256) return "Replaced";
    return was.sha256 === sha256 ? "Same" : "Changed";
  };
  return [...after.map((file) => ({ file, change: changeOf(file) })), ...before.filter(({ path }) => !kept.has(path)).map((file) => ({ file, change: "Removed" }))]
    .sort((a, b) => Number(a.change === "Same") - Number(b.change === "Same") || a.file.path.localeCompare(b.file.path));
}

/**
 * Over plain HTTP a browser offers no hashing.
 * @param {Blob} content
 */
async function hashOf(content) {
  if (!isSecureContext || content.size > MAX_COMPARED_BYTES) return undefined;
  const hash = new Uint8Array(await crypto.subtle.digest("SHA-256", await content.arrayBuffer()));
  return Array.from(hash, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/**
 * A zip of a folder has that folder's name before every path.
 * @param {Entry[]} entries
 * @param {Draft[]} current
 */
function withoutOuterFolder(entries, current) {
  const outer = /^[^/]*\//.exec(entries[0]?.path ?? "")?.[0];
  const isInside = (/** @type {{ path: string }} */ { path }) => outer && path.startsWith(outer);
  const inner = entries.map(({ path, content }) => ({ path: path.slice(outer?.length), content }));
  const known = new Set(current.map(({ path }) => path));
  return entries.every(isInside) && !current.some(isInside) && inner.some(({ path }) => known.has(path)) ? inner : entries;
}

/**
 * @param {SaveFile[]} current
 * @param {boolean} isTemplate
 */
export function fileChooser(current, isTemplate) {
  /** @type {Map<string, Draft>} */
  const files = new Map(current.map((file) => [file.path, { ...file }]));
  const list = h("ul", "drafts");
  const summary = h("p", { class: "note", role: "status" });
  /** @type {Promise<unknown>} */
  let reading = Promise.resolve();

  const put = (/** @type {Draft} */ file) => files.set(file.path, file);
  const pathBox = (/** @type {Draft} */ file) => {
    const box = input({ value: file.path, required: true, "aria-label": `Path of ${file.path}` });
    box.onchange = () => {
      const path = box.value.trim().replaceAll("\\", "/");
      const original = current.find((each) => each.path === file.path);
      files.delete(file.path);
      if (original) put({ ...original });
      put({ ...file, path });
      // Drawn at once, the list would move the button that is being clicked.
      setTimeout(draw, 200);
    };
    return box;
  };
  const row = (/** @type {{ file: Draft, change: string }} */ { file, change }) => {
    const shared = h("input", { type: "checkbox", checked: file.shared, "aria-label": `Shared ${file.path}` });
    shared.onchange = () => (file.shared = shared.checked);
    const isGone = change === "Removed";
    const toggle = () => (isGone ? put({ ...file }) : files.delete(file.path)) && draw();
    return h("li", {}, badge(change, TONES[change]), file.content ? pathBox(file) : theirs(file.path), h("span", "note", bytes(file.size)),
      isTemplate && !isGone && h("label", {}, shared, " Shared"), button(isGone ? "Keep" : "Remove", toggle, { kind: "quiet", about: file.path }));
  };
  const draw = () => {
    const rows = differences(current, [...files.values()]);
    fill(list, rows.map(row));
    fill(summary, Object.keys(TONES).map((kind) => ({ kind, amount: rows.filter(({ change }) => change === kind).length }))
      .filter(({ amount }) => amount > 0).map(({ kind, amount }) => `${amount} ${kind.toLowerCase()}`).join(", "));
  };

  /**
   * @param {string} label
   * @param {import("../lib/dom.js").Attributes} attributes
   * @param {boolean} replacesAll
   * @param {(chosen: File[]) => Entry[] | Promise<Entry[]>} entriesOf
   */
  const picker = (label, attributes, replacesAll, entriesOf) => {
    const element = h("input", { type: "file", hidden: true, "aria-label": label, ...attributes });
    const take = async (/** @type {File[]} */ chosen) => {
      /** @type {Draft[]} */
      const drafts = [];
      for (const { path, content } of await entriesOf(chosen)) {
        drafts.push({ path, content, size: content.size, sha256: await hashOf(content), shared: isTemplate && files.get(path)?.shared });
      }
      if (replacesAll) files.clear();
      drafts.forEach(put);
      draw();
    };
    element.onchange = () => {
      const chosen = [...element.files ?? []];
      element.value = "";
      fill(summary, "Reading…");
      reading = reading.then(() => take(chosen)).catch((error) => fill(summary, h("span", "fault", error.message)));
    };
    return [element, button(label, () => element.click())];
  };
  // One file for a save of one file takes its place, whatever it was called on the way.
  const nameOf = (/** @type {File} */ file, /** @type {File[]} */ chosen) =>
    (!isTemplate && chosen.length === 1 && current.length === 1 ? current[0].path : file.name);
  draw();

  return {
    element: h("div", "field", list, summary,
      h("div", "pickers",
        picker("Add files", { multiple: true }, false, (chosen) => chosen.map((content) => ({ path: nameOf(content, chosen), content }))),
        picker("Use a folder", { webkitdirectory: true }, true,
          (chosen) => chosen.map((content) => ({ path: content.webkitRelativePath.replace(/^[^/]*\//, ""), content }))),
        picker("Use a zip", { accept: ".zip" }, true, async ([archive]) => withoutOuterFolder(await unzip(archive), current))),
      h("small", {}, "A folder or a zip replaces the whole list. ",
        isTemplate && "Players get their own copy of each file. A shared file follows the template instead, until the player changes it.")),
    /** The files to write. It fails if one can no longer be read. */
    async chosen() {
      await reading;
      if (files.size === 0) throw new Error("Add at least one file.");
      for (const { path, content } of files.values()) {
        await content?.slice(0, 1).arrayBuffer().catch(() => {
          throw new Error(`The file "${path}" has changed on disk since you chose it. Choose it again.`);
        });
      }
      return [...files.values()];
    },
    /** Compares with another version from now on. Files that the operator didn't choose follow it. */
    compareWith(/** @type {SaveFile[]} */ newer) {
      const known = new Set(current.map(({ path }) => path));
      const unchosen = new Set([...files.values()].filter(({ content }) => !content).map(({ path }) => path));
      unchosen.forEach((path) => files.delete(path));
      newer.filter(({ path }) => unchosen.has(path) || !known.has(path) && !files.has(path)).forEach((file) => put({ ...file }));
      current = newer;
      draw();
    },
  };
}
