import { gamePath, getPage } from "../lib/api.js";
import { h, userText } from "../lib/dom.js";
import { ago, bytes, number } from "../lib/format.js";
import { link } from "../lib/router.js";
import { cover } from "../parts/cover.js";
import { table } from "../parts/table.js";
import { upload } from "../parts/upload.js";
import { templatePlace } from "../parts/versions.js";
import { anchor, button, empty, facts, heading } from "../parts/widgets.js";

/** @param {Visit} visit */
export async function templates({ game, signal }) {
  /** @type {Page<Version>} */
  const page = await getPage("templates", `${gamePath(game)}/templates`, { signal });
  const summary = (/** @type {Version} */ head) => h("div", "covered", cover(templatePlace(game, head.slot), head),
    h("div", {}, h("div", "titled", anchor(link(game, "templates", head.slot), head.slot)), facts(`v${head.version}`, head.label && userText(head.label))));
  return [
    heading("Templates", "Saves that you publish, for a new game to start from", button("New template", () => upload({ kind: "template", placeOf: (name) => templatePlace(game, name) }), { kind: "primary" })),
    h("div", "card", table(page, [
      ["Template", summary],
      ["Files", (head) => number(head.files.length), "number"],
      ["Size", (head) => bytes(head.size), "number"],
      ["Published", (head) => ago(head.saved_at), "brief"],
    ], empty("No templates", "Publish a starting world or a tutorial save, and games can begin a slot from it."))),
  ];
}
