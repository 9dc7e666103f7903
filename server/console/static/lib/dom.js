// Builds elements. A string always becomes a text node or an attribute's value, never markup.

/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: any) => unknown)>} Attributes */

/**
 * Drops the false, null and undefined that conditions leave behind.
 * @param {Child} child
 * @returns {(Node | string)[]}
 */
function nodesOf(child) {
  return Array.isArray(child) ? child.flatMap(nodesOf) : child ? [child] : [];
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {Child} children
 */
function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice("on".length), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : String(value));
  }
  return fill(element, children);
}

/**
 * `h("a", { href, onclick }, "text")`. A string in place of the attributes is the class.
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {Attributes | string} [attributes]
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  const named = typeof attributes === "string" ? { class: attributes } : attributes;
  return build(document.createElement(tag), named, children);
}

/**
 * @template {keyof SVGElementTagNameMap} T
 * @param {T} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes, ...children) {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * Replaces an element's children.
 * @template {Element} E
 * @param {E} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...nodesOf(children));
  return element;
}

/**
 * Text from a player or an operator, isolated so that its direction marks can't reorder what is around it.
 * @param {string} text
 */
export function userText(text) {
  return h("bdi", {}, text);
}
