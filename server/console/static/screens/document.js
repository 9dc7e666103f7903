// The game document. It is edited and sent as text, so its layout and numbers stay as typed.
import { call, gamePath, isOutage, Problem, send } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { offsetOfColumn, offsetOfPointer } from "../lib/json.js";
import { link, refresh } from "../lib/router.js";
import { ask, typedConfirmation } from "../parts/dialog.js";
import { editor } from "../parts/editor.js";
import { showGameName } from "../parts/shell.js";
import { toast } from "../parts/toast.js";
import { badge, button, heading, section, task } from "../parts/widgets.js";

const EXAMPLES = {
  name: '"Dungeon"',
  stats: '{"kills": {"increment_only": true}}',
  achievements: '{"slayer": {"name": "Slayer", "when": [{"stat": "kills", "at_least": 100}]}}',
  leaderboards: '{"weekly": {"stat": "kills", "reset": "weekly"}}',
  settings: '{"music": true}',
  limits: '{"slots": 1000, "stored_bytes": 2147483648}',
  history: '{"versions": 10, "hours": 24, "days": 30}',
  display_names: '{"refuse": ["admin"]}',
  strict: "false",
};

/**
 * Each game's edited text, with the stored text that it started from. It is kept when the operator
 * leaves the screen. `show` updates the "Unsaved" badge of whichever editor has the draft now.
 * @typedef {{ base: string, text: string, show?: () => void }} Draft
 * @type {Map<string, Draft>}
 */
const drafts = new Map();

/** @param {Draft} draft */
const isUnsaved = (draft) => draft.text !== draft.base;

addEventListener("beforeunload", (event) => [...drafts.values()].some(isUnsaved) && event.preventDefault());

/**
 * The server's document, with CRLF turned into LF, as a text area does.
 * @param {string} game
 * @param {AbortSignal} [signal]
 */
async function storedText(game, signal) {
  return (await (await send("GET", gamePath(game), { signal })).text()).replaceAll("\r\n", "\n");
}

/**
 * Whether the limits or the history rules differ. False for text that isn't JSON, which the server refuses.
 * @param {string} before
 * @param {string} after
 */
function changesWhatIsKept(before, after) {
  const rules = (/** @type {string} */ text) => {
    const { history, limits } = JSON.parse(text.trim());
    return JSON.stringify([history, limits]);
  };
  try {
    return rules(before) !== rules(after);
  } catch {
    return false;
  }
}

/**
 * @param {string} base
 * @param {string} stored
 * @param {string} text
 */
async function mayReplace(base, stored, text) {
  const risks = [
    stored !== base && stored !== text && "Someone changed the document after you opened it. Saving replaces their changes.",
    changesWhatIsKept(stored, text) && "You changed the limits or the history rules. Lower ones can refuse saves, and thin old versions for good.",
  ].filter(Boolean);
  return risks.length === 0 || ask({ title: "Save the document?", body: risks.map((risk) => h("p", {}, risk)), verb: "Save anyway", isDangerous: true });
}

/**
 * Where in the text the server's refusal points; null if nowhere.
 * @param {unknown} error
 * @param {string} text
 */
function offsetOfFault(error, text) {
  if (!(error instanceof Problem)) return null;
  if (error.pointer !== undefined) return offsetOfPointer(text, error.pointer);
  const place = error.code === "invalid_json" && /line (\d+), column (\d+)/.exec(error.message);
  return place ? offsetOfColumn(text, Number(place[1]), Number(place[2])) : null;
}

/** @param {string} game */
function deleteGame(game) {
  const confirmation = typedConfirmation(game, "the game's id");
  return ask({
    title: `Delete ${game}?`,
    body: [h("p", {}, "The game closes at once, and all of its players and saves are erased. It can't be undone."), confirmation.element],
    verb: "Delete for good",
    isDangerous: true,
    async run() {
      confirmation.check();
      const { players } = await call("DELETE", gamePath(game), { query: { confirm: game } });
      drafts.delete(game);
      toast(`The game is closed, and the server is erasing it with ${count(players, "player")}.`);
      location.replace(link());
    },
  });
}

/**
 * @param {string} game
 * @param {AbortSignal} signal
 */
async function draftOf(game, signal) {
  const kept = drafts.get(game);
  if (kept && isUnsaved(kept)) return kept;
  const base = await storedText(game, signal);
  /** @type {Draft} */
  const draft = { base, text: base };
  drafts.set(game, draft);
  return draft;
}

/** @param {Visit} visit */
export async function gameDocument({ game, isAdmin, signal }) {
  const draft = await draftOf(game, signal);
  const state = h("span", "actions");

  const discard = async () => {
    if (!(await ask({ title: "Discard your changes?", body: h("p", {}, "The editor goes back to the server's document."), verb: "Discard", isDangerous: true }))) return;
    drafts.delete(game);
    await refresh();
  };
  draft.show = () => fill(state, isUnsaved(draft) && [badge("Unsaved", "warn"), button("Discard", discard)]);
  // The editor is left as it is, since the operator may still be typing.
  const save = button("Save", async () => {
    const body = draft.text;
    const stored = await storedText(game);
    if (!(await mayReplace(draft.base, stored, body))) return;
    try {
      await send("PUT", gamePath(game), { body });
    } catch (error) {
      const { message } = /** @type {Error} */ (error);
      const offset = offsetOfFault(error, body);
      if (offset !== null && box.element.isConnected && draft.text === body) return box.pointAt(offset, message);
      throw isOutage(error) ? error : new Error(`The game document wasn't saved. ${message}`);
    }
    draft.base = body;
    draft.show?.();
    showGameName(game, JSON.parse(body.trim()).name ?? game);
    toast(body === stored ? "Nothing changed: the server already has this document." : "The document is saved, and in force.");
  }, { kind: "primary" });

  const box = editor("Game document", draft.text, () => {
    draft.text = box.text();
    draft.show?.();
  });
  box.element.onkeydown = (event) => {
    if (event.key.toLowerCase() !== "s" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    save.click();
  };
  draft.show();
  return [
    h("div", "sticky", heading("Game document", "Its rules, stats, achievements and leaderboards. Ctrl+S saves.", state, save)),
    h("div", "card", box.element),
    section("Keys, with an example of each", h("dl", "examples",
      Object.entries(EXAMPLES).map(([key, example]) => [h("dt", {}, key), h("dd", {}, h("code", {}, example))]))),
    isAdmin && h("div", "card", task("Delete the game", "Erases every player and save of this game.",
      button("Delete", () => deleteGame(game), { kind: "danger", about: "the game" }))),
  ];
}
