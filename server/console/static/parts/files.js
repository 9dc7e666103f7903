// Choosing the files of a new version, with a preview of how they differ from the current one's.
import { fill, h, userText } from "../lib/dom.js";
import { bytes } from "../lib/format.js";
import { pathOfFile, placeTree } from "../lib/paths.js";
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
 * Undefined for a large file, and over plain HTTP, where a browser offers no hashing.
 * @param {Blob} content
 */
async function hashOf(content) {
  if (!isSecureContext || content.size > MAX_COMPARED_BYTES) return undefined;
  const hash = new Uint8Array(await crypto.subtle.digest("SHA-256", await content.arrayBuffer()));
  return Array.from(hash, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/**
 * @param {SaveFile[]} current
 * @param {boolean} isTemplate
 */
export function fileChooser(current, isTemplate) {
  /** The files from the operator's disk. @type {Draft[]} */
  let drafts = [];
  /** Whether the current files stay beside those: by default, and where the operator has said. */
  let keepsCurrent = true;
  /** @type {Map<string, boolean>} */
  const isKept = new Map();
  /** @type {Promise<unknown>} */
  let reading = Promise.resolve();
  const list = h("ul", "drafts");
  const summary = h("p", { class: "note", role: "status" });

  /** @returns {Draft[]} */
  const files = () => {
    const replaced = new Set(drafts.map(({ path }) => path));
    return [...drafts, ...current.filter(({ path }) => !replaced.has(path) && (isKept.get(path) ?? keepsCurrent))];
  };
  const pathBox = (/** @type {Draft} */ file) => {
    const box = input({ value: file.path, required: true, "aria-label": `Path of ${file.path}` });
    box.oninput = () => {
      const before = file.path;
      file.path = box.value.trim().replaceAll("\\", "/");
      if (current.some(({ path }) => path === before || path === file.path)) draw(file, box.parentElement);
    };
    return box;
  };
  const row = (/** @type {{ file: Draft, change: string }} */ { file, change }) => {
    const shared = h("input", { type: "checkbox", checked: file.shared, "aria-label": `Shared ${file.path}` });
    shared.onchange = () => (file.shared = shared.checked);
    const isGone = change === "Removed";
    const toggle = () => {
      if (file.content) drafts = drafts.filter((each) => each !== file);
      else isKept.set(file.path, isGone);
      draw();
    };
    const source = file.content instanceof File && !file.path.endsWith(file.content.name) && [" from ", userText(file.content.name)];
    return h("li", {}, badge(change, TONES[change]), file.content ? pathBox(file) : userText(file.path), h("span", "note", bytes(file.size), source),
      isTemplate && !isGone && h("label", {}, shared, " Shared"), button(isGone ? "Keep" : "Remove", toggle, { kind: "quiet", about: file.path }));
  };
  /**
   * @param {Draft} [edited] a file whose path is being typed
   * @param {Element | null} [editedRow] it stays on the page, and so keeps the focus
   */
  const draw = (edited, editedRow) => {
    const changes = differences(current, files());
    const rows = changes.map(row);
    if (editedRow) {
      const place = [...list.children].indexOf(editedRow);
      editedRow.firstChild?.replaceWith(rows.splice(changes.findIndex(({ file }) => file === edited), 1)[0].children[0]);
      for (const each of [...list.children]) if (each !== editedRow) each.remove();
      editedRow.before(...rows.slice(0, place));
      editedRow.after(...rows.slice(place));
    } else {
      fill(list, rows);
    }
    fill(summary, Object.keys(TONES).map((kind) => ({ kind, amount: changes.filter(({ change }) => change === kind).length }))
      .filter(({ amount }) => amount > 0).map(({ kind, amount }) => `${amount} ${kind.toLowerCase()}`).join(", "));
  };

  /**
   * @param {Entry[]} entries
   * @param {boolean} replacesAll
   */
  const take = async (entries, replacesAll) => {
    // One file for a save of one file takes its place, whatever it was called on the way.
    if (!isTemplate && entries.length === 1 && current.length === 1) entries[0].path = current[0].path;
    const earlier = new Map([...current, ...drafts].map((file) => [file.path, /** @type {Draft} */ (file)]));
    /** @type {Map<string, Draft>} */
    const taken = new Map();
    for (const { path, content } of entries) {
      const [sha256, was] = [await hashOf(content), earlier.get(path)];
      // A player's file stays linked to its template for as long as it is unchanged.
      taken.set(path, { path, content, size: content.size, sha256, shared: was?.shared && (isTemplate || was.sha256 === sha256) });
    }
    drafts = [...(replacesAll ? [] : drafts.filter(({ path }) => !taken.has(path))), ...taken.values()];
    if (replacesAll) isKept.clear();
    keepsCurrent &&= !replacesAll;
    draw();
  };
  /**
   * @param {string} label
   * @param {import("../lib/dom.js").Attributes} attributes
   * @param {(chosen: File[]) => Promise<void>} read
   */
  const picker = (label, attributes, read) => {
    const element = h("input", { type: "file", hidden: true, "aria-label": label, ...attributes });
    element.onchange = () => {
      const chosen = [...element.files ?? []];
      element.value = "";
      fill(summary, "Reading…");
      reading = Promise.allSettled([reading]).then(() => read(chosen));
      reading.catch((error) => fill(summary, h("span", "fault", error.message)));
    };
    return [element, button(label, () => element.click())];
  };
  draw();

  return {
    element: h("div", "field", list, summary,
      h("div", "pickers",
        picker("Add files", { multiple: true },
          (chosen) => take(chosen.map((content) => ({ path: pathOfFile(content.name, current), content })), false)),
        picker("Use a folder", { webkitdirectory: true },
          (chosen) => take(placeTree(chosen.map((content) => ({ path: content.webkitRelativePath, content })), current, 1), true)),
        picker("Use a zip", { accept: ".zip" }, async ([archive]) => take(placeTree(await unzip(archive), current, 0), true))),
      h("small", {}, "A folder or a zip replaces the whole list. ",
        isTemplate && "Players get their own copy of each file. A shared file follows the template instead, until the player changes it.")),
    /** The files to write. It fails if the last choice couldn't be read, or a file no longer can. */
    async chosen() {
      await reading.catch(() => Promise.reject(new Error("Your last choice couldn't be read. Choose again.")));
      if (files().length === 0) throw new Error("Add at least one file.");
      for (const { path, content } of drafts) {
        await content?.slice(0, 1).arrayBuffer().catch(() => {
          throw new Error(`The file "${path}" has changed on disk since you chose it. Choose it again.`);
        });
      }
      return files();
    },
    /** Compares with another version from now on. */
    compareWith(/** @type {SaveFile[]} */ newer) {
      current = newer;
      draw();
    },
  };
}
