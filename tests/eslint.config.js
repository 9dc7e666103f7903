// Paths are from the top of the checkout, where `make lint` runs.
import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["build/"] },
  js.configs.recommended,
  { rules: { eqeqeq: ["error", "always", { null: "ignore" }], "no-var": "error", "prefer-const": "error" } },
  { files: ["tests/**"], languageOptions: { globals: globals.node } },
  {
    files: ["client-c/examples/**", "server/console/**", "client-c/bindings/web/**", "tests/browser/**", "tests/web/**", "tests/bench/operators/**"],
    languageOptions: { globals: globals.browser },
  },
  {
    files: ["server/console/**"],
    rules: {
      "no-restricted-properties": ["error", ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) =>
        ({ property, message: "Build elements with h(), so that text stays text." }))],
    },
  },
];
