import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target/", "fuzz/", ".asrs/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  // These run in pages.
  { files: ["src/**", "fixtures/**", "tests/**"], languageOptions: { globals: globals.browser } },
  { files: ["scripts/**", "*.js"], languageOptions: { globals: globals.node } },
];
