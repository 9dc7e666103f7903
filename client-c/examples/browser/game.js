// Lanterns: a browser game that saves with fetch alone, by the rules of docs/http.md.
// Serve this folder from any origin, and open index.html?server=https://saves.example.com
export {};

/** @typedef {{level: number, moves: number, lit: boolean[]}} Game */
/**
 * @typedef {object} Local What this device keeps.
 * @property {string} key
 * @property {string} [token]
 * @property {Game} game
 * @property {string} [base] The rev that the game continues.
 * @property {boolean} unsent Whether the game has changed since it was last sent.
 * @property {{key: string, game: Game}} [sending] A write that the server has yet to confirm.
 */

const SERVER = new URLSearchParams(location.search).get("server") ?? "http://127.0.0.1:8080";
const STORE = `lanterns ${SERVER}`; // a key and a token only ever go to their own server
const SLOT = "/v1/slots/lanterns";
const SIDE = 4;

const element = (/** @type {string} */ id) => /** @type {any} */ (document.getElementById(id));
const newKey = () => crypto.getRandomValues(new Uint32Array(8)).join("-").padEnd(32, "0");
const label = (/** @type {Game} */ game) => `Level ${game.level}, move ${game.moves}`;

// ---- The game ----

/** @param {boolean[]} lit @param {number} at */
function flip(lit, at) {
  const distance = (/** @type {number} */ to) =>
    Math.abs((to % SIDE) - (at % SIDE)) + Math.abs(Math.floor(to / SIDE) - Math.floor(at / SIDE));
  return lit.map((on, to) => on !== distance(to) <= 1);
}

/** @param {number} level @returns {Game} */
function newLevel(level) {
  let lit = Array(SIDE * SIDE).fill(true);
  for (let i = 0, at = level; i < level || lit.every(Boolean); i++) {
    at = (at * 75 + 74) % 65537;
    lit = flip(lit, at % lit.length);
  }
  return { level, moves: 0, lit };
}

function draw() {
  const { game } = read();
  element("level").textContent = label(game);
  game.lit.forEach((on, at) => element("board").children[at].setAttribute("aria-pressed", on));
}

/** @param {number} at */
function move(at) {
  const { level, moves, lit } = read().game;
  const game = { level, moves: moves + 1, lit: flip(lit, at) };
  write({ game: game.lit.every(Boolean) ? newLevel(level + 1) : game, unsent: true });
  sync();
}

// ---- Saving. Local first: nothing is held in memory, so every tab sees the same game. ----

/** @returns {Local} */
function read() {
  const stored = localStorage.getItem(STORE);
  return stored ? JSON.parse(stored) : { key: newKey(), unsent: false, game: newLevel(1) };
}

/** @param {Partial<Local>} changes */
function write(changes) {
  localStorage.setItem(STORE, JSON.stringify({ ...read(), ...changes }));
  draw();
}

/** @param {object} [proof] */
async function signIn(proof) {
  const { key, token } = read();
  // A device that has signed in before must never turn into a new, empty player.
  const body = { device_key: key, device: "Browser", ...(proof ?? { create: !token }) };
  write({ token: (await call("POST", "/v1/sessions", { body })).json.token });
}

/**
 * Throws, unless the answer is the server's own and either a success or one of `expected`.
 * @param {string} method @param {string} path
 * @param {{body?: object, key?: string, expected?: string[]}} [request]
 * @returns {Promise<{json: any, rev: string}>}
 */
async function call(method, path, { body, key, expected = [] } = {}) {
  const signingIn = path === "/v1/sessions";
  if (!signingIn && !read().token) await signIn();
  const send = async () => {
    const response = await fetch(SERVER + path, {
      method,
      headers: {
        ...(!signingIn && { Authorization: `Bearer ${read().token}` }),
        ...(key && { "Idempotency-Key": key }),
      },
      body: JSON.stringify(body),
      cache: "no-store",
      signal: AbortSignal.timeout(15000),
    });
    return { ok: response.ok, json: await response.json(), rev: response.headers.get("Save-Rev") };
  };
  let { ok, json, rev } = await send();
  if (!signingIn && json.code === "unauthorized") ({ ok, json, rev } = await signIn().then(send));
  if (!ok && !expected.includes(json.code)) throw new Error(json.detail, { cause: "refused" });
  return { json, rev: rev ?? "" };
}

