import { call, get, getPage } from "../lib/api.js";
import { h, userText } from "../lib/dom.js";
import { link } from "../lib/router.js";
import { change } from "../parts/dialog.js";
import { timeline } from "../parts/timeline.js";
import { upload } from "../parts/upload.js";
import { templatePlace } from "../parts/versions.js";
import { anchor, button, heading } from "../parts/widgets.js";

/** @param {Visit} visit */
export async function template({ game, names, signal }) {
  const place = templatePlace(game, names.template);
  /** @type {[Version, Page<Version>]} */
  const [head, versions] = await Promise.all([get(`${place.path}/versions/head`, { signal }), getPage("versions", `${place.path}/versions`, { signal })]);
  const remove = () => change({
    title: ["Delete ", userText(head.slot), "?"],
    body: h("p", {}, "New games can no longer start from it. Saves that started from it stay as they are."),
    verb: "Delete",
    isDangerous: true,
    async run() {
      await call("DELETE", place.path, { query: { base: head.rev } });
      location.replace(link(game, "templates"));
    },
    done: "The template is deleted.",
  });
  return [
    heading(userText(head.slot), anchor(link(game, "templates"), "All templates"),
      button("Delete", remove, { kind: "danger" }),
      button("New version", () => upload({ kind: "template", placeOf: () => place, name: head.slot }), { kind: "primary" })),
    timeline(place, head, versions),
  ];
}
