// The services that a game's players can sign in with.
import { call, gamePath, get, path } from "../lib/api.js";
import { fill, h, userText } from "../lib/dom.js";
import { typedNumber } from "../lib/json.js";
import { change } from "../parts/dialog.js";
import { table } from "../parts/table.js";
import { actions, badge, button, empty, facts, field, heading, input, select } from "../parts/widgets.js";

/** Each kind's title, and the settings that it needs. @type {Record<string, [string, ...(keyof typeof SETTINGS)[]]>} */
const KINDS = {
  steam: ["Steam", "app_ids", "secret"],
  google: ["Google", "audiences"],
  apple: ["Apple", "audiences"],
  epic: ["Epic Games", "audiences"],
  epic_connect: ["Epic Connect", "audiences", "deployments"],
  oidc: ["OpenID Connect", "issuer", "audiences"],
};

const listOf = (/** @type {string} */ text) => text.split(/[\s,]+/).filter(Boolean);
const single = (/** @type {string} */ text) => text.trim() || undefined;

const SETTINGS = {
  app_ids: { label: "App ids", hint: "The game's, and any demo's, with commas between.", read: (/** @type {string} */ text) => listOf(text).map(typedNumber) },
  secret: { label: "Publisher key", hint: "It is never shown again. Left empty, a stored one stays.", read: single },
  issuer: { label: "Issuer", hint: "Exactly as its tokens give it.", read: single },
  audiences: { label: "Client ids", hint: "With commas between.", read: listOf },
  deployments: { label: "Deployments", hint: "With commas between.", read: listOf },
};

/**
 * @param {string} target
 * @param {Provider[]} all
 * @param {Provider} [provider] none for a new one
 */
function edit(target, all, provider) {
  const kind = select(Object.entries(KINDS).map(([value, [title]]) => [value, title]), provider?.kind ?? "steam");
  const name = input({ value: provider?.name });
  // Without "new-password", a browser would fill in the admin token that it saved for this site.
  const boxes = Object.fromEntries(Object.keys(SETTINGS).map((key) =>
    [key, input({ value: [provider?.[key] ?? []].flat().join(", "), ...(key === "secret" && { type: "password", autocomplete: "new-password" }) })]));
  const needed = () => /** @type {(keyof typeof SETTINGS)[]} */ (KINDS[kind.value].slice(1));
  const fields = h("div", "headless");
  const draw = () => {
    name.placeholder = kind.value;
    fill(fields, needed().map((key) => field(SETTINGS[key].label, boxes[key], SETTINGS[key].hint)));
  };
  kind.onchange = draw;
  draw();
  return change({
    title: provider ? `Edit ${provider.name}` : "New provider",
    body: [!provider && [field("Kind", kind), field("Name", name, "What the game sends when it signs in.")], fields],
    verb: "Save",
    run() {
      const chosen = name.value.trim().toLowerCase() || kind.value;
      if (!provider && all.some((each) => each.name === chosen)) throw new Error(`The provider "${chosen}" already exists.`);
      const typed = Object.fromEntries(needed().map((key) => [key, SETTINGS[key].read(boxes[key].value)]));
      // Settings that this form lacks stay as they are.
      return call("PUT", target + path`/${chosen}`, { body: { ...provider, name: undefined, has_secret: undefined, kind: kind.value, ...typed } });
    },
    done: "The provider is saved.",
  });
}

/** @param {Visit} visit */
export async function providers({ game, isAdmin, signal }) {
  const target = `${gamePath(game)}/providers`;
  /** @type {Provider[]} */
  const all = (await get(target, { signal })).providers;
  const remove = (/** @type {Provider} */ { name }) => change({
    title: `Remove ${name}?`,
    body: h("p", {}, "Nobody can sign in with it until it is added again. Players keep their identities, and devices stay signed in."),
    verb: "Remove",
    isDangerous: true,
    run: () => call("DELETE", target + path`/${name}`),
    done: "The provider is removed.",
  });
  return [
    heading("Sign-in", "Accounts that players already have, and can sign in with", isAdmin && button("New provider", () => edit(target, all), { kind: "primary" })),
    h("div", "card", table(all, [
      ["Provider", (each) => [h("div", "titled", h("strong", {}, each.name), badge(KINDS[each.kind][0])),
        facts(...[each.issuer, each.app_ids, each.audiences].flat().map((value) => value && userText(String(value))))]],
      ["", (each) => isAdmin && actions(button("Edit", () => edit(target, all, each), { kind: "quiet", about: each.name }),
        button("Remove", () => remove(each), { kind: "quiet", about: each.name })), "controls"],
    ], empty("No providers", "Players sign in as guests, or with a password. Add Steam or an OpenID Connect service to let them use that account."))),
  ];
}
