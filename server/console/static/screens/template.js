import { call, get, getPage } from "../lib/api.js";
import { h, theirs } from "../lib/dom.js";
import { link } from "../lib/router.js";
import { ask } from "../parts/dialog.js";
import { publish, templatePlace } from "../parts/publish.js";
import { timeline } from "../parts/timeline.js";
import { toast } from "../parts/toast.js";
import { anchor, button, heading } from "../parts/widgets.js";

/** @param {Visit} visit */
export async function template({ game, names, signal }) {
  const place = templatePlace(game, names.template);
  /** @type {[Version, Page<Version>]} */
  const [head, versions] = await Promise.all([get(`${place.path}/versions/head`, { signal }), getPage("versions", `${place.path}/versions`, { signal })]);
  const remove = () => ask({
    title: ["Delete ", theirs(head.slot), "?"],
    body: h("p", {}, "New games can no longer start from it. Saves that started from it stay as they are."),
    verb: "Delete",
    isDangerous: true,
    async run() {
      await call("DELETE", place.path, { query: { base: head.rev } });
      toast("The template is deleted.");
      location.replace(link(game, "templates"));
    },
  });
  return [
    heading(theirs(head.slot), anchor(link(game, "templates"), "All templates"),
      button("Delete", remove, { kind: "danger" }), button("New version", () => publish(game, head), { kind: "primary" })),
    timeline(place, head, versions),
  ];
}
