// Short messages in the corner of the page.
import { isOutage } from "../lib/api.js";
import { h } from "../lib/dom.js";

const SHOWN_MS = 5000;

export const toasts = h("div", { class: "toasts", role: "status" });

/**
 * A message that stays until the caller removes it.
 * @param {Child[]} content
 */
export const lastingToast = (...content) => toasts.appendChild(h("div", "toast", content));

/** @param {string} text */
export function toast(text) {
  const element = lastingToast(h("p", {}, text));
  setTimeout(() => element.remove(), SHOWN_MS);
}

/** @param {string} selector */
const removeAll = (selector) => toasts.querySelectorAll(selector).forEach((each) => each.remove());

/** Removes the failures on show, when the operator tries something else. */
export const clearFailures = () => removeAll(".bad");

/**
 * A failure stays until it is dismissed, the operator moves on, or the outage that it tells of ends.
 * @param {Error} error
 */
export function showFailure(error) {
  if (error.name === "AbortError") return;
  const element = lastingToast(h("p", { role: "alert" }, error.message),
    h("button", { onclick: () => element.remove() }, "Dismiss"));
  element.classList.add("bad");
  element.classList.toggle("outage", isOutage(error));
}

addEventListener("answered", () => removeAll(".outage"));
addEventListener("hashchange", clearFailures);
