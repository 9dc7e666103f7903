import { call, gamePath, getPage, path } from "../lib/api.js";
import { h, userText } from "../lib/dom.js";
import { ago } from "../lib/format.js";
import { refresh } from "../lib/router.js";
import { ask, change, tell } from "../parts/dialog.js";
import { table } from "../parts/table.js";
import { badge, button, copyable, empty, facts, field, heading, input, section, select } from "../parts/widgets.js";

const ADMIN_KEYS = "/v1/admin/keys";

/**
 * @param {string} noun
 * @param {string} target
 */
async function create(noun, target) {
  const name = input({ required: true });
  const kind = target === ADMIN_KEYS ? select([["admin", "Admin: everything"], ["metrics", "Metrics: only /metrics"]], "admin") : null;
  let token = "";
  await ask({
    title: `New ${noun}`,
    body: [field("Name", name, "The audit log shows it beside all that this key does."), kind && field("Reach", kind)],
    verb: "Create",
    run: async () => ({ token } = await call("POST", target, { body: { name: name.value, kind: kind?.value } })),
  });
  if (!token) return;
  await tell(`Your new ${noun}`, copyable(token), h("p", {}, "Copy it now. The server keeps only a hash, so it can't be shown again."));
  await refresh();
}

/**
 * @param {string} target
 * @param {Key} key
 */
function revoke(target, key) {
  return change({
    title: ["Revoke ", userText(key.name), "?"],
    body: h("p", {}, "Whatever uses it is refused at once, this console too if you signed in with it. It can't be undone."),
    verb: "Revoke",
    isDangerous: true,
    run: () => call("DELETE", target + path`/${key.id}`),
    done: "The key is revoked.",
  });
}

/**
 * @param {string} title
 * @param {string} noun
 * @param {string} target
 * @param {AbortSignal} signal
 */
async function keySection(title, noun, target, signal) {
  /** @type {Page<Key>} */
  const page = await getPage("keys", target, { signal });
  return section(title, table(page, [
    ["Name", (key) => [h("div", "titled", h("strong", {}, userText(key.name)), badge(key.kind)), facts(h("code", {}, key.id.slice(0, 8)))]],
    ["Created", (key) => ago(key.created_at), "brief"],
    ["", (key) => button("Revoke", () => revoke(target, key), { kind: "danger", about: key.name }), "controls"],
  ], empty(`No ${noun}s`, "Give one to your own back end, or to someone who helps this game's players.")), button(`New ${noun}`, () => create(noun, target)));
}

/** @param {Visit} visit */
export async function keys({ game, signal }) {
  return [
    heading("Keys", "A server key reaches one game, and an admin token all of them. Never ship either inside a game."),
    await Promise.all([
      keySection("Server keys of this game", "server key", `${gamePath(game)}/keys`, signal),
      keySection("Tokens for the whole server", "token", ADMIN_KEYS, signal),
    ]),
  ];
}
