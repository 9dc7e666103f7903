// Addresses, and showing the screen that one names.
import { isOutage, Problem } from "./api.js";
import { fill, h } from "./dom.js";
import { positionIn, reopen } from "./position.js";
import { button, empty } from "../parts/widgets.js";

/** @typedef {(visit: Visit) => Promise<Child>} Screen */

const CONTROLS = "a, button, input, select, textarea, summary";
const RETRY_MS = 3000;

export const main = h("main", { tabindex: -1 });

/** Aborts the current screen's requests. */
let loading = new AbortController();
/** @type {(signal: AbortSignal) => Promise<Child>} */
let draw = async () => null;

/** Where the operator was in each entry of the tab's history, for Back and Forward. @type {Map<number, import("./position.js").Position>} */
const positions = new Map();
let entry = 0;
let isDrawn = false;
history.scrollRestoration = "manual";

/**
 * The address of a screen: `link(game, "players", id)`.
 * @param {(string | number)[]} segments
 */
export const link = (...segments) => "#/" + segments.map(encodeURIComponent).join("/");

/**
 * @param {string} address
 * @param {Record<string, string>} query
 */
export const withQuery = (address, query) => `${address}?${new URLSearchParams(query)}`;

export function currentAddress() {
  const url = new URL("address:/" + location.hash.replace(/^#\/*/, ""));
  // URLSearchParams decodes a mangled escape without throwing.
  const decode = (/** @type {string} */ text) =>
    new URLSearchParams("text=" + text.replace(/[+&]/g, encodeURIComponent)).get("text") ?? "";
  return { segments: url.pathname.split("/").filter(Boolean).map(decode), query: url.searchParams };
}

/**
 * The values of a pattern's `:names`, or null if the segments don't fit it.
 * @param {string} pattern
 * @param {string[]} segments
 */
export function match(pattern, segments) {
  const parts = pattern.split("/").filter(Boolean);
  const fits = parts.length === segments.length && parts.every((part, i) => part[0] === ":" || part === segments[i]);
  return fits ? Object.fromEntries(parts.map((part, i) => [part.slice(1), segments[i]])) : null;
}

/**
 * For a screen to return: goes elsewhere, and keeps the loading state up until then.
 * @param {string} address
 * @param {AbortSignal} signal the screen's
 * @returns {Promise<null>}
 */
export function redirect(address, signal) {
  location.replace(address);
  return new Promise((resolve) => signal.addEventListener("abort", () => resolve(null)));
}

/**
 * Says why there is nothing to show. During an outage it tries again by itself.
 * @param {unknown} error
 * @param {() => unknown} retry
 */
export function failure(error, retry) {
  const isMissing = error instanceof Problem && error.status === 404;
  const card = h("div", { role: "alert", class: "card" },
    empty(h("h1", {}, isMissing ? "Not found" : "This page didn't load"),
      [/** @type {Error} */ (error).message, isOutage(error) && " The page keeps trying."], !isMissing && button("Try again", retry)));
  if (isOutage(error)) setTimeout(() => card.isConnected && retry(), RETRY_MS);
  return card;
}

function rememberPosition() {
  if (isDrawn) positions.set(entry, positionIn(main));
}

/** Draws the current screen. Resolves to false if a later load has taken its place. */
async function load() {
  loading.abort();
  const { signal } = (loading = new AbortController());
  main.ariaBusy = "true";
  const drawing = h("div");
  let hasFailed = false;
  try {
    fill(drawing, await draw(signal));
    rememberPosition();
    const position = positions.get(entry);
    if (position) await reopen(drawing, position);
  } catch (error) {
    hasFailed = true;
    fill(drawing, failure(error, refresh));
  }
  if (signal.aborted) return false;
  rememberPosition();
  const focused = [...main.querySelectorAll(CONTROLS)].indexOf(/** @type {Element} */ (document.activeElement));
  fill(main, [...drawing.childNodes]).ariaBusy = "false";
  isDrawn = !hasFailed;
  scrollTo(0, positions.get(entry)?.scroll ?? 0);
  /** @type {HTMLElement | undefined} */ (main.querySelectorAll(CONTROLS)[focused])?.focus({ preventScroll: true });
  document.title = `${main.querySelector("h1")?.textContent} · saveslot`;
  return true;
}

/** Draws the screen again from fresh data, keeping the operator's place in it. */
export async function refresh() {
  if ((await load()) && document.activeElement === document.body) main.focus({ preventScroll: true });
}

/**
 * Goes to an address. The current one is loaded again.
 * @param {string} address
 */
export function go(address) {
  if (new URL(address, location.href).href === location.href) refresh();
  else location.hash = address;
}

/** @param {typeof draw} next */
export async function show(next) {
  rememberPosition();
  isDrawn = false;
  entry = history.state ?? Math.random();
  history.replaceState(entry, "");
  draw = next;
  const origin = document.activeElement;
  fill(main, h("div", { class: "skeleton", role: "status", "aria-label": "Loading" }, h("div"), h("div"), h("div")));
  scrollTo(0, 0);
  // The focus stays wherever the operator has moved it meanwhile.
  if ((await load()) && [origin, document.body].includes(document.activeElement)) {
    (/** @type {HTMLElement | null} */ (main.querySelector("[data-first]")) ?? main).focus({ preventScroll: true });
  }
}

addEventListener("click", ({ target }) => {
  if (target instanceof Element && target.closest("a")?.href === location.href) refresh();
});
