// Paths are from the top of the repository, where scripts/lint-page runs ESLint.
import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { rules: { eqeqeq: "error", "max-len": ["error", 120], "no-shadow": "error", "prefer-const": "error" } },
  { files: ["daemon/**"], languageOptions: { globals: globals.browser } },
  { files: ["tests/**"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
