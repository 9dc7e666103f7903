// What surrounds every screen: the game switcher, the sections and the player search.
import { call, gamePath, get, nullIf, token } from "../lib/api.js";
import { h, svg } from "../lib/dom.js";
import { go, link, main, withQuery } from "../lib/router.js";
import { ask } from "./dialog.js";
import { button, field, input, select } from "./widgets.js";

const THEME_KEY = "saveslot.theme";

/** Each section's first segment, title, and icon on a grid of 20. */
const SECTIONS = [
  ["", "Overview", "M3 3v14h14M6.5 12l3-4 3 2.5L17 5"],
  ["players", "Players", "M10 3a3.2 3.2 0 1 0 .01 0M3.5 17c.5-6.5 12.5-6.5 13 0"],
  ["leaderboards", "Leaderboards", "M2.5 17h15M3 17V9h4.5M7.5 17V4h5v13M12.5 11.5H17V17"],
  ["templates", "Templates", "M7 7h10v10H7zM13 7V3H3v10h4"],
  ["rollbacks", "Rollbacks", "M7 3.5 3.5 7 7 10.5M4 7h8a4.5 4.5 0 0 1 0 9H7"],
  ["document", "Game document", "M4.5 2.5h7l4 4v11h-11zM7.5 10h5M7.5 13.5h5"],
  ["providers", "Sign-in", "M11 3h6v14h-6M3 10h9M9 6.5l3.5 3.5L9 13.5"],
  ["keys", "Keys", "M6.5 10a3.5 3.5 0 1 0 .01 0M9 11l8-8M14 6l2.5 2.5"],
  ["audit", "Audit log", "M3 5h1M7 5h10M3 10h1M7 10h10M3 15h1M7 15h10"],
];

export const brand = () => h("div", "brand", h("img", { src: "icon.svg", alt: "" }), "saveslot");

export function applyTheme() {
  document.documentElement.dataset.theme = localStorage.getItem(THEME_KEY) ?? "system";
}

function themeChooser() {
  const chooser = select([["system", "Auto theme"], ["light", "Light"], ["dark", "Dark"]],
    document.documentElement.dataset.theme ?? "", { "aria-label": "Theme" });
  chooser.onchange = () => {
    localStorage.setItem(THEME_KEY, chooser.value);
    applyTheme();
  };
  return chooser;
}

function newGame() {
  const id = input({ required: true, maxlength: 64 });
  const name = input();
  return ask({
    title: "New game",
    body: [field("Id", id, "What the game sends when it signs in: letters, digits, - and _. It can't change."), field("Name", name)],
    verb: "Create game",
    async run() {
      const game = id.value.trim().toLowerCase();
      // The same call replaces a game's document.
      if (await get(gamePath(game)).catch(nullIf("game_not_found"))) throw new Error(`The game "${game}" already exists.`);
      await call("PUT", gamePath(game), { body: JSON.stringify({ name: name.value.trim() || game }, null, 2) });
      location.hash = link(game, "document");
    },
  });
}

/** @param {string} game */
function search(game) {
  const box = input({ type: "search", id: "search", "aria-label": "Find a player", "aria-keyshortcuts": "/",
    placeholder: "Find a player by name, email or id" });
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    go(withQuery(link(game, "players"), { q: box.value.trim() }));
  };
  return h("form", { role: "search", onsubmit }, box, h("kbd", { "aria-hidden": "true" }, "/"));
}

function signOut() {
  token.forget();
  location.reload();
}

/**
 * @param {Game[]} games
 * @param {string} game
 * @param {boolean} isAdmin
 */
export function shell(games, game, isAdmin) {
  const listed = games.some(({ id }) => id === game) ? games : [{ id: game, name: null }, ...games];
  const switcher = select(listed.map(({ id, name }) => [id, name ?? id]), game, { id: "game", "aria-label": "Game" });
  switcher.onchange = () => (location.hash = link(switcher.value));
  const links = SECTIONS.filter(([segment]) => isAdmin || segment !== "keys").map(([segment, title, icon]) =>
    h("a", { href: link(game, segment), "data-section": segment },
      svg("svg", { viewBox: "0 0 20 20", "aria-hidden": "true" }, svg("path", { d: icon })), title));
  return h("div", "shell",
    h("button", { class: "skip", onclick: () => main.focus() }, "Skip to the content"),
    h("aside", {}, brand(),
      h("div", "games", switcher, isAdmin && h("button", { onclick: newGame, "aria-label": "New game", title: "New game" }, "+")),
      h("nav", { "aria-label": "Sections" }, links),
      h("footer", {}, themeChooser(), button("Sign out", signOut, { kind: "quiet" }))),
    h("div", "page", search(game), main));
}

/**
 * @param {string} game
 * @param {string} name
 */
export function showGameName(game, name) {
  for (const option of /** @type {HTMLSelectElement} */ (document.getElementById("game")).options) {
    if (option.value === game) option.text = name;
  }
}

/**
 * @param {string} segment
 * @param {string} searched
 */
export function markPlace(segment, searched) {
  for (const each of document.querySelectorAll("[data-section]")) {
    each.ariaCurrent = each.getAttribute("data-section") === segment ? "page" : null;
  }
  /** @type {HTMLInputElement} */ (document.getElementById("search")).value = searched;
}

addEventListener("keydown", (event) => {
  const isTyping = /** @type {Element} */ (event.target).closest("input, textarea, select, dialog");
  if (event.key !== "/" || isTyping || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  /** @type {HTMLInputElement | null} */ (document.getElementById("search"))?.select();
});
