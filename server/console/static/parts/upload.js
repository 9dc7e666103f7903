// The dialog that writes files from the operator's disk: as a template, or into a player's slot.
import { call, get, isOutOfDate, nullIf } from "../lib/api.js";
import { h, userText } from "../lib/dom.js";
import { typedNumber } from "../lib/json.js";
import { change } from "./dialog.js";
import { fileChooser } from "./files.js";
import { writtenAs } from "./versions.js";
import { field, input } from "./widgets.js";

/** What a new version takes from the current one. */
const KEPT_FIELDS = ["meta", "build", "playtime", "progress", "played_at"];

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
  const nameBox = input({ required: true });
  const label = input({ value: head?.label });
  const format = input({ value: head?.format ?? 0, required: true, inputmode: "numeric" });
  const chooser = fileChooser(head?.files ?? [], isTemplate);
  const verb = isTemplate ? "Publish" : "Upload";

  const run = async () => {
    const place = placeOf(name ?? nameBox.value.trim());
    const body = new FormData();
    const files = (await chooser.chosen()).map(({ path, shared, sha256, content }, i) => {
      // In a slot, a shared file is a link, which has no content of its own.
      if (shared && !isTemplate) return { path, shared };
      if (content) body.append(`file${i}`, content, "file");
      return { path, shared, sha256, part: content && `file${i}` };
    });
    const kept = Object.entries(head ?? {}).filter(([field, value]) => KEPT_FIELDS.includes(field) && value !== null);
    body.append("manifest", JSON.stringify({ ...Object.fromEntries(kept), base: head?.rev, label: label.value.trim() || undefined, format: typedNumber(format.value), files }));
    try {
      return await call("POST", `${place.path}/versions`, { player: place.player, body, mayBeSlow: true });
    } catch (error) {
      if (!isOutOfDate(error)) throw error;
      if (name === undefined) throw new Error(`A ${kind} of this name exists. Choose another name, or open it to add a version.`);
      head = await headOf(place);
      chooser.compareWith(head?.files ?? []);
      throw new Error(`The ${kind} was changed meanwhile. Nothing was written. The list now shows what you would change in it: press ${verb} again to go ahead.`);
    }
  };
  return change({
    title: name === undefined ? `New ${kind}` : ["New version of ", userText(name)],
    body: [name === undefined && field("Name", nameBox), h("div", "fields", field("Label", label), field("Save format", format)), chooser.element,
      !isTemplate && h("p", {}, "It becomes the current version, and devices get it when they next sync.")],
    verb,
    run,
    done: (written) => (written.rev === head?.rev ? "Nothing changed: the current version already holds the same."
      : `${verb}ed ${writtenAs(written)}.`),
  });
}
