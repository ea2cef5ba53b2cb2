// ESLint's rules for the dashboard and its browser tests. The tools are in target/tools, outside Node's search path.

import { createRequire } from "node:module";

const require = createRequire(new URL("../target/tools/dashboard/", import.meta.url));
const globals = require("globals");

const MARKUP_SINKS = ["innerHTML", "outerHTML", "insertAdjacentHTML", "setHTMLUnsafe"];

export default [
  require("@eslint/js").configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: "error",
      "no-eval": "error",
      "no-restricted-properties": ["error", ...MARKUP_SINKS.map((property) => ({ property }))],
      "no-unused-vars": ["error", { ignoreRestSiblings: true }],
      "prefer-const": "error",
    },
  },
  { files: ["tests/**"], languageOptions: { globals: globals.node } },
];
