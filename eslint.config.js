import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target/", "fuzz/", "fixtures/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  {
    files: ["crates/**/*.js"],
    languageOptions: { globals: globals.browser },
    rules: {
      // Names from profiles must never be read as markup.
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property })),
      ],
    },
  },
  {
    files: ["crates/pconv-emit-html/page/*.js", "crates/pconv-emit-svg/scripts/*.js"],
    rules: {
      "no-restricted-syntax": [
        "error",
        ...[
          "ExportDefaultDeclaration",
          "ExportAllDeclaration",
          "ExportSpecifier",
          "ImportDefaultSpecifier",
          "ImportNamespaceSpecifier",
          "ImportExpression",
        ].map((selector) => ({ selector, message: "pconv-emit-svg/src/scripts.rs joins plain named exports only" })),
      ],
    },
  },
  { files: ["crates/**/*.cjs"], languageOptions: { globals: globals.node } },
  {
    // Tests run in Node and hand functions to the page.
    files: ["tests/**/*.js"],
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
  },
];
