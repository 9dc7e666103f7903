// The game document. It is edited and sent as text, so its layout and numbers stay as typed.
import { gamePath, Problem, send } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { offsetOfColumn, offsetOfPointer } from "../lib/json.js";
import { refresh } from "../lib/router.js";
import { ask } from "../parts/dialog.js";
import { editor } from "../parts/editor.js";
import { showGameName } from "../parts/shell.js";
import { toast } from "../parts/toast.js";
import { badge, button, heading, section } from "../parts/widgets.js";

const EXAMPLES = {
  name: '"Dungeon"',
  stats: '{"kills": {"increment_only": true}}',
  achievements: '{"slayer": {"name": "Slayer", "when": [{"stat": "kills", "at_least": 100}]}}',
  leaderboards: '{"weekly": {"stat": "kills", "reset": "weekly"}}',
  settings: '{"music": true}',
  limits: '{"slots": 1000, "stored_bytes": 2147483648}',
  history: '{"versions": 10, "hours": 24, "days": 30}',
  strict: "false",
};

/**
 * Unsaved edits by game, with the text that they started from. They outlast a look at another screen.
 * @type {Map<string, { base: string, text: string }>}
 */
const drafts = new Map();

addEventListener("beforeunload", (event) => drafts.size > 0 && event.preventDefault());

/**
 * A text area turns CRLF into LF, so the text is compared that way.
 * @param {string} game
 * @param {AbortSignal} signal
 */
async function storedText(game, signal) {
  return (await (await send("GET", gamePath(game), { signal })).text()).replaceAll("\r\n", "\n");
}

/**
 * Whether the rules for what is kept differ. The server reports a text that isn't JSON.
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
    stored !== base && "Someone changed the document after you opened it. Saving replaces their changes.",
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

/** @param {Visit} visit */
export async function gameDocument({ game, signal }) {
  const draft = drafts.get(game);
  const base = draft?.base ?? await storedText(game, signal);
  const state = h("span", "actions");

  const discard = async () => {
    if (!(await ask({ title: "Discard your changes?", body: h("p", {}, "The editor goes back to the server's document."), verb: "Discard", isDangerous: true }))) return;
    drafts.delete(game);
    await refresh();
  };
  const noteDraft = () => {
    if (box.text() === base) drafts.delete(game);
    else drafts.set(game, { base, text: box.text() });
    fill(state, drafts.has(game) && [badge("Unsaved", "warn"), button("Discard", discard)]);
  };
  const save = button("Save", async () => {
    const body = box.text();
    if (!(await mayReplace(base, await storedText(game, signal), body))) return;
    try {
      await send("PUT", gamePath(game), { body });
    } catch (error) {
      const offset = offsetOfFault(error, body);
      if (offset === null) throw error;
      return box.pointAt(offset, /** @type {Problem} */ (error).message);
    }
    // What was typed while the server worked stays a draft.
    if (box.text() === body) drafts.delete(game);
    else drafts.set(game, { base: body, text: box.text() });
    showGameName(game, JSON.parse(body.trim()).name ?? game);
    toast("The document is saved, and in force.");
    await refresh();
  }, { kind: "primary" });

  const box = editor("Game document", draft?.text ?? base, noteDraft);
  box.element.onkeydown = (event) => {
    if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    save.click();
  };
  noteDraft();
  return [
    h("div", "sticky", heading("Game document", "Its rules, stats, achievements and leaderboards. Ctrl+S saves.", state, save)),
    h("div", "card", box.element),
    section("Keys, with an example of each", h("dl", "examples",
      Object.entries(EXAMPLES).map(([key, example]) => [h("dt", {}, key), h("dd", {}, h("code", {}, example))]))),
  ];
}
