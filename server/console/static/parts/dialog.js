// Forms, and the dialogs that ask before something changes.
import { isOutOfDate } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { refresh } from "../lib/router.js";
import { showFailure, toast } from "./toast.js";
import { actions, button, field, input, whileBusy } from "./widgets.js";

/**
 * A form that shows its action's failure above its buttons, and keeps what was typed.
 * @param {Child} content
 * @param {HTMLButtonElement[]} buttons the last one submits
 * @param {() => unknown} action
 */
export function form(content, buttons, action) {
  const fault = h("p", { class: "fault", role: "alert" });
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    fill(fault);
    whileBusy(buttons[buttons.length - 1], action)
      .catch((error) => (fault.isConnected ? fill(fault, error.message) : showFailure(error)));
  };
  return h("form", { onsubmit, oninput: () => fill(fault) }, content, fault, actions(buttons));
}

/**
 * @param {Child} title
 * @param {(close: () => void) => Child} content
 * @returns {Promise<void>} once it has closed
 */
function openDialog(title, content) {
  const dialog = document.body.appendChild(h("dialog", { "aria-labelledby": "dialog-title" }));
  const close = () => dialog.close();
  const isWorking = () => dialog.querySelector(".working:not([hidden])") !== null;
  fill(dialog, h("h2", { id: "dialog-title" }, title), content(close)).showModal();
  // The rest of a double click, or of a held key, was meant for whatever opened the dialog.
  dialog.onclick = (event) => void (event.detail > 1 && event.target instanceof HTMLButtonElement && event.preventDefault());
  dialog.onkeydown = (event) => void ((event.repeat && event.key === "Enter" || event.key === "Escape" && isWorking()) && event.preventDefault());
  // The Back button must not leave a question about one player open over another's page.
  addEventListener("hashchange", close);
  return new Promise((resolve) => {
    dialog.onclose = () => {
      removeEventListener("hashchange", close);
      resolve(dialog.remove());
    };
  });
}

/**
 * @typedef {object} Question
 * @property {Child} title
 * @property {Child} body
 * @property {string} verb the label of the button that goes ahead
 * @property {boolean} [isDangerous]
 * @property {() => any} [run] if it fails, the dialog stays open and says why
 */

/**
 * Resolves to whether the operator went ahead. Cancel comes first, so that in a dialog with no field
 * it has the focus, and a stray Enter changes nothing. A request can't be recalled, so while one is
 * under way there is no Cancel.
 * @param {Question} question
 */
export async function ask({ title, body, verb, isDangerous, run }) {
  /** @type {Promise<boolean>} */
  let outcome = Promise.resolve(false);
  await openDialog(title, (close) => {
    const cancel = button("Cancel", close);
    const working = h("label", { class: "working", hidden: true }, h("progress"), "Under way. It can't be cancelled now.");
    const setWorking = (/** @type {boolean} */ isWorking) => (working.hidden = !(cancel.hidden = isWorking));
    return form([body, working], [cancel, h("button", isDangerous ? "danger solid" : "primary", verb)], () => {
      setWorking(true);
      const running = (async () => run?.())().finally(() => setWorking(false));
      // If Back closes the dialog, the answer still waits for the request.
      outcome = running.then(() => true, () => false);
      return running.then(close);
    });
  });
  return outcome;
}

/**
 * Asks, says what the server did, and shows the screen as the change left it. If the screen was out
 * of date, so was the question, and the dialog closes.
 * @param {Question & { done: string | ((reply: any) => string) }} question `done` is given run's result
 */
export async function change({ done, ...question }) {
  let wasTried = false;
  const run = async () => {
    wasTried = true;
    try {
      const reply = await question.run?.();
      toast(typeof done === "string" ? done : done(reply));
    } catch (error) {
      if (!isOutOfDate(error)) throw error;
      showFailure(new Error(`${/** @type {Error} */ (error).message} The page now shows it. Look again before you repeat this.`));
    }
  };
  await ask({ ...question, run });
  if (wasTried) await refresh();
}

/**
 * A field in which the operator must type a word before something is destroyed.
 * @param {string} word
 * @param {string} meaning
 */
export function typedConfirmation(word, meaning) {
  const box = input({ required: true });
  const check = () => {
    if (box.value.trim().toLowerCase() !== word) throw new Error(`Type ${word}, ${meaning}.`);
  };
  return { element: field(`Type ${word} to confirm`, box), check };
}

/**
 * @param {Child} title
 * @param {Child[]} body
 */
export function tell(title, ...body) {
  return openDialog(title, (close) => form(body, [h("button", "primary", "Done")], close));
}
