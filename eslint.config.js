import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["dist", "target", ".scratch"] },
  js.configs.recommended,
  { files: ["scripts/**"], languageOptions: { globals: globals.node } },
  { files: ["assets/boot.js"], languageOptions: { sourceType: "script", globals: globals.browser } },
  { files: ["assets/*worker.js"], languageOptions: { sourceType: "script", globals: globals.worker } },
  // Tests run in Node and send functions to the page.
  { files: ["tests/**"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
