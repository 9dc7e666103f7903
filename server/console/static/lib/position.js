// Where the operator is in a screen: how far each list was extended, the open folds, and the scroll.
import { fill, h } from "./dom.js";
import { button } from "../parts/widgets.js";

/** @typedef {{ pages: number[], folds: (string | undefined)[], scroll: number }} Position */

/** @type {WeakMap<Element, { pages: number, extend: (() => Promise<unknown>) | null }>} */
const lists = new WeakMap();

/**
 * The foot of a list. `offer` shows the button that adds the next page, or with null removes it.
 * @param {string} label
 */
export function listFooter(label) {
  const element = h("div", "more");
  const offer = (/** @type {(() => Promise<unknown>) | null} */ extend) => {
    lists.set(element, { pages: (lists.get(element)?.pages ?? 0) + 1, extend });
    fill(element, extend && button(label, extend));
  };
  return { element, offer };
}

/** @param {Element} root */
const footersOf = (root) => [...root.querySelectorAll(".more:not(details *)")];

/**
 * @param {Element} root
 * @returns {Position}
 */
export function positionIn(root) {
  return {
    pages: footersOf(root).map((footer) => lists.get(footer)?.pages ?? 1),
    folds: [...root.querySelectorAll("details")].filter((each) => each.open).map((each) => each.dataset.fold),
    scroll: scrollY,
  };
}

/**
 * Extends a new drawing's lists and opens its folds, as they were. The caller scrolls.
 * @param {Element} root
 * @param {Position} position
 */
export async function reopen(root, { pages, folds }) {
  for (const [i, footer] of footersOf(root).entries()) {
    for (let list = lists.get(footer); list?.extend && list.pages < pages[i]; list = lists.get(footer)) await list.extend();
  }
  for (const fold of root.querySelectorAll("details")) {
    fold.open = folds.includes(fold.dataset.fold);
    if (fold.open) fold.dispatchEvent(new Event("reopen"));
  }
}
