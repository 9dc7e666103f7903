// The small pieces that every screen is made of.
import { fill, h, userText } from "../lib/dom.js";
import { clearFailures, showFailure, toast } from "./toast.js";

/**
 * A button that ignores clicks while its action runs, and reports the action's failure.
 * @param {Child} label
 * @param {() => unknown} action
 * @param {{ kind?: "primary" | "danger" | "quiet", about?: string }} [options] `about` tells a screen
 *   reader which row's button this is
 */
export function button(label, action, { kind, about } = {}) {
  const element = h("button", { type: "button", class: kind, "aria-label": about && `${label} ${about}` }, label);
  element.onclick = () => whileBusy(element, action).catch(showFailure);
  return element;
}

/**
 * Runs a control's action, unless it is already running. A `disabled` control would lose the focus.
 * @param {HTMLElement} control
 * @param {() => unknown} action
 */
export async function whileBusy(control, action) {
  if (control.ariaDisabled) return;
  clearFailures();
  control.ariaDisabled = "true";
  try {
    await action();
  } finally {
    control.ariaDisabled = null;
  }
}

/**
 * @param {string} text
 * @param {"good" | "warn" | "bad" | "plain"} [tone]
 */
export const badge = (text, tone = "plain") => h("span", `badge ${tone}`, text);

/** @param {Child[]} controls */
export const actions = (...controls) => h("div", "actions", controls);

/**
 * Short facts on one line, with dots between them.
 * @param {Child[]} items
 */
export const facts = (...items) => h("p", "facts", items.filter(Boolean).map((item) => h("span", {}, item)));

/**
 * @param {Child} title
 * @param {Child} note
 * @param {Child[]} controls
 */
export function heading(title, note, ...controls) {
  return h("header", "heading", h("div", {}, h("h1", {}, title), h("div", "note", note)), actions(controls));
}

/**
 * @param {string} title
 * @param {Child} content
 * @param {Child[]} controls
 */
export function section(title, content, ...controls) {
  return h("section", { class: "card", "aria-label": title }, h("header", {}, h("h2", {}, title), actions(controls)), content);
}

/**
 * @param {Child} title
 * @param {Child} advice
 * @param {Child} [control]
 */
export function empty(title, advice, control) {
  return h("div", "empty", h("div", "title", title), h("p", {}, advice), control);
}

/**
 * @param {"good" | "warn" | "bad" | "plain"} tone
 * @param {Child} text
 * @param {Child[]} controls
 */
export const notice = (tone, text, ...controls) => h("div", `notice ${tone}`, h("p", {}, text), actions(controls));

/**
 * @param {string} address
 * @param {Child} text
 */
export const anchor = (address, text) => h("a", { href: address }, typeof text === "string" ? userText(text) : text);

/**
 * @param {string} label
 * @param {[text: string, address: string, isCurrent: boolean][]} items
 */
export function tabs(label, items) {
  return h("nav", { class: "tabs", "aria-label": label },
    items.map(([text, href, isCurrent]) => h("a", { href, "aria-current": isCurrent && "page" }, userText(text))));
}

/**
 * @param {string} label
 * @param {HTMLElement} control
 * @param {string} [hint]
 */
export function field(label, control, hint) {
  if (hint) control.ariaDescription = hint;
  return h("div", "field", h("label", {}, h("span", {}, label), control), hint && h("small", {}, hint));
}

/** @param {import("../lib/dom.js").Attributes} [attributes] */
export const input = (attributes) => h("input", { autocomplete: "off", spellcheck: "false", ...attributes });

/**
 * @param {[value: string, text: string][]} options
 * @param {string} chosen
 * @param {import("../lib/dom.js").Attributes} [attributes]
 */
export function select(options, chosen, attributes) {
  return h("select", attributes, options.map(([value, text]) => h("option", { value, selected: value === chosen }, text)));
}

/**
 * Text to pass on. Over plain HTTP a browser offers no clipboard, so there a click only selects it.
 * @param {string} text
 */
export function copyable(text) {
  const copy = () => navigator.clipboard.writeText(text).then(() => toast("Copied."));
  return h("div", "copyable", h("code", {}, text), isSecureContext && button("Copy", copy));
}

/** @param {unknown} value */
export const jsonBlock = (value) => h("pre", { tabindex: 0 }, JSON.stringify(value, null, 2));

/**
 * A fold whose content is built when it is first opened.
 * @param {string} summary
 * @param {string} key tells it from the screen's other folds
 * @param {() => Child} content
 */
export function fold(summary, key, content) {
  const body = h("div");
  const element = h("details", {}, h("summary", {}, summary), body);
  // The toggle event comes late, and a fold that is opened again on a new drawing needs its height at once.
  const build = () => body.hasChildNodes() || fill(body, content());
  element.ontoggle = build;
  element.addEventListener("reopen", build);
  element.dataset.fold = key;
  return element;
}

/**
 * Content that needs a request of its own. The placeholder stays if that fails.
 * @param {Promise<Child>} content
 * @param {Child} [placeholder]
 */
export function deferred(content, placeholder) {
  const element = h("span", { "aria-busy": "true" }, placeholder);
  content.catch(() => placeholder).then((child) => (fill(element, child).ariaBusy = null));
  return element;
}

/**
 * One thing that an operator can do, with its explanation.
 * @param {string} title
 * @param {Child} text
 * @param {Child} control
 */
export const task = (title, text, control) => h("div", "task", h("div", {}, h("h3", {}, title), h("p", "note", text)), control);
