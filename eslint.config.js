import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["build/"] },
  js.configs.recommended,
  { files: ["tests/**"], languageOptions: { globals: globals.node } },
  { files: ["client-c/examples/**", "server/console/**", "tests/browser/**"], languageOptions: { globals: globals.browser } },
];
