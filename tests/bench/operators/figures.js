export function percentile(values, fraction) {
  const sorted = [...values].sort((a, b) => a - b);
  return sorted[Math.ceil(fraction * sorted.length) - 1];
}

export const whole = (value) => Math.round(value).toLocaleString("en");

/** Prints a Markdown table whose columns, after the first, hold figures. */
export function printTable(titles, rows) {
  const line = (cells) => `| ${cells.join(" | ")} |`;
  console.log([titles, titles.map((_, i) => (i ? "---:" : "---")), ...rows].map(line).join("\n") + "\n");
}
