// Forms, and the dialogs that ask before something changes.
import { fill, h } from "../lib/dom.js";
import { refresh } from "../lib/router.js";
import { complain, toast } from "./toast.js";
import { actions, button, whileBusy } from "./widgets.js";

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
      .catch((error) => (fault.isConnected ? fill(fault, error.message) : complain(error)));
  };
  return h("form", { onsubmit }, content, fault, actions(buttons));
}

/**
 * @param {Child} title
 * @param {(close: () => void) => Child} content
 * @returns {Promise<void>} once it has closed
 */
function openDialog(title, content) {
  const dialog = document.body.appendChild(h("dialog", { "aria-labelledby": "dialog-title" }));
  const close = () => dialog.close();
  fill(dialog, h("h2", { id: "dialog-title" }, title), content(close)).showModal();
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
 * @property {() => unknown} [run] if it fails, the dialog stays open and says why
 */

/**
 * Resolves to whether the operator went ahead. Cancel comes first, so that in a dialog with no field
 * it has the focus, and a stray Enter changes nothing.
 * @param {Question} question
 */
export async function ask({ title, body, verb, isDangerous, run }) {
  /** @type {Promise<boolean>} */
  let outcome = Promise.resolve(false);
  await openDialog(title, (close) =>
    form(body, [button("Cancel", close), h("button", isDangerous ? "danger solid" : "primary", verb)], () => {
      const running = (async () => run?.())();
      // Closing the dialog doesn't recall a request, so the answer still waits for it.
      outcome = running.then(() => true, () => false);
      return running.then(close);
    }));
  return outcome;
}

/**
 * Asks, and then shows the screen as the change left it.
 * @param {Question & { done: string }} question
 */
export async function change(question) {
  let wasTried = false;
  const run = () => {
    wasTried = true;
    return question.run?.();
  };
  if (await ask({ ...question, run })) toast(question.done);
  // A refusal often means that the screen was out of date.
  if (wasTried) await refresh();
}

/**
 * @param {Child} title
 * @param {Child[]} body
 */
export function tell(title, ...body) {
  return openDialog(title, (close) => form(body, [h("button", "primary", "Done")], close));
}