/** A write is frozen once sent: after a lost reply, the same request goes with the same key. */
async function push() {
  const sending = read().sending ?? { key: newKey(), game: read().game };
  if (!read().sending) write({ sending, unsent: false });
  const { base } = read();
  const query = new URLSearchParams({ on_conflict: "keep", label: label(sending.game) });
  if (base) query.set("base", base);
  const request = { body: sending.game, key: sending.key, expected: ["slot_purged"] };
  const { json } = await call("PUT", `${SLOT}?${query}`, request);
  if (json.code) write({ base: undefined, sending: undefined, unsent: true });
  else if (json.rev) write({ base: json.rev, sending: undefined });
  else throw new Error("That answer is not the server's.");
}

/** @param {{rev: string, label: string}[]} sides @returns {Promise<string>} the chosen rev */
function ask(sides) {
  return new Promise((resolve) => {
    const buttons = sides.map((side) => {
      const button = document.createElement("button");
      button.textContent = `${side.rev === read().base ? "Here" : "Elsewhere"}: ${side.label}`;
      button.onclick = () => element("conflict").close(side.rev);
      return button;
    });
    element("sides").replaceChildren(...buttons);
    element("conflict").returnValue = "";
    element("conflict").onclose = () => resolve(element("conflict").returnValue);
    element("conflict").showModal();
  });
}

/** Catches up with the server, whose head may be newer, gone, or at odds with this device's. */
async function pull() {
  const { base } = read();
  const expected = ["slot_not_found", "version_not_found", "version_gone", "slot_purged"];
  let head = (await call("GET", `${SLOT}/versions/head`, { expected })).json;
  if (head.rev === base) return;
  const mine = base ? (await call("GET", `${SLOT}/versions/${base}`, { expected })).json : {};
  // The server has been restored from a backup, and lacks this save.
  if (mine.status === 404) return write({ unsent: true });
  if (mine.conflict) {
    const version = head.rev ? await ask([mine, head]) : mine.rev;
    if (!version) return;
    const body = { base: head.rev, from: { version }, resolves: [mine.rev] };
    head = (await call("POST", `${SLOT}/versions`, { body })).json;
  }
  const save = head.rev
    ? await call("GET", `${SLOT}/versions/${head.rev}/files/save`)
    : { json: newLevel(1), rev: undefined };
  if (head.rev && (save.rev !== head.rev || save.json.lit?.length !== SIDE * SIDE))
    throw new Error("The server's save is not one of this game's.", { cause: "refused" });
  // A move that was made meanwhile continues the old base, and must not be replaced.
  if (!read().unsent) write({ game: save.json, base: save.rev });
}

let retry = 0;

/** One at a time, across all tabs. @param {() => Promise<void>} [first] */
function sync(first) {
  element("status").textContent = "Saved here, syncing…";
  clearTimeout(retry);
  return navigator.locks.request(STORE, async () => {
    try {
      await first?.();
      do {
        while (read().unsent || read().sending) await push();
        await pull();
      } while (read().unsent);
      element("status").textContent = "Saved on the server";
    } catch (/** @type {any} */ error) {
      const why = error.cause === "refused" ? error.message : "The server is out of reach.";
      element("status").textContent = `Saved here only. ${why}`;
      clearTimeout(retry);
      retry = window.setTimeout(() => sync(), 10000 * (1 + Math.random()));
    }
  });
}

// ---- The page ----

for (let at = 0; at < SIDE * SIDE; at++) {
  const button = element("board").appendChild(document.createElement("button"));
  button.ariaLabel = `Lantern ${at + 1}`;
  button.onclick = () => move(at);
}
element("pair").onclick = () =>
  sync(async () => {
    element("code").value = (await call("POST", "/v1/pairing-codes")).json.pairing_code;
  });
element("link").onsubmit = (/** @type {Event} */ event) => {
  event.preventDefault();
  sync(async () => {
    await signIn({ pairing_code: element("typed").value, merge: true });
    // If both had a game, this one is now a conflict under a new rev; sending it again finds that.
    const { base, sending, unsent } = read();
    write({ base: undefined, sending: undefined, unsent: unsent || Boolean(base ?? sending) });
  });
};
addEventListener("storage", draw);
addEventListener("online", () => sync());
addEventListener("focus", () => sync());
write({});
sync();
