// Calls the server with the operator's token.
import { parseExact } from "./json.js";

const TOKEN_KEY = "saveslot.token";
const READ_TIMEOUT_MS = 10_000;
// Longer than the server waits for its database, so that its own answer comes first.
const WRITE_TIMEOUT_MS = 60_000;

const OUT_OF_DATE = "Nothing was changed, because something else was saved here after this page loaded.";

/** Messages that replace the server's, which advise programmers. @type {Record<string, string>} */
const OPERATORS_WORDS = {
  stale_base: OUT_OF_DATE,
  slot_exists: OUT_OF_DATE,
  base_required: OUT_OF_DATE,
  open_conflicts: OUT_OF_DATE,
  last_device: OUT_OF_DATE,
  version_gone: "That version is no longer kept.",
  format_downgrade: "The current version has a higher save format. Give that format, or a higher one.",
};

/** The token lasts as long as the tab. */
export const token = {
  get: () => sessionStorage.getItem(TOKEN_KEY),
  set: (/** @type {string} */ value) => sessionStorage.setItem(TOKEN_KEY, value),
  forget: () => sessionStorage.removeItem(TOKEN_KEY),
};

/** The server's refusal. With status 0, there was no answer. */
export class Problem extends Error {
  /**
   * @param {number} status
   * @param {{ code?: string, detail?: string, pointer?: string }} body
   */
  constructor(status, body) {
    super(OPERATORS_WORDS[body.code ?? ""] ?? body.detail);
    this.status = status;
    this.code = body.code;
    this.pointer = body.pointer;
  }
}

/** Whether the page no longer shows what the server holds. @param {unknown} error */
export const isOutOfDate = (error) => error instanceof Problem && error.message === OUT_OF_DATE;

/** Whether the same request may well work in a moment. @param {unknown} error */
export const isOutage = (error) => error instanceof Problem && [0, 502, 503, 504].includes(error.status);

/**
 * For `.catch()`: turns the problem with this code into null.
 * @param {string} code
 */
export function nullIf(code) {
  return (/** @type {unknown} */ error) => {
    if (error instanceof Problem && error.code === code) return null;
    throw error;
  };
}

/**
 * A template tag that makes each value one segment of a path.
 * @param {TemplateStringsArray} fixed
 * @param {(string | number)[]} values
 */
export function path(fixed, ...values) {
  if (values.some((value) => value === "." || value === "..")) {
    throw new Error('A browser can\'t put the name "." or ".." in a URL.');
  }
  return String.raw({ raw: fixed }, ...values.map(encodeURIComponent));
}

/** @param {string} game */
export const gamePath = (game) => path`/v1/admin/games/${game}`;

/** @param {Player} player */
export const playerPath = (player) => gamePath(player.game) + path`/players/${player.id}`;

/**
 * @typedef {object} Options
 * @property {string} [player] the player to act as
 * @property {Record<string, string | number | boolean | null | undefined>} [query]
 * @property {object | string} [body] an object is sent as JSON
 * @property {AbortSignal} [signal]
 * @property {boolean} [mayBeSlow] lifts the time limit
 */

/**
 * Resolves to a successful response, whose body is unread.
 * @param {string} method
 * @param {string} target
 * @param {Options} [options]
 */
export async function send(method, target, { player, query = {}, body, signal, mayBeSlow } = {}) {
  // Relative, so that the console also works under a proxy's prefix.
  const url = new URL(".." + target, document.baseURI);
  for (const [name, value] of Object.entries(query)) {
    if (value != null && value !== "") url.searchParams.set(name, String(value));
  }
  const advice = method === "GET" ? "Check that it is running." : "The change may or may not have been made.";
  const timeout = new AbortController();
  const timer = mayBeSlow ? undefined : setTimeout(() => timeout.abort(), method === "GET" ? READ_TIMEOUT_MS : WRITE_TIMEOUT_MS);
  const response = await fetch(url, {
    method,
    signal: AbortSignal.any([timeout.signal, signal ?? timeout.signal]),
    headers: { Authorization: `Bearer ${token.get()}`, ...(player && { "Save-Player": player }) },
    body: body instanceof FormData || typeof body === "string" ? body : JSON.stringify(body),
  }).catch((error) => {
    if (signal?.aborted) throw error;
    const fault = timeout.signal.aborted ? "The server isn't answering." : "The server can't be reached.";
    throw new Problem(0, { detail: `${fault} ${advice}` });
  }).finally(() => clearTimeout(timer));
  if (response.ok) {
    dispatchEvent(new Event("answered"));
    return response;
  }
  if (response.status === 401) dispatchEvent(new Event("unauthorized"));
  // A proxy's own errors aren't JSON.
  const detail = response.status === 413 ? "A proxy in front of the server refused this as too large. Raise its limit on a request's size."
    : `The server isn't answering properly (status ${response.status}). ${advice}`;
  throw new Problem(response.status, { detail, ...await response.json().catch(() => ({})) });
}

/**
 * @param {string} method
 * @param {string} target
 * @param {Options} [options]
 */
export async function call(method, target, options) {
  const text = await (await send(method, target, options)).text();
  return text ? parseExact(text) : null;
}

/**
 * @param {string} target
 * @param {Options} [options]
 */
export const get = (target, options) => call("GET", target, options);

/**
 * The first page of a list.
 * @param {string} name the member of the reply that holds the items
 * @param {string} target
 * @param {Options} [options]
 * @returns {Promise<Page<any> & { reply: any }>}
 */
export async function getPage(name, target, options = {}) {
  const reply = await get(target, options);
  const onward = { ...options, query: { ...options.query, cursor: reply.next_cursor } };
  return { items: reply[name], next: reply.next_cursor ? () => getPage(name, target, onward) : null, reply };
}

/**
 * A page with the next one added to it.
 * @template T
 * @param {Page<T>} page
 * @returns {Promise<Page<T>>}
 */
export async function extended(page) {
  const more = await page.next?.();
  return more ? { items: page.items.concat(more.items), next: more.next } : page;
}

/**
 * Every item of a list. Use it only for lists whose length the server limits.
 * @param {string} name
 * @param {string} target
 * @param {Options} [options]
 */
export async function getAll(name, target, options) {
  /** @type {Page<any>} */
  let page = await getPage(name, target, options);
  while (page.next) page = await extended(page);
  return page.items;
}
