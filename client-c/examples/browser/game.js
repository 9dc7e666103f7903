// Lanterns: a browser game on the npm package. Open index.html?server=https://saves.example.com
import { Store } from "saveslot";

/** @typedef {{level: number, moves: number, lit: boolean[]}} Game */

const SERVER = new URLSearchParams(location.search).get("server") ?? "http://127.0.0.1:8080";
const SLOT = "lanterns";
const SIDE = 4;

const element = (/** @type {string} */ id) => /** @type {any} */ (document.getElementById(id));
const label = (/** @type {Game} */ game) => `Level ${game.level}, move ${game.moves}`;
const showError = (/** @type {Error} */ error) => void (element("status").textContent = `Not saved. ${error.message}`);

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

let game = newLevel(1);

function draw() {
  element("level").textContent = label(game);
  game.lit.forEach((on, at) => element("board").children[at].setAttribute("aria-pressed", on));
}

// ---- Saving ----

const store = await Store.open({ folder: `lanterns ${SERVER}`, server: SERVER, device: "Browser" }).catch((error) => {
  showError(error);
  throw error;
});
let jobs = Promise.resolve();
let unsaved = 0;

/** One at a time, so that a move is never made on a game that a load is replacing. @param {() => Promise<unknown>} job */
function inTurn(job) {
  jobs = jobs.then(job).then(showState).catch(showError);
}

/** @param {() => Promise<unknown>} job */
function change(job) {
  unsaved++;
  element("status").textContent = "Saving…";
  inTurn(() => job().finally(() => unsaved--));
}

/** @param {number} at */
async function move(at) {
  const next = { level: game.level, moves: game.moves + 1, lit: flip(game.lit, at) };
  game = next.lit.every(Boolean) ? newLevel(game.level + 1) : next;
  draw();
  await store.save(SLOT, JSON.stringify(game), { label: label(game) });
  await showSides();
}

async function resume() {
  const save = await store.load(SLOT);
  game = save.status === "ok" ? save.json() : newLevel(1);
  draw();
  await showSides();
}

/** The question waits below the board and takes no focus, so that a key meant for the game can't answer it. */
async function showSides() {
  const sides = (await store.sides(SLOT)).filter((side) => !side.ancestor);
  element("conflict").hidden = sides.length === 0;
  element("sides").replaceChildren(...sides.map((side) => {
    const button = document.createElement("button");
    button.textContent = `${side.mine ? "This one" : "The other"}: ${side.deleted ? "a new game" : side.label}`;
    button.onclick = () => change(() => store.choose(side).then(resume));
    return button;
  }));
}

async function showState() {
  const { online, pendingSaves, signInNeeded, detail } = await store.state();
  if (unsaved > 0) return;
  const here = store.isStored ? "Saved here only." : "Not saved yet, and this browser keeps nothing.";
  const why = signInNeeded ? "The server no longer knows this player." : detail;
  element("afresh").hidden = !signInNeeded;
  element("status").textContent = online && !signInNeeded && pendingSaves === 0 ? "Saved on the server" : `${here} ${why}`;
}

/** @param {import("saveslot").Credentials} [credentials] */
async function signIn(credentials) {
  const outcome = await store.signIn(credentials);
  element("problem").textContent = outcome.status === "ok" ? "" : outcome.detail;
  inTurn(resume);
}

for (const type of /** @type {const} */ (["changed", "conflict", "account_changed"])) store.on(type, () => inTurn(resume));
for (const type of /** @type {const} */ (["synced", "online", "offline", "sign_in_needed", "denied", "refused"]))
  store.on(type, () => inTurn(async () => {}));

// ---- The page ----

for (let at = 0; at < SIDE * SIDE; at++) {
  const button = element("board").appendChild(document.createElement("button"));
  button.ariaLabel = `Lantern ${at + 1}`;
  button.onclick = () => change(() => move(at));
}
element("pair").onclick = async () => {
  const outcome = await store.pairingCode();
  element("code").value = outcome.status === "ok" ? outcome.result.pairing_code : outcome.detail;
};
element("link").onsubmit = (/** @type {Event} */ event) => {
  event.preventDefault();
  signIn({ pairingCode: element("typed").value, guestData: "merge" });
};
element("afresh").onclick = () => signIn();
addEventListener("focus", () => store.refresh());
navigator.serviceWorker?.register("offline.js").catch(console.warn);
inTurn(resume);
