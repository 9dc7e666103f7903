// A plain text editor with line numbers, which can point at a fault.
import { fill, h } from "../lib/dom.js";

/**
 * @param {string} label
 * @param {string} text
 * @param {() => void} onChange
 */
export function editor(label, text, onChange) {
  const area = h("textarea", { "aria-label": label, "aria-errormessage": "editor-fault", spellcheck: "false", autocapitalize: "off", wrap: "off" }, text);
  const numbers = h("pre", { "aria-hidden": "true" });
  const fault = h("div", { class: "pointer", id: "editor-fault", role: "alert" });

  const fit = () => {
    area.rows = area.value.split("\n").length + 1;
    fill(numbers, Array.from({ length: area.rows - 1 }, (_, i) => i + 1).join("\n"));
    area.ariaInvalid = null;
    fill(fault);
  };
  area.oninput = () => {
    fit();
    onChange();
  };
  fit();

  return {
    element: h("div", "editor", numbers, area, fault),
    text: () => area.value,
    /**
     * Marks the line, puts the message under it, and the caret at the place.
     * @param {number} offset
     * @param {string} message
     */
    pointAt(offset, message) {
      const line = area.value.slice(0, offset).split("\n").length;
      fault.style.setProperty("--line", String(line));
      fill(fault, h("p", {}, h("strong", {}, `Line ${line} `), message));
      area.ariaInvalid = "true";
      area.setSelectionRange(offset, offset);
      area.focus({ preventScroll: true });
      fault.scrollIntoView({ block: "center" });
    },
  };
}
