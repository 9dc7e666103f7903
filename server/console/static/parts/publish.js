// The dialog that publishes a template, or a new version of one.
import { call, gamePath, path } from "../lib/api.js";
import { fill, h, theirs } from "../lib/dom.js";
import { bytes } from "../lib/format.js";
import { typedNumber } from "../lib/json.js";
import { change } from "./dialog.js";
import { button, field, input } from "./widgets.js";

/**
 * A file to publish: one that was just chosen, or one that the template already holds.
 * @typedef {{ path: string, size: number, shared?: boolean, sha256?: string, content?: File }} Draft
 */

/**
 * @param {string} game
 * @param {string} name
 * @returns {Place}
 */
export const templatePlace = (game, name) => ({ path: gamePath(game) + path`/templates/${name}` });

/**
 * Edits the list in place. A chosen file replaces the one of the same path.
 * @param {Map<string, Draft>} files
 */
function fileChooser(files) {
  const list = h("ul", "drafts");
  const draw = () => fill(list, [...files.values()].map((file) => {
    const shared = h("input", { type: "checkbox", checked: file.shared, "aria-label": `Shared ${file.path}` });
    shared.onchange = () => (file.shared = shared.checked);
    const remove = () => files.delete(file.path) && draw();
    return h("li", {}, theirs(file.path), h("span", "note", bytes(file.size)), h("label", {}, shared, " Shared"),
      button("Remove", remove, { kind: "quiet", about: file.path }));
  }));
  const picker = (/** @type {string} */ label, /** @type {boolean} */ isFolder) => {
    const element = h("input", { type: "file", hidden: true, multiple: true, webkitdirectory: isFolder });
    element.onchange = () => {
      for (const content of element.files ?? []) {
        const name = content.webkitRelativePath.replace(/^[^/]*\//, "") || content.name;
        files.set(name, { path: name, size: content.size, shared: files.get(name)?.shared, content });
      }
      element.value = "";
      draw();
    };
    return [element, button(label, () => element.click())];
  };
  return h("div", "field", draw(), h("div", "pickers", picker("Add files", false), picker("Add a folder's files", true)),
    h("small", {}, "Players get their own copy of each file. A shared file follows the template instead, until the player changes it."));
}

/**
 * @param {string} game
 * @param {Version} [head] none for a new template
 */
export function publish(game, head) {
  const name = input({ required: true, value: head?.slot });
  const label = input({ value: head?.label });
  const format = input({ value: head?.format ?? 0, required: true, inputmode: "numeric" });
  /** @type {Map<string, Draft>} */
  const files = new Map(head?.files.map((file) => [file.path, { ...file }]));

  const run = () => {
    if (files.size === 0) throw new Error("Add at least one file.");
    const body = new FormData();
    const entries = [...files.values()].map(({ content, sha256, ...file }, i) => {
      if (content) body.append(`file${i}`, content, "file");
      return { path: file.path, shared: file.shared || undefined, sha256, part: content && `file${i}` };
    });
    const kept = head && { base: head.rev, meta: head.meta, build: head.build ?? undefined, playtime: head.playtime ?? undefined, progress: head.progress ?? undefined };
    body.append("manifest", JSON.stringify({ ...kept, label: label.value.trim() || undefined, format: typedNumber(format.value), files: entries }));
    return call("POST", `${templatePlace(game, head?.slot ?? name.value.trim()).path}/versions`, { body });
  };
  return change({
    title: head ? ["New version of ", theirs(head.slot)] : "New template",
    body: [!head && field("Name", name), field("Label", label), field("Save format", format), fileChooser(files)],
    verb: "Publish",
    run,
    done: "The template is published.",
  });
}
