// Tables that grow a page at a time.
import { h } from "../lib/dom.js";
import { listFooter } from "../lib/position.js";

const ROWS_AT_ONCE = 100;

/**
 * @template T
 * @typedef {[title: string, cell: (item: T) => Child, kind?: "number" | "controls" | "brief"]} Column
 */

/**
 * Pages over items that are already here, so that 10,000 of them don't all become rows at once.
 * @template T
 * @param {T[]} items
 * @returns {Page<T>}
 */
function pageOf(items) {
  const next = async () => pageOf(items.slice(ROWS_AT_ONCE));
  return { items: items.slice(0, ROWS_AT_ONCE), next: items.length > ROWS_AT_ONCE ? next : null };
}

/**
 * @template T
 * @param {T[] | Page<T>} source
 * @param {Column<T>[]} columns
 * @param {Child} [ifEmpty]
 * @returns {Child}
 */
export function table(source, columns, ifEmpty) {
  const first = Array.isArray(source) ? pageOf(source) : source;
  if (first.items.length === 0) return ifEmpty;

  const body = h("tbody");
  const footer = listFooter("Show more");
  const row = (/** @type {T} */ item) => h("tr", {}, columns.map(([title, cell, kind]) =>
    h("td", { class: kind, "data-title": title }, h("div", {}, cell(item)))));
  const add = (/** @type {Page<T>} */ { items, next }) => {
    const rows = items.map(row);
    body.append(...rows);
    if (footer.element.contains(document.activeElement)) {
      rows[0]?.setAttribute("tabindex", "-1");
      rows[0]?.focus();
    }
    footer.offer(next && (async () => add(await next())));
  };
  add(first);
  const titles = columns.map(([title, , kind]) => h("th", { class: kind, scope: "col", "aria-label": !title && "Actions" }, title));
  return [h("table", {}, h("thead", {}, h("tr", {}, titles)), body), footer.element];
}
