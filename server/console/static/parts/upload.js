// The dialog that writes files from the operator's disk: as a template, or into a player's slot.
import { call, get, isOutOfDate, nullIf } from "../lib/api.js";
import { h, theirs } from "../lib/dom.js";
import { typedNumber } from "../lib/json.js";
import { change } from "./dialog.js";
import { fileChooser } from "./files.js";
import { field, input } from "./widgets.js";

/**
 * @param {Place} place
 * @returns {Promise<Version | null>}
 */
const headOf = (place) => get(`${place.path}/versions/head`, { player: place.player })
  .catch(nullIf("slot_not_found")).catch(nullIf("template_not_found"));

/**
 * @param {object} options
 * @param {"template" | "slot"} options.kind
 * @param {(name: string) => Place} options.placeOf
 * @param {string} [options.name] none for a new one
 */
export async function upload({ kind, placeOf, name }) {
  const isTemplate = kind === "template";
  let head = name === undefined ? null : await headOf(placeOf(name));
  const nameBox = input({ required: true, value: name });
  const label = input({ value: head?.label });
  const format = input({ value: head?.format ?? 0, required: true, inputmode: "numeric" });
  const chooser = fileChooser(head?.files ?? [], isTemplate);
  const verb = isTemplate ? "Publish" : "Upload";
  nameBox.oninput = () => {
    if (head) chooser.compareWith([]);
    head = null;
  };

  const run = async () => {
    const place = placeOf(name ?? nameBox.value.trim());
    const body = new FormData();
    const files = (await chooser.chosen()).map(({ path, shared, sha256, content }, i) => {
      if (content) body.append(`file${i}`, content, "file");
      // In a slot, a shared file is a link, which has no content of its own.
      return { path, shared: shared || undefined, sha256: shared && !isTemplate ? undefined : sha256, part: content && `file${i}` };
    });
    const kept = head && { base: head.rev, meta: head.meta, build: head.build ?? undefined, playtime: head.playtime ?? undefined, progress: head.progress ?? undefined };
    body.append("manifest", JSON.stringify({ ...kept, label: label.value.trim() || undefined, format: typedNumber(format.value), files }));
    try {
      return await call("POST", `${place.path}/versions`, { player: place.player, body });
    } catch (error) {
      if (!isOutOfDate(error)) throw error;
      const cause = name === undefined ? `A ${kind} of this name exists.` : `The ${kind} was changed meanwhile.`;
      head = await headOf(place);
      chooser.compareWith(head?.files ?? []);
      throw new Error(`${cause} Nothing was written. The list now shows what you would change in it: press ${verb} again to go ahead.`);
    }
  };
  return change({
    title: name === undefined ? `New ${kind}` : ["New version of ", theirs(name)],
    body: [name === undefined && field("Name", nameBox), h("div", "fields", field("Label", label), field("Save format", format)), chooser.element,
      !isTemplate && h("p", {}, "It becomes the current version, and devices get it when they next sync.")],
    verb,
    run,
    done: (written) => (written.rev === head?.rev ? "Nothing changed: the current version already holds the same."
      : `${verb}ed as version ${written.version}.`),
  });
}
