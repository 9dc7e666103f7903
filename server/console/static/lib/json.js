// JSON whose numbers stay exact, and places in its text.

/**
 * A number that a double would change comes back as its digits, which JSON.stringify() writes out.
 * @param {string} text
 */
export function parseExact(text) {
  return JSON.parse(text, (_key, value, { source }) =>
    typeof value === "number" && String(value) !== source ? JSON.rawJSON(source) : value);
}

/**
 * A number as an operator types it. Only commas in groups of three are taken as separators, since
 * "1,5" may mean one and a half.
 * @param {string} text
 * @returns {Exact}
 */
export function typedNumber(text) {
  const found = /^\+?(-?)0*([1-9]\d{0,2}(?:,\d{3})+|\d+)(\.\d+)?$/.exec(text.trim());
  if (!found) throw new Error("Enter a number such as 1200 or -3.5.");
  return JSON.rawJSON(found[1] + found[2].replaceAll(",", "") + (found[3] ?? ""));
}

/**
 * Where a JSON pointer leads in valid JSON: the member's key or the array's item, or failing that
 * its nearest parent.
 * @param {string} text
 * @param {string} pointer
 */
export function offsetOfPointer(text, pointer) {
  const wanted = pointer.split("/").slice(1).map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
  /** @type {(string | number)[]} */
  const steps = [];
  let startsMember = false;
  let offset = 0;
  for (const { 0: token, index } of text.matchAll(/"(?:[^"\\]|\\.)*"|[{}[\],]|[^\s{}[\],:"]+/g)) {
    const last = steps.length - 1;
    const step = steps[last];
    if (token === "}" || token === "]") {
      steps.pop();
    } else if (startsMember) {
      steps[last] = typeof step === "number" ? step + 1 : JSON.parse(token);
      if (steps.every((each, depth) => String(each) === wanted[depth])) offset = index;
    }
    if (token === "{" || token === "[") steps.push(token === "[" ? -1 : "");
    startsMember = "{[,".includes(token);
  }
  return offset;
}

/**
 * @param {string} text
 * @param {number} line from 1
 * @param {number} column from 1, in characters
 */
export function offsetOfColumn(text, line, column) {
  const lines = text.split("\n").slice(0, line);
  const start = [...(lines.pop() ?? "")].slice(0, Math.max(column - 1, 0)).join("");
  return [...lines, start].join("\n").length;
}
