import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["_build", "build", "venv", "**/.*"] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: "error",
      "no-eval": "error",
      "prefer-const": ["error", { destructuring: "all" }],
    },
  },
];
