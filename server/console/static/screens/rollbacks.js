import { call, gamePath, getPage } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { ago, number } from "../lib/format.js";
import { link } from "../lib/router.js";
import { form } from "../parts/dialog.js";
import { table } from "../parts/table.js";
import { anchor, empty, field, heading, input, section } from "../parts/widgets.js";
import { stateBadge, subject } from "./rollback.js";

/** @param {string} game */
function planForm(game) {
  const build = input();
  const since = input({ type: "datetime-local" });
  const until = input({ type: "datetime-local" });
  const zone = `In ${Intl.DateTimeFormat().resolvedOptions().timeZone} time.`;
  const timeOf = (/** @type {HTMLInputElement} */ box) => (box.value ? new Date(box.value).toISOString() : undefined);
  return form(
    h("div", "fields", field("Bad build", build, "As the game sends it, such as 1.4.2."), field("Saved since", since, zone), field("Saved until", until, "Optional.")),
    [h("button", "primary", "Start a dry run")],
    async () => {
      const body = { build: build.value.trim() || undefined, since: timeOf(since), until: timeOf(until) };
      if (!body.build && !body.since) throw new Error("Give the bad build, or the time when the trouble began.");
      const { id } = await call("POST", `${gamePath(game)}/rollbacks`, { body });
      location.hash = link(game, "rollbacks", id);
    });
}

/** @param {Visit} visit */
export async function rollbacks({ game, signal }) {
  /** @type {Page<Rollback>} */
  const page = await getPage("rollbacks", `${gamePath(game)}/rollbacks`, { signal });
  return [
    heading("Rollbacks", "Put each slot that a bad release wrote back to its last good version. A dry run comes first, and changes nothing."),
    section("Undo a release", planForm(game)),
    section("So far", table(page, [
      ["Rollback", (each) => anchor(link(game, "rollbacks", each.id), [`#${each.id} `, subject(each)])],
      ["State", stateBadge, "brief"],
      ["Restored", (each) => number(each.slots.restored), "number"],
      ["Started", (each) => ago(each.created_at), "brief"],
    ], empty("No rollbacks", "Each dry run, and what came of it, is listed here."))),
  ];
}
